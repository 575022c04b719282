import functools
import sys

import pytest


def flaggems_of(release):
    module = pytest.importorskip("flag_gems", reason=f"needs FlagGems {release}")
    if module.__version__ != release:
        pytest.skip(f"the findings are those of FlagGems {release}, not {module.__version__}")
    return module


@pytest.fixture(scope="session")
def gems(cuda):
    return flaggems_of("5.0.2")


@pytest.fixture(scope="session")
def newest_gems(cuda):
    return flaggems_of("5.3.4")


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
