import functools
import sys

import pytest


@pytest.fixture(scope="session")
def gems(cuda):
    module = pytest.importorskip("flag_gems", reason="needs FlagGems: pip install flag-gems==5.0.2")
    if module.__version__ != "5.0.2":
        pytest.skip(f"the findings are those of FlagGems 5.0.2, not {module.__version__}")
    return module


class Untuned:
    """FlagGems' own kernel at one BLOCK. Its tuner would time every BLOCK at every size."""

    def __init__(self, kernel, block):
        self.kernel, self.block = kernel, block

    def __getitem__(self, grid):
        return functools.partial(self.kernel[grid], BLOCK=self.block)


@pytest.fixture
def set_block(gems, triton, monkeypatch):
    """Makes `randn` and `exponential_` run as if their tuners had picked this BLOCK."""
    launches = []
    for operator in (gems.randn, gems.exponential_):
        module = sys.modules[operator.__module__]
        for name in [name for name in vars(module) if "_kernel" in name]:
            kernel = getattr(module, name)
            while not isinstance(kernel, triton.JITFunction):
                kernel = kernel.fn
            launches.append(Untuned(kernel, None))
            monkeypatch.setattr(module, name, launches[-1])

    def set_block(block):
        for launch in launches:
            launch.block = block

    return set_block
