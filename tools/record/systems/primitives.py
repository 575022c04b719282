"""What Triton computes for each primitive: its types, its edge operands and its sweep's digests.

PyTorch's operators answer for CUDA's own functions, which Triton would make flush subnormals.
"""

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import triton

from record.gpu import Gpu, poisoned
from record.releases import kernels as release_kernels
from record.releases.loader import Release, find_release, releases_in
from record.sweeps.inputs import CHUNK_BITS
from record.sweeps.kernels import (
    BLOCK,
    apply,
    apply_constants,
    digest_blocks,
    make_operands,
    result_type,
)
from record.sweeps.primitives import DTYPES, Row, row_of
from record.system import Answer, System, pool_of
from record.vectors import Entry, Question, as_hex

CHUNK = 1 << CHUNK_BITS.value
CHUNKS_PER_LAUNCH = 16

# The primitives whose bits only another release gives: that release, and their name in it.
ORIGINS = {
    "math.erf_3_9": ("3.9.0", "erf"),
    "math.sqrt_rn_ftz": ("3.5.1", "sqrt_rn"),
    "math.div_rn_ftz": ("3.5.1", "div_rn"),
}

# Takes the operands, the results, and the number of elements.
Launch = Callable[[Any, Any, int], None]


def size_of(dtype: str) -> int:
    return int(DTYPES[dtype].primitive_bitwidth) // 8


def launch_installed(row: Row, result: str, operands: Any, results: Any, count: int) -> None:
    apply[(count // BLOCK.value,)](operands, results, **apply_constants(row, result))


def launch_compiled(row: Row, release: Release, operands: Any, results: Any, count: int) -> None:
    # Every kernel takes three operands, whether or not it reads them.
    addresses = [operands.data_ptr() + 4 * count * (n % row.arity) for n in range(3)]
    image = release.math[ORIGINS[row.name][1]]
    release.launch(image, count // release_kernels.BLOCK, [results.data_ptr(), *addresses])


def launch_operator(row: Row, operands: Any, results: Any, count: int) -> None:
    operator = getattr(torch, row.name.removeprefix("cuda."))
    operator(*operands.view(torch.float32).view(row.arity, count), out=results.view(torch.float32))


def results_of(launch: Launch, row: Row, result: str, operands: Any, count: int) -> Any:
    results = poisoned(count * row.results * size_of(result), "uint8")
    launch(operands, results, count)
    return results


def edges(launch: Launch, row: Row, result: str, members: Sequence[int]) -> Entry:
    """The results on every tuple of `members`."""
    tuples = list(itertools.product(members, repeat=row.arity))
    count = len(tuples)
    padded = np.zeros((row.arity, count + -count % BLOCK.value), f"u{size_of(row.dtype)}")
    padded[:, :count] = np.array(tuples, padded.dtype).T
    operands = torch.from_numpy(padded.view(np.uint8)).cuda()
    results = results_of(launch, row, result, operands, padded.shape[1]).cpu().numpy()
    by_tuple = results.view(f"u{size_of(result)}").reshape(row.results, -1)[:, :count].T
    return {"arity": row.arity, "results": as_hex(by_tuple.flat, size_of(result))}


def sweep(launch: Launch, row: Row, result: str) -> Entry:
    size = 1 << min(32, 8 * size_of(row.dtype) * row.arity)
    count = max(BLOCK.value, min(size, CHUNKS_PER_LAUNCH * CHUNK))
    grid = (count // BLOCK.value,)
    operands = poisoned(count * row.arity * size_of(row.dtype), "uint8")
    sums = poisoned(grid[0], "int64")
    is_power = row.name == "cuda.pow"
    digests: list[int] = []
    for start in range(0, size, count):
        make_operands[grid](operands, start // CHUNK, DTYPES[row.dtype], row.arity, is_power)
        results = results_of(launch, row, result, operands, count)
        digest_blocks[grid](results, sums, start // CHUNK, DTYPES[result], size)
        by_chunk = sums.cpu().numpy().view(np.uint64).reshape(max(1, count // CHUNK), -1)
        digests += by_chunk.sum(axis=1, dtype=np.uint64).tolist()
    return {"digests": as_hex(digests, 8)}


def silence_compiler() -> None:
    """It prints pages of its intermediate code for some of the types that it refuses."""
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def rows_of(question: Question) -> list[Row]:
    fields = question.fields
    dtypes = fields["dtypes"] if question.section == "refused" else [fields["dtype"]]
    return [row_of(fields["primitive"], dtype) for dtype in dtypes]


class Primitives(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        self._gpu = Gpu()
        self._releases = releases_in(kernels)
        rows = {
            row
            for each in questions
            for row in rows_of(each)
            if row.name not in ORIGINS and not row.name.startswith("cuda.")
        }
        with pool_of(initializer=silence_compiler) as pool:
            types = pool.map(result_type, rows, itertools.repeat(self._gpu.capability))
            self._result_types = dict(zip(rows, types, strict=True))

    def answer(self, question: Question) -> Answer:
        rows = rows_of(question)
        source = self._gpu.source | {"triton": triton.__version__}
        if question.section == "refused":
            refused = [row.dtype for row in rows if self._result_types[row] is None]
            return Answer({"dtypes": refused}, source)
        (row,) = rows
        if row.name in ORIGINS:
            release = find_release(self._releases, ORIGINS[row.name][0], self._gpu.capability)
            source["triton"] = f"{release.label} for {row.name}"
            result, launch = "float32", functools.partial(launch_compiled, row, release)
        elif row.name.startswith("cuda."):
            source = self._gpu.source | {"torch": str(torch.__version__)}
            result, launch = "float32", functools.partial(launch_operator, row)
        elif accepted := self._result_types[row]:
            result, launch = accepted, functools.partial(launch_installed, row, accepted)
        else:
            raise RuntimeError(f"Triton {triton.__version__} cannot compile it")
        if question.section == "sweeps":
            fields = sweep(launch, row, result)
        else:
            fields = edges(launch, row, result, question.operands)
        return Answer({"result_dtype": result} | fields, source)
