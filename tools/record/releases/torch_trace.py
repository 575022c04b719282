"""Asks a release of PyTorch on a machine with no GPU, and keeps what it would have had a GPU do.

The release's own host code runs, against torch_runtime.c, so the launches, their arguments and the
generator's offset are its own. The kernels are its wheel's cubins. torch_replay.py runs them.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.metadata
import importlib.util
import json
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

from record.vectors import Entry, Question

# Where the imagined device memory starts. An argument that points into it is moved on replay.
BASE = 0x5A00_0000_0000
HOST_TO_DEVICE, DEVICE_TO_DEVICE = 1, 3
MANIFEST = "traces.json"


def release_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def key_of(question: Question) -> str:
    return json.dumps(question.fields, sort_keys=True)


def sections_of(cubin: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The name and the contents of each section of a 64-bit ELF file."""
    (start,), (size, count, names) = (
        struct.unpack_from(*at) for at in (("Q", cubin, 40), ("3H", cubin, 58))
    )
    headers = [struct.unpack_from("IIQQQQ", cubin, start + size * n) for n in range(count)]
    for name, _, _, _, offset, length in headers:
        at = headers[names][4] + name
        yield cubin[at : cubin.index(0, at)], cubin[offset : offset + length]


def parameter_sizes(cubin: bytes, kernel: bytes) -> list[int]:
    """From the kernel's attributes of the kind EIATTR_KPARAM_INFO."""
    info = dict(sections_of(cubin))[b".nv.info." + kernel]
    sizes, at = {}, 0
    while at < len(info):
        form, kind, length = struct.unpack_from("BBH", info, at)
        if kind == 0x17:
            _, ordinal, _, packed = struct.unpack_from("IHHI", info, at + 4)
            sizes[ordinal] = packed >> 18
        at += 4 + (length if form == 4 else 0)
    return [sizes[ordinal] for ordinal in range(len(sizes))]


def toolkit_headers() -> list[str]:
    """Those of the runtime that the release depends on, then the compiler's."""
    nvidia, nvcc = importlib.util.find_spec("nvidia"), shutil.which("nvcc")
    roots = nvidia.submodule_search_locations or [] if nvidia else []
    own = [each.parent for root in roots for each in Path(root).glob("*/include/driver_types.h")]
    if not own or not nvcc:
        raise ValueError("tracing PyTorch needs its package nvidia-cuda-runtime, and nvcc")
    return [f"-I{own[0]}", f"-I{Path(nvcc).resolve().parents[1] / 'include'}"]


