"""The process that `samebits run` starts for a backend that is written in Python."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from samebits import _core
from samebits._backends.base import (
    Array,
    Backend,
    BackendFailure,
    Dims,
    Parameters,
    Start,
    Unsupported,
    sentence_of,
)

SharedArray = tuple[memoryview, str, Dims, Dims, int]
# What became of a question ("done", "unsupported", "fault" or "error"), a fault's cause, and why.
Reply = tuple[str, str, str]


def open_backend(name: str, device: str | None) -> Backend:
    """Raises ValueError, in one line, if a package or the device is missing."""
    try:
        module = importlib.import_module(f"samebits._backends.{name}_backend")
        backend: Backend = module.open_backend(device)
    except ModuleNotFoundError as error:
        package = "flag_gems" if name == "flaggems" else name
        absent = error.name if importlib.util.find_spec(package) else package
        raise ValueError(f"{sys.executable} has no package '{absent}'") from None
    except Unsupported as missing:
        raise ValueError(str(missing)) from None
    except Exception as error:
        raise ValueError(sentence_of(error)) from None
    return backend


def arrays_of(shared: list[SharedArray]) -> list[Array]:
    return [
        Array(np.frombuffer(memory, np.uint8), dtype, tuple(shape), tuple(strides), offset)
        for memory, dtype, shape, strides, offset in shared
    ]


@contextmanager
def compiling() -> Iterator[None]:
    _core.tell_compiling(True)
    try:
        yield
    finally:
        _core.tell_compiling(False)


class Service:
    """What python/src/worker.cpp calls."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        backend.compiling = compiling
        self.declaration = backend.declaration

    def answer(
        self,
        operation: str,
        name: str,
        parameters: Parameters,
        start: Start,
        shared_inputs: list[SharedArray],
        shared_outputs: list[SharedArray],
    ) -> Reply:
        inputs, outputs = arrays_of(shared_inputs), arrays_of(shared_outputs)
        try:
            if operation == "evaluate":
                self._backend.evaluate(name, parameters, inputs, outputs)
            elif operation == "fill":
                self._backend.fill(name, parameters, outputs[0], start, inputs)
            else:
                self._backend.conjugate(inputs, outputs[0], parameters["conjugate"] == "1")
        except Unsupported as missing:
            return "unsupported", "", str(missing)
        except BackendFailure as fault:
            return "fault", fault.cause, str(fault)
        except Exception as error:
            return "error", "", sentence_of(error)
        return "done", "", ""

    def can_go_on(self) -> bool:
        try:
            self._backend.synchronize()
        except Exception:
            return False
        return True


def main(name: str, device: str) -> None:
    np.seterr(all="ignore")  # The operands overflow on purpose, and the interpreter would say so.
    _core.serve(lambda: Service(open_backend(name, device or None)))
