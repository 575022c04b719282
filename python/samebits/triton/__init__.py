"""`triton.language`'s random and maths functions, with the bits that an NVIDIA GPU gives.

Operands are arrays on the CPU, of any shape and strides, and broadcast together. Their dtypes
count as they do in a kernel. Python's numbers, lists and ranges get the type of a Triton constant:
float32, or the first of int32, uint32, int64 and uint64 that fits.

Every function also takes the keywords of `Options`. This module does not import Triton.
"""

from samebits import _public
from samebits.triton._functions import (
    Options,
    abs,
    ceil,
    cos,
    div_rn,
    erf,
    exp,
    exp2,
    fdiv,
    floor,
    fma,
    log,
    log2,
    neg,
    pair_uniform_to_normal,
    philox,
    philox_impl,
    rand,
    rand4x,
    randint,
    randint4x,
    randn,
    randn4x,
    rsqrt,
    sin,
    sqrt,
    sqrt_rn,
    uint_to_uniform_float,
    umulhi,
)

__all__ = [
    "Options",
    "abs",
    "ceil",
    "cos",
    "div_rn",
    "erf",
    "exp",
    "exp2",
    "fdiv",
    "floor",
    "fma",
    "log",
    "log2",
    "neg",
    "pair_uniform_to_normal",
    "philox",
    "philox_impl",
    "rand",
    "rand4x",
    "randint",
    "randint4x",
    "randn",
    "randn4x",
    "rsqrt",
    "sin",
    "sqrt",
    "sqrt_rn",
    "uint_to_uniform_float",
    "umulhi",
]

_public.adopt(__name__)