class Tracer:
    """It must be made before PyTorch is imported, whose kernels then register with it."""

    def __init__(self, scratch: Path, capability: int) -> None:
        self._scratch, self._capability = scratch, capability
        self._images: dict[int, str] = {}
        self.cubins: dict[str, bytes] = {}
        self._steps: list[Entry] = []
        self._errors: list[Exception] = []
        library = scratch / "runtime.so"
        source = Path(__file__).with_name("torch_runtime.c")
        flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", *toolkit_headers()]
        subprocess.run(["cc", *flags, "-o", library, source], check=True)
        self._runtime = ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
        self._callbacks = {
            "on_launch": CFUNCTYPE(None, c_char_p, c_void_p, c_void_p, POINTER(c_void_p))(
                partial(self._note, self._launch)
            ),
            "on_copy": CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_int)(
                partial(self._note, self._copy)
            ),
        }
        for name, callback in self._callbacks.items():
            c_void_p.in_dll(self._runtime, name).value = ctypes.cast(callback, c_void_p).value
        c_int.in_dll(self._runtime, "capability").value = capability
        self._next_address = c_size_t.in_dll(self._runtime, "next_address")
        self._next_address.value = BASE

    def set_size(self, sm_count: int, threads_per_sm: int) -> None:
        """PyTorch asks only once."""
        c_int.in_dll(self._runtime, "sm_count").value = sm_count
        c_int.in_dll(self._runtime, "threads_per_sm").value = threads_per_sm

    def _image_of(self, fatbin: int) -> str:
        if fatbin not in self._images:
            _, _, header, size = struct.unpack("IHHQ", ctypes.string_at(fatbin, 16))
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            (folder / "all.fatbin").write_bytes(ctypes.string_at(fatbin, header + size))
            command = ["cuobjdump", "-xelf", f"sm_{self._capability}.", "all.fatbin"]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            cubin = next(folder.glob("*.cubin")).read_bytes()
            self._images[fatbin] = f"{hashlib.sha256(cubin).hexdigest()[:16]}.cubin"
            self.cubins[self._images[fatbin]] = cubin
        return self._images[fatbin]

    def _note(self, step: Callable[..., Entry], *arguments: Any) -> None:
        try:
            self._steps.append(step(*arguments))
        except Exception as error:  # It cannot pass through PyTorch.
            self._errors.append(error)

    def _launch(self, name: bytes, fatbin: int, shape: int, arguments: Any) -> Entry:
        image = self._image_of(fatbin)
        sizes = parameter_sizes(self.cubins[image], name)
        return {
            "image": image,
            "kernel": name.decode(),
            "shape": struct.unpack("6IQ", ctypes.string_at(shape, 32)),
            "arguments": [
                ctypes.string_at(arguments[n], size).hex() for n, size in enumerate(sizes)
            ],
        }

    def _copy(self, to: int, source: int, size: int, kind: int) -> Entry:
        if kind == HOST_TO_DEVICE:
            return {"to": to - BASE, "bytes": ctypes.string_at(source, size).hex()}
        if kind == DEVICE_TO_DEVICE:
            return {"to": to - BASE, "from": source - BASE, "size": size}
        raise ValueError("it reads what the GPU has computed")

    def trace(self, question: Question) -> Entry:
        import torch

        from record.systems.torch_streams import draw

        torch.cuda.init()
        torch.cuda.empty_cache()
        self._steps, self._errors = [], []
        if torch.cuda.memory_reserved() == 0:  # Some releases keep a tensor from one call on.
            self._next_address.value = BASE
        params = question.fields["params"]
        generator = torch.cuda.default_generators[0]
        generator.manual_seed(int(params["seed"]))
        generator.set_offset(int(params.get("offset", 0)))
        values = draw(question.fields["recipe"], params, question.fields.get("inputs", {}))
        if self._errors:
            raise ValueError(self._errors[0])
        return {
            "version": str(torch.__version__),
            "steps": self._steps,
            "memory": self._next_address.value - BASE,
            "dtype": str(values.dtype).removeprefix("torch."),
            "start": values.data_ptr() - BASE,
            "shape": list(values.shape),
            "strides": values.stride(),
            "next_offset": generator.get_offset(),
        }


def trace_release(kernels: Path, capability: int, questions: Sequence[Question]) -> None:
    """Adds the cases that name the importable release to `kernels`."""
    release = release_of(importlib.metadata.version("torch"))
    own = [each for each in questions if each.fields.get("params", {}).get("torch") == release]
    if not own:
        raise ValueError(f"the files have no case for PyTorch {release}")
    params = [each.fields["params"] for each in own]
    sizes = {(each["sm-count"], each["threads-per-sm"]) for each in params if "sm-count" in each}
    if len(sizes) != 1:
        raise ValueError("the cases must give one size of GPU, as sm-count and threads-per-sm")
    with tempfile.TemporaryDirectory() as scratch:
        tracer = Tracer(Path(scratch), capability)
        tracer.set_size(*sizes.pop())
        traces = {}
        for question in own:
            try:
                traces[key_of(question)] = tracer.trace(question)
            except (RuntimeError, ValueError) as error:
                print(f"cannot trace {question}: {str(error).splitlines()[0]}")
    folder = kernels / f"torch-{release}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, cubin in tracer.cubins.items():
        (folder / name).write_bytes(cubin)
    (folder / MANIFEST).write_text(json.dumps(traces))
    print(f"wrote {folder}: {len(traces)} of {len(own)} cases")
