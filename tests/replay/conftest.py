"""A replay keeps PyTorch's spare device type, so on a GPU these need a process of their own."""

import importlib.util
import subprocess
import sys

import pytest

import samebits

collect_ignore = ["programs"]
if importlib.util.find_spec("torch") is None:
    raise pytest.UsageError("tests/replay needs PyTorch: ./dev test-frameworks tests/replay")


@pytest.fixture
def h100():
    """Two of the recorded GPU, under the recorded release."""
    with samebits.torch.replay("h100-sxm", torch="2.11", devices=2):
        yield


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        line = [sys.executable, "-m", "samebits.torch", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run
