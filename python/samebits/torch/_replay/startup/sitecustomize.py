"""A Python that a replayed program starts finds this first, and replays too once it imports torch.
Otherwise a worker would see no GPU, and quietly draw the CPU's numbers."""

import atexit
import contextlib
import importlib.util
import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class AfterTorch:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "torch" or "SAMEBITS_REPLAY" not in os.environ:
            return None
        others = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec: Any = next(filter(None, others), None)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_replay(module: ModuleType) -> None:
            load(module)
            from samebits.torch import replay

            stack = contextlib.ExitStack()
            atexit.register(stack.close)
            stack.enter_context(replay(**json.loads(os.environ["SAMEBITS_REPLAY"])))

        spec.loader.exec_module = load_and_replay
        return spec  # type: ignore[no-any-return]


sys.meta_path.insert(0, AfterTorch())
sys.path[:] = [each for each in sys.path if not __file__.startswith(f"{each}{os.sep}sitecustomize")]
if (hidden := PathFinder.find_spec("sitecustomize")) and hidden.loader:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
