"""Each primitive as real Triton computes it, through Triton's own function where it has one."""

from dataclasses import dataclass

import triton
import triton.language as tl
from triton.language.random import philox_impl

from record.backends import backend_module

transform = backend_module("triton_kernels").from_word

DTYPES = {
    "int8": tl.int8,
    "int16": tl.int16,
    "int32": tl.int32,
    "int64": tl.int64,
    "uint8": tl.uint8,
    "uint16": tl.uint16,
    "uint32": tl.uint32,
    "uint64": tl.uint64,
    "float8_e4m3": tl.float8e4nv,
    "float8_e5m2": tl.float8e5,
    "float16": tl.float16,
    "bfloat16": tl.bfloat16,
    "float32": tl.float32,
    "float64": tl.float64,
}
ARITIES = {
    "umulhi": 2,
    "math.fdiv": 2,
    "math.div_rn": 2,
    "math.div_rn_ftz": 2,
    "math.fma": 3,
    "cuda.pow": 2,
}


@dataclass(frozen=True)
class Row:
    """A primitive at one operand type."""

    name: str
    dtype: str
    arity: int = 1
    results: int = 1
    instruction: str = ""  # The PTX instruction, for a row that is reached by inline assembly.


def row_of(name: str, dtype: str) -> Row:
    if name.startswith("philox"):
        return Row(name, dtype, arity=6, results=4)
    if name.startswith("sfu."):
        return Row(name, dtype, instruction=f"{name.removeprefix('sfu.')}.approx.ftz.f32")
    return Row(name, dtype, ARITIES.get(name, 1))


@triton.constexpr_function
def assembly(instruction: str) -> str:
    return f"{instruction} $0, $1;"


@triton.constexpr_function
def bits_type(dtype: tl.dtype) -> tl.dtype:
    return tl.core.get_int_dtype(dtype.primitive_bitwidth, signed=False)


@triton.constexpr_function
def math_function(name: str) -> object:
    """The function of triton.language that a primitive names, if there is one."""
    return getattr(tl, name.removeprefix("math."), None)


@triton.constexpr_function
def is_transform(name: str) -> bool:
    return name.partition(".")[0] in ("uniform", "box_muller", "cauchy")


@triton.jit
def from_word(name: tl.constexpr, word: tl.tensor) -> tl.tensor:
    if name == "uniform.triton_1_1":
        u = ((word & 0x7FFFFF) | (127 << 23)).to(tl.float32, bitcast=True) - 1.0
    elif name == "uniform.triton_1_1_1":
        signed = word.to(tl.int32, bitcast=True)
        u = tl.where(signed < 0, -signed - 1, signed) * 4.656613e-10
    else:
        tl.static_assert(is_transform(name), "no such primitive")
        u = transform(word, name)
    return u


@triton.jit
def evaluate(name: tl.constexpr, instruction: tl.constexpr, x: tl.tuple) -> tl.tuple:
    """Two rows spell out the instructions of a later release, so that any release records them."""
    dtype: tl.constexpr = x[0].dtype
    if instruction != "":
        y = (tl.inline_asm_elementwise(assembly(instruction), "=r,r", [x[0]], tl.float32, True, 1),)
    elif name == "math.neg":  # What -x compiles to from Triton 3.8 on.
        sign: tl.constexpr = 1 << (dtype.primitive_bitwidth - 1)
        y = ((x[0].to(bits_type(dtype), bitcast=True) ^ sign).to(dtype, bitcast=True),)
    elif name == "math.fdiv" and (dtype.is_fp16() or dtype.is_bf16()):
        # What Triton 3.9 emits. Earlier compilers stop with "Unsupported bitwidth".
        y = (tl.fdiv(x[0].to(tl.float32), x[1].to(tl.float32)).to(dtype),)
    elif name == "philox4x32" or name == "philox4x64":
        y = philox_impl(*x)
    elif name == "math.neg_by_subtraction":
        y = (0 - x[0],)
    elif name == "narrow.float16":
        y = (x[0].to(tl.float16),)
    elif name == "narrow.bfloat16":
        y = (x[0].to(tl.bfloat16),)
    elif math_function(name) is not None:
        y = (math_function(name)(*x),)
    else:
        y = (from_word(name, x[0]),)
    return y
