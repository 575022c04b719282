"""Finds where the float32 maths of Triton releases differ. Needs CuPy."""

import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from record.gpu import Gpu
from record.releases.kernels import BLOCK
from record.releases.loader import Release, find_release, releases_in

CHUNK = 2**30

# Sorts each difference into the first class that fits, and keeps each class's lowest index.
CLASSES = ("NaN bits", "subnormal x, y or result", "sign of zero", "other")
CLASSIFY = """
__device__ bool is_nan(unsigned w) { return (w << 1) > 0xFF000000; }
__device__ bool is_subnormal(unsigned w) { return (w << 1) != 0 && (w << 1) < 0x01000000; }

extern "C" __global__ void classify(const unsigned* got, const unsigned* want, const unsigned* x,
                                    const unsigned* y, unsigned size, int is_float, int is_binary,
                                    unsigned long long* counts, unsigned* firsts) {
  unsigned count[4] = {}, first[4] = {~0U, ~0U, ~0U, ~0U};
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    const unsigned a = got[i], b = want[i];
    if (a == b) continue;
    const bool tiny = is_subnormal(a) || is_subnormal(b) || is_subnormal(x[i]) ||
                      (is_binary && is_subnormal(y[i]));
    const int kind = !is_float ? 3 : is_nan(a) && is_nan(b) ? 0 : tiny ? 1 : (a | b) << 1 ? 3 : 2;
    ++count[kind];
    first[kind] = min(first[kind], i);
  }
  for (int kind = 0; kind < 4; ++kind) {
    if (count[kind] == 0) continue;
    atomicAdd(counts + kind, (unsigned long long)count[kind]);
    atomicMin(firsts + kind, first[kind]);
  }
}
"""


def apply(release: Release, name: str, *arrays: Any) -> None:
    release.launch(release.math[name], CHUNK // BLOCK, [array.data.ptr for array in arrays])


def describe(word: int) -> str:
    return f"{word:08x} ({struct.unpack('<f', struct.pack('<I', word))[0]:.9g})"


def scrambled(words: Any) -> Any:
    """A permutation of the 32-bit words, to give each x an unrelated y and z."""
    for multiplier in (0x9E3779B1, 0x85EBCA6B):
        words = words * np.uint32(multiplier)
        words ^= words >> np.uint32(15)
    return words


def compare_math(kernels: Path, baseline: str) -> None:
    """Prints how each release differs from the baseline, with x taking all 2^32 values."""
    releases = releases_in(kernels)
    standard = find_release(releases, baseline, Gpu().capability)
    having = {name: [each for each in releases if name in each.math] for name in standard.math}
    classify = cupy.RawKernel(CLASSIFY, "classify")
    got, want = cupy.empty(CHUNK, np.uint32), cupy.empty(CHUNK, np.uint32)
    totals: dict[tuple[str, str], Any] = defaultdict(lambda: np.zeros(len(CLASSES), np.uint64))
    examples: dict[tuple[str, str, int], str] = {}
    for start in range(0, 2**32, CHUNK):
        x = cupy.arange(CHUNK, dtype=np.uint32) + np.uint32(start)
        y = scrambled(x)
        z = scrambled(y)
        for name, others in having.items():
            apply(standard, name, want, x, y, z)
            kinds = (np.int32("umulhi" not in name), np.int32("div" in name or name == "fma"))
            for other in others:
                got.fill(0xDEADBEEF)
                apply(other, name, got, x, y, z)
                counts = cupy.zeros(len(CLASSES), np.uint64)
                firsts = cupy.full(len(CLASSES), 2**32 - 1, np.uint32)
                arguments = (got, want, x, y, np.uint32(CHUNK), *kinds, counts, firsts)
                classify((8192,), (256,), arguments)
                totals[name, other.label] += counts.get()
                for kind, i in enumerate(firsts.get().tolist()):
                    if i < CHUNK:
                        shown = [describe(int(array[i])) for array in (x, y, got, want)]
                        example = "x {}, y {}: {}, not {}".format(*shown)
                        examples.setdefault((name, other.label, kind), example)
    for name, others in having.items():
        groups = defaultdict(list)
        for release in (other.label for other in others):
            differences = "".join(
                f"\n    {count} {CLASSES[kind]}, first at {examples[name, release, kind]}"
                for kind, count in enumerate(totals[name, release])
                if count
            )
            groups[differences or f" same bits as {baseline}"].append(release)
        for differences, labels in groups.items():
            print(f"{name} in {' '.join(labels)}:{differences}")
