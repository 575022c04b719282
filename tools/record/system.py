"""What a real system is to the recorder, and how one is asked."""

from __future__ import annotations

import importlib
import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from record.vectors import Entry, Question

T = TypeVar("T")

# Each names a subclass of System.
SYSTEMS = {
    "triton": "record.systems.triton_streams.TritonStreams",
    "primitives": "record.systems.primitives.Primitives",
    "torch": "record.systems.torch_streams.TorchStreams",
    "flaggems": "record.systems.flaggems_streams.FlagGemsStreams",
    "curand": "record.systems.curand_streams.CurandStreams",
    "nvrtc": "record.systems.double_maths.DoubleMaths",
}


class Unavailable(Exception):
    """This machine lacks what a system, or one case, needs."""


@dataclass(frozen=True)
class Answer:
    # These join the question's fields, and replace those that name another GPU or release.
    fields: Entry
    # The card and the releases that gave it.
    source: dict[str, str]


@dataclass(frozen=True)
class NoAnswer:
    reason: str
    # Something broke, as opposed to being absent.
    failed: bool = False


class System:
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        """Is shown all the questions first, so that it can compile for them in parallel."""

    def answer(self, question: Question) -> Answer:
        raise NotImplementedError


def pool_of(
    processes: int | None = None, initializer: Callable[[], None] | None = None
) -> ProcessPoolExecutor:
    # CUDA does not survive a fork.
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), initializer)


def in_own_process(function: Callable[..., T], *arguments: Any) -> T:
    with pool_of(1) as pool:
        return pool.submit(function, *arguments).result()


def no_answer(error: Exception) -> NoAnswer:
    if isinstance(error, Unavailable):
        return NoAnswer(str(error))
    if isinstance(error, ModuleNotFoundError):
        return NoAnswer(f"the Python package {error.name} is not installed")
    if type(error).__name__ == "OutOfMemoryError":  # PyTorch's and CuPy's.
        return NoAnswer("the GPU has too little free memory")
    return NoAnswer(" ".join(f"{type(error).__name__}: {error}".split()), failed=True)


def ask_here(
    class_name: str, questions: Sequence[Question], kernels: Path | None
) -> list[Answer | NoAnswer]:
    module, _, name = class_name.rpartition(".")
    try:
        system: System = getattr(importlib.import_module(module), name)(questions, kernels)
    except Exception as error:
        return [no_answer(error)] * len(questions)
    replies: list[Answer | NoAnswer] = []
    for question in questions:
        try:
            replies.append(system.answer(question))
        except Exception as error:  # One case that breaks must not lose the others.
            replies.append(no_answer(error))
    return replies


def ask(
    class_name: str, questions: Sequence[Question], kernels: Path | None
) -> list[Answer | NoAnswer]:
    """Asks in a new process, so that no system changes or crashes another."""
    try:
        return in_own_process(ask_here, class_name, questions, kernels)
    except BrokenProcessPool:
        return [NoAnswer("the system's process died", failed=True)] * len(questions)
