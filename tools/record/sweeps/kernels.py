"""The three kernels of a sweep: make operands, apply a primitive, digest its results.

They meet only in memory. In one kernel the compiler would fold a primitive into the integer code
around it (abs into a mask, say), and give other NaNs than a user's kernel does. Buffers are bytes,
operand n of all elements lies before operand n + 1, and `count` is a multiple of BLOCK.
"""

from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from record.sweeps.inputs import CHUNK_BITS, digest_term, write_operands
from record.sweeps.primitives import DTYPES, Row, bits_type, evaluate

BLOCK = tl.constexpr(1024)


@triton.constexpr_function
def pointer_to_bits(dtype: tl.dtype) -> tl.dtype:
    return tl.pointer_type(bits_type(dtype))


@triton.jit
def positions() -> tl.tensor:
    return tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)


@triton.jit
def stride() -> tl.tensor:
    return tl.num_programs(0).to(tl.int64) * BLOCK


@triton.jit(do_not_specialize=["first_chunk"])
def make_operands(
    operands: tl.tensor,
    first_chunk: tl.tensor,
    dtype: tl.constexpr,
    arity: tl.constexpr,
    is_power: tl.constexpr,
) -> None:
    index = ((first_chunk.to(tl.int64) << CHUNK_BITS) + positions()).to(tl.uint64)
    write_operands(
        operands.to(pointer_to_bits(dtype)) + positions(), stride(), index, dtype, arity, is_power
    )


@triton.jit
def apply(
    operands: tl.tensor,
    results: tl.tensor,
    name: tl.constexpr,
    instruction: tl.constexpr,
    arity: tl.constexpr,
    dtype: tl.constexpr,
    result_dtype: tl.constexpr,
) -> None:
    source = operands.to(tl.pointer_type(dtype)) + positions()
    x: tl.tuple = (tl.load(source),)
    for n in tl.static_range(1, arity):
        x += (tl.load(source + n * stride()),)
    y = evaluate(name, instruction, x)
    tl.static_assert(y[0].dtype == result_dtype, "another result type")
    for n in tl.static_range(len(y)):
        tl.store(results.to(tl.pointer_type(result_dtype)) + positions() + n * stride(), y[n])


@triton.jit(do_not_specialize=["first_chunk"])
def digest_blocks(
    results: tl.tensor,
    sums: tl.tensor,
    first_chunk: tl.tensor,
    dtype: tl.constexpr,
    size: tl.constexpr,
) -> None:
    """One partial digest for each block. Indices from `size` on only pad the last block."""
    index = ((first_chunk.to(tl.int64) << CHUNK_BITS) + positions()).to(tl.uint64)
    bits = tl.load(results.to(pointer_to_bits(dtype)) + positions()).to(tl.uint64)
    total = tl.sum(tl.where(index < size, digest_term(index, bits), 0))
    tl.store(sums + tl.program_id(0), total.to(tl.int64, bitcast=True))


def apply_constants(row: Row, result_dtype: str) -> dict[str, Any]:
    return {
        "name": row.name,
        "instruction": row.instruction,
        "arity": row.arity,
        "dtype": DTYPES[row.dtype],
        "result_dtype": DTYPES[result_dtype],
    }


def compile_apply(row: Row, result_dtype: str, capability: int) -> Any:
    constants = apply_constants(row, result_dtype)
    signature = {"operands": "*u8", "results": "*u8"} | dict.fromkeys(constants, "constexpr")
    aligned = {(n,): [["tt.divisibility", 16]] for n in range(2)}
    source = ASTSource(apply, signature, constants, aligned)
    return triton.compile(source, target=GPUTarget("cuda", capability, 32))


def result_type(row: Row, capability: int) -> str | None:
    """The type that comes out of a row, or None if Triton cannot compile it. Needs no GPU."""
    for candidate in dict.fromkeys((row.dtype, "float32", "float16", "bfloat16")):
        try:
            compile_apply(row, candidate, capability)
        except Exception as error:  # Each stage of the compiler refuses with a type of its own.
            if "another result type" not in str(error):
                return None
        else:
            return candidate
    return None
