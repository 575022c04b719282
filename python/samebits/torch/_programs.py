"""What applies to a whole program. PyTorch is imported only when one of these is entered."""

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from samebits._recipes import gpu_from

OLDEST_TORCH = "2.11"


class NotModelled(NotImplementedError):
    """A replayed program did something whose result on the GPU samebits cannot give."""


def _part(name: str) -> ModuleType:
    installed = importlib.import_module("torch").__version__
    if installed < f"{OLDEST_TORCH}.dev0":
        raise ImportError(f"this needs PyTorch {OLDEST_TORCH} or later installed, not {installed}")
    return importlib.import_module(f"samebits.torch._replay.{name}")


@contextmanager
def replay(gpu: str, *, torch: str | None = None, devices: int = 1) -> Iterator[None]:
    """Within it, every thread sees `devices` CUDA devices of the model `gpu`, a name from
    `samebits.gpus()`. They draw what they would under the release `torch`, by default the installed
    one, and compute all else on the CPU."""
    gpu_from(gpu)  # A mistake is named before the seconds that PyTorch takes to load.
    with _part("mode").replaying(gpu, torch, devices):
        yield


@contextmanager
def trace(file: str | os.PathLike[str]) -> Iterator[None]:
    """Logs each draw on the accelerator, real or replayed, as a line of JSON. It changes none."""
    with _part("observer").observing(file):
        yield
