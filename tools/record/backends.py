"""The code that the recorder shares with the Triton and PyTorch backends."""

import functools
from types import ModuleType

from record.releases.compiler import import_file
from record.vectors import ROOT


@functools.cache
def backend_module(name: str) -> ModuleType:
    """Imports by path, since the package around the module needs a build."""
    return import_file(ROOT / "python" / "samebits" / "_backends" / f"{name}.py")
