"""Compiles kernels with whichever Triton is importable, 1.1 to 3.9, on a machine without a GPU.

Only the compiler's surroundings are replaced: PyTorch, the driver and the launcher.
"""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import importlib.metadata
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest import mock

WARPS = 4

# All that Triton 1.1 asks of the driver before it hands back PTX. The answers describe an A100, the
# newest card that it knows; today's driver compiles that PTX for the card at hand.
DRIVER_FOR_1X = """
enum { kMajor = 75, kMinor = 76 };
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 11040; return 0; }
int cuModuleLoadData(void *module, const void *image) { return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) {
  *value = which == kMajor ? 8 : which == kMinor ? 0 : 49152;
  return 0;
}
"""


def import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise ValueError(f"{path} is not a Python module")
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def triton_version() -> str:
    """From the wheel where it has Triton's own name, since old releases misstate theirs."""
    try:
        return importlib.metadata.version("triton")
    except importlib.metadata.PackageNotFoundError:
        return str(importlib.import_module("triton").__version__)


class Compiler:
    """Writes each kernel's PTX, and from 2.0 on its cubin, into a folder."""

    def __init__(self, scratch: Path, capability: int) -> None:
        self.version = triton_version()
        self.release = tuple(int(part) for part in self.version.split(".")[:2])
        self._scratch = scratch
        self.capability = capability
        self._built: dict[tuple[object, ...], str] = {}
        self._modules = 0
        self._torch = mock.MagicMock(**{"version.hip": None, "dtype": type("dtype", (), {})})
        if self.release < (3, 0):
            sys.modules["torch"] = self._torch
        if self.release < (2, 1):
            for unused in ("filelock", "triton.ops", "triton.testing"):
                sys.modules[unused] = mock.MagicMock()
        if self.release < (2, 0):
            self._load_driver_for_1x()
        self._triton = importlib.import_module("triton")
        self.language = importlib.import_module("triton.language")

    def integer_type(self, value: int) -> str:
        """The type that this release gives a Python integer passed to a kernel."""
        if self.release < (2, 0):
            (letter,) = self._triton.code_gen.Kernel._types_key(value, tensor_idxs=[])
            return {"I": "i32", "L": "i64"}[letter]
        jit = importlib.import_module("triton.runtime.jit")
        if hasattr(jit, "mangle_type"):
            return str(jit.mangle_type(value))
        return str(jit.JITFunction._key_of(value))

    def define(self, source: str) -> ModuleType:
        """Imports source from a file, since Triton reads a kernel's text from there."""
        self._modules += 1
        path = self._scratch / f"kernel_{self._modules}.py"
        path.write_text(f"import triton\nimport triton.language as tl\n{source}")
        return import_file(path)

    def build(self, source: str, types: list[str], folder: Path) -> str:
        """Compiles the function `kernel` of source, once. Returns the name of the file to load."""
        key = (folder, source, *types)
        if key not in self._built:
            module = self.define(source)
            stem = folder / module.__name__
            if self.release < (2, 0):
                image = stem.with_suffix(".ptx")
                image.write_text(self._compile_1x(module.kernel, types))
            else:
                cache = self._scratch / stem.name
                os.environ["TRITON_CACHE_DIR"] = str(cache)
                self._compile_into_cache(module.kernel, types)
                for suffix in (".ptx", ".cubin"):
                    image = stem.with_suffix(suffix)
                    image.write_bytes(next(cache.rglob(f"*{suffix}")).read_bytes())
            self._built[key] = image.name
        return self._built[key]

    def _load_driver_for_1x(self) -> None:
        library = self._scratch / "libcuda.so"
        command = ["cc", "-xc", "-", "-shared", "-Wl,-soname,libcuda.so", "-o", str(library)]
        subprocess.run(command, input=DRIVER_FOR_1X, text=True, check=True)
        ctypes.CDLL(str(library))

    def _compile_1x(self, kernel: Any, types: list[str]) -> str:
        def example(name: str) -> object:
            if name.startswith("*"):
                dtype = self._torch.float32 if name == "*fp32" else self._torch.int32
                return SimpleNamespace(dtype=dtype, data_ptr=None)
            return 2**40 if name == "i64" else 2

        binary = self._triton.code_gen.Kernel(kernel)._compile(
            *map(example, types),
            device=0,
            attributes={},
            constants={},
            num_warps=WARPS,
            num_stages=2,
            force_nc_cache=False,
        )
        return str(binary.asm["ptx"])

    def _compile_into_cache(self, kernel: Any, types: list[str]) -> None:
        compiler = self._triton.compiler
        options = {"num_warps": WARPS, "num_stages": 2}
        by_position = dict(enumerate(types))
        if self.release >= (3, 0):
            by_name = {kernel.arg_names[i]: name for i, name in by_position.items()}
            source = compiler.ASTSource(kernel, by_name if self.release >= (3, 2) else by_position)
            backends = importlib.import_module("triton.backends.compiler")
            target = backends.GPUTarget("cuda", self.capability, 32)
            compiler.compile(source, target=target, options=options)
            return
        with contextlib.ExitStack() as stack:
            for name, module in list(sys.modules.items()):
                for launcher in ("make_stub", "CompiledKernel"):
                    if name.startswith("triton.compiler") and hasattr(module, launcher):
                        stack.enter_context(mock.patch.object(module, launcher))
            if self.release == (2, 3):
                source = compiler.ASTSource(kernel, by_position)
                compiler.compile(source, target=("cuda", self.capability), options=options)
            else:
                compiler.compile(kernel, signature=by_position, cc=self.capability, **options)
