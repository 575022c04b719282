"""The code that the recorder shares with the Triton and PyTorch backends."""

import importlib
import sys
from types import ModuleType

from record.vectors import ROOT


def backend_module(name: str) -> ModuleType:
    """Imports the folder by itself, since the package around it needs a build."""
    package = sys.modules.setdefault("samebits_backends", ModuleType("samebits_backends"))
    package.__path__ = [str(ROOT / "python" / "samebits" / "_backends")]
    return importlib.import_module(f"samebits_backends.{name}")
