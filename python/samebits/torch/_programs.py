"""What applies to a whole program. PyTorch is imported only when one of these is entered."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class NotModelled(NotImplementedError):
    """A replayed program did something whose result on the GPU samebits cannot give."""


@contextmanager
def replay(gpu: str, *, torch: str | None = None, devices: int = 1) -> Iterator[None]:
    """Within it, every thread sees `devices` CUDA devices of the model `gpu`, a name from
    `samebits.gpus()`. They draw what they would under the release `torch`, by default the installed
    one, and compute all else on the CPU."""
    from samebits.torch._replay.mode import replaying

    with replaying(gpu, torch, devices):
        yield


@contextmanager
def trace(file: str | os.PathLike[str]) -> Iterator[None]:
    """Logs each draw on the accelerator, real or replayed, as a line of JSON. It changes none."""
    from samebits.torch._replay.observer import observing

    with observing(file):
        yield
