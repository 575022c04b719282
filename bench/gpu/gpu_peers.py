"""What the GPU table measures samebits against. Each function gives the calls to choose from."""

import ctypes
import importlib
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import triton
import triton.language as tl

SEED = 0x0123456789ABCDEF
# A block size and a number of warps. FlagGems' own configurations are among them.
LAUNCHES = [(block, warps) for block in (256, 512, 1024, 2048) for warps in (4, 8)]
CURAND_PHILOX4_32_10 = 161


@dataclass
class Peer:
    label: str
    run: Callable[[], object]
    # Parameters that its bits depend on.
    parameters: tuple[tuple[str, float], ...] = ()
    # Its input. With one, `run` returns the result.
    source: torch.Tensor | None = None


@triton.jit
def four_outputs_kernel(
    out: tl.tensor, seed: tl.tensor, draw: tl.constexpr, block: tl.constexpr
) -> None:
    start = tl.program_id(0) * block
    a, b, c, d = draw(seed, start + tl.arange(0, block))
    values = tl.interleave(tl.interleave(a, c), tl.interleave(b, d))
    tl.store(out + 4 * start + tl.arange(0, 4 * block), values)


def triton_4x(draw: Any, out: torch.Tensor) -> list[Peer]:
    def run(block: int, warps: int) -> None:
        grid = (out.numel() // (4 * block),)
        four_outputs_kernel[grid](out, SEED, draw, block, num_warps=warps)

    return [Peer(f"Triton, block {b}, {w} warps", partial(run, b, w)) for b, w in LAUNCHES]


def flaggems_kernel(source: Path | None) -> Any:
    """From FlagGems' ops/cauchy.py, or else from the installed package. None if it has none."""
    if source is None:
        try:
            return importlib.import_module("flag_gems.ops.cauchy").cauchy_kernel.fn
        except ImportError:
            return None
    # All that the kernel takes from the package is this function, which is Triton's.
    package = mock.Mock(uint_to_uniform_float=tl.uint_to_uniform_float)
    for name in ("", ".runtime", ".utils.random_utils", ".utils.shape_utils"):
        sys.modules[f"flag_gems{name}"] = package
    return runpy.run_path(str(source))["cauchy_kernel"].fn


def flaggems_cauchy(kernel: Any, out: torch.Tensor) -> list[Peer]:
    def run(block: int, warps: int) -> None:
        grid = (out.numel() // (4 * block),)
        kernel[grid](out, out.numel(), 0.0, 1.0, SEED, 0, BLOCK=block, num_warps=warps)

    return [
        Peer(f"FlagGems, block {b}, {w} warps", partial(run, b, w), (("block", b),))
        for b, w in (LAUNCHES if kernel else [])
    ]


def torch_method(method: str, out: torch.Tensor, **parameters: float) -> list[Peer]:
    gpu = torch.cuda.get_device_properties(out.device)
    size = (
        ("sm-count", gpu.multi_processor_count),
        ("threads-per-sm", gpu.max_threads_per_multi_processor),
    )

    def run() -> None:
        torch.cuda.manual_seed(SEED)
        getattr(out, method)(*parameters.values())

    return [Peer(f"PyTorch's {method}", run, (*size, *parameters.items()))]


def torch_sampler(function: str, source: torch.Tensor) -> Peer:
    def run() -> object:
        torch.cuda.manual_seed(SEED)
        return getattr(torch, function)(source)

    return Peer(f"PyTorch's {function}", run, source=source)


def torch_conj(source: torch.Tensor, out: torch.Tensor) -> list[Peer]:
    return [
        Peer("PyTorch's conj_physical", lambda: torch.conj_physical(source, out=out)),
        Peer("PyTorch's copy_ of conj", lambda: out.copy_(source.conj())),
    ]


class Curand:
    """The host API, from the library that PyTorch brings."""

    def __init__(self) -> None:
        self._library = ctypes.CDLL("libcurand.so.10")
        self._generator = ctypes.c_void_p()
        self._call("curandCreateGenerator", ctypes.byref(self._generator), CURAND_PHILOX4_32_10)
        self._call("curandSetPseudoRandomGeneratorSeed", self._generator, ctypes.c_uint64(SEED))

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._library, function)(*arguments):
            raise RuntimeError(f"{function} returned {status}")

    def normal(self, out: torch.Tensor) -> None:
        place = ctypes.c_void_p(out.data_ptr()), ctypes.c_size_t(out.numel())
        law = ctypes.c_float(0), ctypes.c_float(1)
        self._call("curandGenerateNormal", self._generator, *place, *law)
