"""Runs compiled kernels through the driver."""

import functools
import json
import re
from collections.abc import Sequence
from ctypes import addressof, byref, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

from record.gpu import library
from record.releases.compiler import WARPS
from record.releases.kernels import is_release
from record.system import Unavailable
from record.vectors import Entry

SHARED_BYTES = 32768  # More than any of these kernels uses.


@functools.cache
def load(image: Path) -> tuple[c_void_p, int]:
    """The kernel and its count of parameters, which from Triton 3.3 on includes hidden ones."""
    entry = re.search(r"\.entry (\w+)\(([^)]*)\)", image.with_suffix(".ptx").read_text())
    if entry is None:
        raise ValueError(f"{image} has no kernel")
    call, module, function = library("libcuda.so.1"), c_void_p(), c_void_p()
    call("cuModuleLoadData", byref(module), image.read_bytes())
    call("cuModuleGetFunction", byref(function), module, entry[1].encode())
    return function, entry[2].count(".param")


@dataclass(frozen=True)
class Release:
    """A folder of kernels, and its manifest."""

    folder: Path
    label: str
    capability: int
    streams: dict[str, Entry]
    math: dict[str, str]

    def launch(self, image: str, programs: int, arguments: Sequence[int]) -> None:
        """Arguments are addresses and integers. A 32-bit parameter takes the low half."""
        if programs == 0:
            return
        function, parameters = load(self.folder / image)
        words = (c_uint64 * parameters)(*arguments)
        pointers = (c_void_p * parameters)(*(addressof(words) + 8 * i for i in range(parameters)))
        shape = (programs, 1, 1, 32 * WARPS, 1, 1)
        call = library("libcuda.so.1")
        call("cuLaunchKernel", function, *shape, SHARED_BYTES, None, pointers, None)


def releases_in(kernels: Path | None) -> list[Release]:
    paths = sorted(kernels.glob("*/manifest.json")) if kernels else []
    return [Release(path.parent, **json.loads(path.read_text())) for path in paths]


def find_release(releases: Sequence[Release], label: str, capability: int) -> Release:
    for release in releases:
        if is_release(release.label, label):
            if release.capability != capability:
                raise Unavailable(f"--kernels was not compiled for capability {capability}")
            return release
    raise Unavailable("it is of a Triton release that is neither installed nor in --kernels")
