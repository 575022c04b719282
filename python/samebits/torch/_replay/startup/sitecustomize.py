"""A Python that a replayed or traced program starts finds this first, and joins in once it imports
torch. Otherwise a worker would see no GPU, and quietly draw the CPU's numbers."""

import atexit
import contextlib
import importlib.util
import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def join() -> None:
    visible = os.getenv("CUDA_VISIBLE_DEVICES")
    if visible in ("", "-1") and repr(visible) != os.getenv("_SAMEBITS_VISIBLE_DEVICES"):
        # The program has hidden the GPUs from this process.
        return
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    if arguments := os.getenv("_SAMEBITS_REPLAY"):
        stack.enter_context(
            importlib.import_module("samebits.torch").replay(**json.loads(arguments))
        )
    if arguments := os.getenv("_SAMEBITS_TRACE"):
        observer = importlib.import_module("samebits.torch._replay.observer")
        stack.enter_context(observer.observing(**json.loads(arguments), is_child=True))


class AfterTorch:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "torch":
            return None
        others = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec: Any = next(filter(None, others), None)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_join(module: ModuleType) -> None:
            load(module)
            join()

        spec.loader.exec_module = load_and_join
        return spec  # type: ignore[no-any-return]


sys.meta_path.insert(0, AfterTorch())
sys.path[:] = [each for each in sys.path if not __file__.startswith(f"{each}{os.sep}sitecustomize")]
if (hidden := PathFinder.find_spec("sitecustomize")) and hidden.loader:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
