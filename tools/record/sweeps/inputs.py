"""The operands and the digest of a sweep, in Triton.

samebits/detail/sweep_operands.hpp states the same definition in C++ and explains its shapes.
"""

import triton
import triton.language as tl

CHUNK_BITS = tl.constexpr(24)
GAMMA = tl.constexpr(0x9E3779B97F4A7C15)


@triton.jit
def mix(z: tl.tensor) -> tl.tensor:
    """SplitMix64's finalizer, a bijection of uint64."""
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB
    return z ^ (z >> 31)


@triton.jit
def digest_term(index: tl.tensor, result: tl.tensor) -> tl.tensor:
    return mix(result + index * GAMMA)


@triton.jit
def random_words(index: tl.tensor) -> tl.tuple:
    return mix((2 * index + 1) * GAMMA), mix((2 * index + 2) * GAMMA)


@triton.jit
def integer_tuple(index: tl.tensor, width: tl.constexpr) -> tl.tuple:
    first, second = random_words(index)
    a = first.to(tl.int64, bitcast=True) >> (64 - width)
    b = second.to(tl.int64, bitcast=True) >> (64 - width)
    i = index.to(tl.int64)
    chunk, s, t = i >> CHUNK_BITS, i & (width - 1), (i >> 6) & (width - 1)
    a = tl.where((chunk & 1) != 0, a >> s, a)
    b = tl.where((chunk & 2) != 0, b >> t, b)
    a = tl.where((chunk & 4) != 0, (a >> t << t) | ((i >> 12) & 1), a)
    return a, b


@triton.jit
def with_exponent(x: tl.tensor, field: tl.tensor, e: tl.constexpr, m: tl.constexpr) -> tl.tensor:
    return x ^ ((((x >> m) ^ field) & ((1 << e) - 1)) << m)


@triton.jit
def subnormal(x: tl.tensor, dice: tl.tensor, e: tl.constexpr, m: tl.constexpr) -> tl.tensor:
    return (x >> (e + m) << (e + m)) | ((x & ((1 << m) - 1)) >> ((dice & 31) * m >> 5))


@triton.jit
def float_tuple(
    index: tl.tensor, e: tl.constexpr, m: tl.constexpr, divide: tl.constexpr
) -> tl.tuple:
    """Operands of a / b or a * b + c, for floats of `e` exponent and `m` fraction bits."""
    first, second = random_words(index)
    a = (first.to(tl.int64, bitcast=True)) & ((2 << (e + m)) - 1)
    b = (first >> 32).to(tl.int64) & ((2 << (e + m)) - 1)
    c = (second.to(tl.int64, bitcast=True)) & ((2 << (e + m)) - 1)
    dice = (second >> 32).to(tl.int64)
    chunk = (index >> CHUNK_BITS).to(tl.int64)
    top: tl.constexpr = (1 << e) - 1
    fraction: tl.constexpr = (1 << m) - 1

    shape = chunk & 7
    a = tl.where(shape == 2, subnormal(a, dice >> 8, e, m), a)
    c = tl.where(shape == 2, subnormal(c, dice >> 13, e, m), c)
    b = tl.where(shape == 3, subnormal(b, dice >> 8, e, m), b)
    dropped = tl.where((shape == 4) | (shape == 5), m - (((dice >> 8) & 15) * m >> 4), 0)
    a, b, c = a >> dropped << dropped, b >> dropped << dropped, c >> dropped << dropped
    b = tl.where(shape == 6, with_exponent(b, top - (dice & 3), e, m), b)
    target = tl.where(shape == 7, top // 2 + 3 - (dice & 7), 7 - (dice & 31))
    gap = target - ((a >> m) & top)
    if divide:
        gap = -gap
    aimed = (shape == 1) | (shape == 5) | (shape == 7)
    b = tl.where(aimed, with_exponent(b, top // 2 + gap, e, m), b)

    addend = (chunk >> 3) & 3
    product = ((a & fraction) + fraction + 1) * ((b & fraction) + fraction + 1)
    carry = product >> (2 * m + 1)
    field = (a >> m) + (b >> m) - top // 2 + carry
    dice = dice >> 18
    opposite = (((a ^ b) >> (e + m)) ^ 1) << (e + m)
    leading = ((product >> (m + carry)) ^ (dice & 3)) & fraction
    c = tl.where(addend == 1, with_exponent(c, field + 1 - (dice & 3), e, m), c)
    c = tl.where(addend == 2, with_exponent(c, field + 31 - (dice & 63), e, m), c)
    c = tl.where(addend == 3, with_exponent(opposite | leading, field, e, m), c)
    return a, b, c


@triton.jit
def power_tuple(index: tl.tensor) -> tl.tuple:
    bits = random_words(index)[0].to(tl.int64, bitcast=True)
    dice = bits >> 32
    field = tl.where((dice & 4) == 0, 119 + ((dice >> 3) & 15), 127 + ((dice >> 3) & 31))
    sized = tl.where((dice & 7) == 7, bits, with_exponent(bits, field, 8, 23))
    dropped = tl.where(((dice >> 8) & 3) == 0, 23 - ((dice >> 10) & 7), 0)
    return index.to(tl.int64), sized >> dropped << dropped


@triton.jit
def write_operands(
    out: tl.tensor,
    stride: tl.tensor,
    index: tl.tensor,
    dtype: tl.constexpr,
    arity: tl.constexpr,
    is_power: tl.constexpr,
) -> None:
    """Stores operand n of each index at out + n * stride. `out` points to unsigned integers."""
    width: tl.constexpr = dtype.primitive_bitwidth
    if width * arity <= 32:
        for n in tl.static_range(arity):
            tl.store(out + n * stride, index >> (width * (arity - 1 - n)))
    else:
        if is_power:
            operands = power_tuple(index)
        elif dtype.is_int():
            operands = integer_tuple(index, width)
        else:
            m: tl.constexpr = dtype.fp_mantissa_width
            operands = float_tuple(index, width - 1 - m, m, arity == 2)
        for n in tl.static_range(arity):
            tl.store(out + n * stride, operands[n])
