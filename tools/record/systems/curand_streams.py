"""What cuRAND draws: its host API from a fresh generator, and its device API in a small kernel."""

import functools
from collections.abc import Sequence
from ctypes import byref, c_double, c_float, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import torch

from record.gpu import Gpu, fields_of, library, poisoned
from record.system import Answer, System
from record.vectors import Entry, Question

# Each generator's number in the host API, and its state in the device API.
GENERATORS = {"philox": (161, "curandStatePhilox4_32_10_t"), "xorwow": (101, "curandState")}
# Each function's name in the host API, and its parameters.
FUNCTIONS: dict[str, tuple[str, dict[str, float]]] = {
    "bits": ("", {}),
    "uniform": ("Uniform", {}),
    "normal": ("Normal", {"mean": 0, "std": 1}),
    "log_normal": ("LogNormal", {"mean": 0, "std": 1}),
    "poisson": ("Poisson", {"rate": 1}),
}
TYPES = {"uint32": "unsigned", "float32": "float", "float64": "double"}
DEVICE_CALLS = {
    "bits": "curand(&state)",
    "uniform": "curand_uniform{double}(&state)",
    "normal": "curand_normal{double}(&state) * {type}(b) + {type}(a)",
    "log_normal": "curand_log_normal{double}(&state, a, b)",
    "poisson": "curand_poisson(&state, a)",
}
KERNEL = """
#include <curand_kernel.h>
typedef unsigned long long u64;
extern "C" __global__ void draw({type}* out, u64 count, u64 threads, u64 run, u64 seed,
                                u64 subsequence, u64 offset, double a, double b) {{
  const u64 thread = blockIdx.x * (u64)blockDim.x + threadIdx.x;
  if (thread >= threads) return;
  {state} state;
  curand_init(seed, subsequence + thread, offset, &state);
  for (u64 first = thread * run; first < count; first += threads * run)
    for (u64 i = first; i < first + run && i < count; ++i) out[i] = {call};
}}
"""


def output_for(function: str, count: int, dtype: str | None) -> Any:
    return poisoned(count, dtype or ("uint32" if function in ("bits", "poisson") else "float32"))


def arguments_of(function: str, params: Entry) -> list[float]:
    return [float(params.get(name, default)) for name, default in FUNCTIONS[function][1].items()]


@functools.cache
def kernel_for(function: str, dtype: str, generator: str) -> Any:
    import cupy

    names = {"type": TYPES[dtype], "double": "_double" * (dtype == "float64")}
    call = DEVICE_CALLS[function].format(**names)
    source = KERNEL.format(state=GENERATORS[generator][1], call=call, **names)
    return cupy.RawKernel(source, "draw", backend="nvcc")


def draw_on_device(function: str, params: Entry) -> Any:
    count, run = params["count"], params.get("run", 1)
    out = output_for(function, count, params.get("dtype"))
    threads = params.get("lanes", -(-count // run))
    places = [int(params.get(name, 0)) % 2**64 for name in ("seed", "subsequence", "offset")]
    words = map(np.uint64, [out.data_ptr(), count, threads, run, *places])
    reals = map(np.float64, [*arguments_of(function, params), 0, 0][:2])
    dtype = str(out.dtype).removeprefix("torch.")
    kernel = kernel_for(function, dtype, params.get("generator", "philox"))
    kernel((-(-threads // 128),), (128,), (*words, *reals))
    return out


class CurandStreams(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        gpu = Gpu()
        self._call = library("libcurand.so.10")  # The one that PyTorch has loaded.
        major, minor, patch = c_int(), c_int(), c_int()
        for which, part in enumerate((major, minor, patch)):
            self._call("curandGetProperty", which, byref(part))
        self._source = gpu.source | {"curand": f"{major.value}.{minor.value}.{patch.value}"}

    def _generate(self, generator: c_void_p, function: str, params: Entry) -> Any:
        out = output_for(function, params["count"], params.get("dtype"))
        is_double = out.dtype == torch.float64
        real = c_float if out.dtype == torch.float32 else c_double
        name = f"curandGenerate{FUNCTIONS[function][0]}{'Double' * is_double}"
        arguments = map(real, arguments_of(function, params))
        self._call(name, generator, c_void_p(out.data_ptr()), c_size_t(out.numel()), *arguments)
        torch.cuda.synchronize()
        return out

    def _draw_on_host(self, function: str, params: Entry) -> Any:
        generator, call = c_void_p(), self._call
        kind = GENERATORS[params.get("generator", "philox")][0]
        call("curandCreateGenerator", byref(generator), kind)
        call("curandSetPseudoRandomGeneratorSeed", generator, c_uint64(int(params["seed"])))
        call("curandSetGeneratorOffset", generator, c_uint64(int(params.get("offset", 0))))
        for earlier in filter(None, params.get("after", "").split(",")):
            name, _, count = earlier.partition(":")
            name, _, dtype = name.partition(".")
            self._generate(generator, name, {"count": int(count), "dtype": dtype})
        out = self._generate(generator, function, params)
        call("curandDestroyGenerator", generator)
        return out

    def answer(self, question: Question) -> Answer:
        api, _, function = question.fields["recipe"].rpartition(".")
        params = question.fields["params"]
        torch.cuda.empty_cache()
        out = (draw_on_device if api == "curand.device" else self._draw_on_host)(function, params)
        torch.cuda.synchronize()
        return Answer(fields_of(out, params), self._source)
