"""The kernels under test. Each calls Triton's own functions and does as little else as it can.

They keep to the language of Triton 3.0. Sizes, strides, seeds and offsets are arguments that no
kernel is specialised on, so that each is compiled once for a function and a type.
"""

from collections.abc import Callable
from typing import Any

import triton
import triton.language as tl
from triton.language.random import philox_impl


def kernel(function: Callable[..., None]) -> Any:
    annotations = function.__annotations__
    integers = [name for name, kind in annotations.items() if kind is tl.int64 or name == "seed"]
    return triton.jit(do_not_specialize=integers)(function)


@triton.jit
def positions(size: tl.constexpr) -> tl.tensor:
    return tl.program_id(0).to(tl.int64) * size + tl.arange(0, size)


@triton.jit
def uniform_to_cauchy(u: tl.tensor, median: tl.tensor, sigma: tl.tensor) -> tl.tensor:
    angle = 3.141592653589793 * (tl.minimum(1.0 - 1.0e-7, tl.maximum(1.0e-7, u)) - 0.5)
    return median + sigma * (tl.sin(angle) / tl.cos(angle))


@triton.jit
def from_word(word: tl.tensor, name: tl.constexpr) -> tl.tensor:
    u = tl.uint_to_uniform_float(word)
    if name == "uniform.curand":
        u = tl.fma(word.to(tl.float32), 2.0**-32, 2.0**-33)
    elif name == "box_muller.radius":
        u, _ = tl.pair_uniform_to_normal(u, tl.zeros_like(u))
    elif name == "box_muller.cos":
        u = tl.cos(6.283185307179586 * u)
    elif name == "box_muller.sin":
        u = tl.sin(6.283185307179586 * u)
    elif name == "cauchy":
        u = uniform_to_cauchy(u, 0.0, 1.0)
    return u


@kernel
def elementwise(
    out: tl.tensor,
    xs: tl.tensor,
    ys: tl.tensor,
    zs: tl.tensor,
    count: tl.int64,
    form: tl.constexpr,
    name: tl.constexpr,
    size: tl.constexpr,
) -> None:
    """`name` is a function of triton.language, a PTX instruction or a primitive, by `form`."""
    i = positions(size)
    inside = i < count
    if form == "binary" or form == "ternary":
        # Loaded first, so that NVIDIA's assembler keeps an fma's factors in their order.
        y = tl.load(ys + i, mask=inside)
    x = tl.load(xs + i, mask=inside)
    if form == "unary":
        result = getattr(tl, name)(x)
    elif form == "binary":
        result = getattr(tl, name)(x, y)
    elif form == "ternary":
        result = getattr(tl, name)(x, y, tl.load(zs + i, mask=inside))
    elif form == "negation":
        result = -x
    elif form == "conversion":
        result = x.to(out.dtype.element_ty)
    elif form == "instruction":
        result = tl.inline_asm_elementwise(name, "=r,r", [x], tl.float32, True, 1)
    else:
        result = from_word(x, name)
    tl.store(out + i, result, mask=inside)


@kernel
def philox(
    out0: tl.tensor,
    out1: tl.tensor,
    out2: tl.tensor,
    out3: tl.tensor,
    counter0: tl.tensor,
    counter1: tl.tensor,
    counter2: tl.tensor,
    counter3: tl.tensor,
    key0: tl.tensor,
    key1: tl.tensor,
    count: tl.int64,
    rounds: tl.constexpr,
    size: tl.constexpr,
) -> None:
    i = positions(size)
    inside = i < count
    word0, word1, word2, word3 = philox_impl(
        tl.load(counter0 + i, mask=inside),
        tl.load(counter1 + i, mask=inside),
        tl.load(counter2 + i, mask=inside),
        tl.load(counter3 + i, mask=inside),
        tl.load(key0 + i, mask=inside),
        tl.load(key1 + i, mask=inside),
        rounds,
    )
    tl.store(out0 + i, word0, mask=inside)
    tl.store(out1 + i, word1, mask=inside)
    tl.store(out2 + i, word2, mask=inside)
    tl.store(out3 + i, word3, mask=inside)


@triton.jit
def store(out: tl.tensor, step: tl.tensor, count: tl.tensor, i: tl.tensor, x: tl.tensor) -> None:
    tl.store(out + i * step, x, mask=(i >= 0) & (i < count))


