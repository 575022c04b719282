"""Fixtures for tests that need what may be absent. Each skips, with the reason."""

import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def torch():
    return pytest.importorskip("torch", reason="needs PyTorch: ./dev test-frameworks")


@pytest.fixture(scope="session")
def triton():
    return pytest.importorskip("triton", reason="needs Triton: ./dev test-frameworks")


@pytest.fixture(scope="session")
def cuda(torch):
    """The device's name."""
    if not torch.cuda.is_available() or torch.version.cuda is None:
        pytest.skip("needs an NVIDIA GPU")
    return "cuda"


@pytest.fixture(scope="session")
def plugins(tmp_path_factory):
    """A folder with the example plug-ins, which have the fault that the variable FAULT names."""
    import samebits  # Only here, since the findings upstream are shown without it.

    compiler = shutil.which("cc") or pytest.skip("needs a C compiler")
    root = Path(__file__).parents[2]
    folder = tmp_path_factory.mktemp("plugins")
    flags = ["-shared", "-fPIC", "-O1", "-ffp-contract=off"]
    flags += ["-I", samebits.get_include(), "-I", root / "examples/plugin"]
    for name in ("faulty", "faulty_sampler"):
        source = root / f"tests/conformance/suite/plugins/{name}.c"
        subprocess.run([compiler, *flags, source, "-o", folder / f"{name}.so", "-lm"], check=True)
    return folder


@pytest.fixture
def workspace(tmp_path, monkeypatch, plugins):
    """The current folder, empty but for the plug-ins."""
    shutil.copytree(plugins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
