"""Fixtures for tests that need what may be absent. Each skips, with the reason."""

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