@kernel
def stream(
    memory: tl.tensor,
    origin: tl.int64,
    step: tl.int64,
    count: tl.int64,
    skip: tl.int64,
    seed: tl.tensor,
    offset: tl.int64,
    name: tl.constexpr,
    outputs: tl.constexpr,
    offset_bits: tl.constexpr,
    rounds: tl.constexpr,
    literal_seed: tl.constexpr,
    size: tl.constexpr,
) -> None:
    """`count` values of tl.rand or a sibling, after the first `skip`.

    The seed has the type that Triton gives a Python integer, as in a user's kernel. With a
    `literal_seed` it is a constant, on which tl.rand has failed to compile in some releases.
    """
    lane = positions(size)
    offsets = offset + lane
    if offset_bits == 32:
        offsets = offsets.to(tl.int32)
    out = memory + origin
    if literal_seed is None:
        drawn = getattr(tl, name)(seed, offsets, rounds)
    else:
        drawn = getattr(tl, name)(literal_seed, offsets, rounds)
    if outputs == 1:
        store(out, step, count, lane, drawn)
    else:
        x0, x1, x2, x3 = drawn
        i = 4 * lane - skip
        store(out, step, count, i, x0)
        store(out, step, count, i + 1, x1)
        store(out, step, count, i + 2, x2)
        store(out, step, count, i + 3, x3)


@triton.jit
def sample(word: tl.tensor, a: tl.tensor, b: tl.tensor, name: tl.constexpr) -> tl.tensor:
    x = tl.uint_to_uniform_float(word)
    if name == "uniform":
        x = x * (b - a) + a
    elif name == "dropout":
        x = (x > a).to(tl.uint8)
    elif name == "cauchy":
        x = uniform_to_cauchy(x, a, b)
    return x


@kernel
def tiles(
    memory: tl.tensor,
    origin: tl.int64,
    step: tl.int64,
    count: tl.int64,
    skip: tl.int64,
    seed: tl.int64,
    offset: tl.int64,
    first_lane: tl.int64,
    carries: tl.int64,
    block: tl.int64,
    a_bits: tl.int64,
    b_bits: tl.int64,
    name: tl.constexpr,
    size: tl.constexpr,
) -> None:
    """FlagGems' layout, with its BLOCK as an argument, from the tile that starts at `first_lane`.

    The two parameters come as bits, since the interpreter would keep a Python float's precision.
    """
    lane = positions(size)
    moved = first_lane + lane
    low = (offset + moved).to(tl.uint32)
    high = ((offset + moved * carries) >> 32).to(tl.uint32)
    word0, word1, word2, word3 = tl.philox(seed, low, high, low * 0, low * 0)
    a = a_bits.to(tl.int32).to(tl.float32, bitcast=True)
    b = b_bits.to(tl.int32).to(tl.float32, bitcast=True)
    column = lane & (block - 1)
    i = 4 * (lane - column) + column - skip
    out = memory + origin
    store(out, step, count, i, sample(word0, a, b, name))
    store(out, step, count, i + block, sample(word1, a, b, name))
    store(out, step, count, i + 2 * block, sample(word2, a, b, name))
    store(out, step, count, i + 3 * block, sample(word3, a, b, name))


@kernel
def conj(
    out: tl.tensor,
    reals: tl.tensor,
    imags: tl.tensor,
    count: tl.int64,
    width: tl.int64,
    out_origin: tl.int64,
    real_origin: tl.int64,
    imag_origin: tl.int64,
    out_row: tl.int64,
    real_row: tl.int64,
    imag_row: tl.int64,
    out_column: tl.int64,
    real_column: tl.int64,
    imag_column: tl.int64,
    is_complex: tl.constexpr,
    negate: tl.constexpr,
    size: tl.constexpr,
) -> None:
    """One matrix, with positions in real numbers. It negates as a kernel's author would."""
    i = positions(size)
    inside = i < count
    row = i // width
    column = i % width
    target = out + (out_origin + row * out_row + column * out_column)
    real = tl.load(reals + (real_origin + row * real_row + column * real_column), mask=inside)
    tl.store(target, real, mask=inside)
    if is_complex:
        imag = tl.load(imags + (imag_origin + row * imag_row + column * imag_column), mask=inside)
        if negate:
            imag = -imag
        tl.store(target + 1, imag, mask=inside)
