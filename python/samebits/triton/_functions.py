"""The functions of `samebits.triton`."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np

from samebits import _core
from samebits._arguments import integer, thread_count
from samebits._arrays import Array, name_of
from samebits._elementwise import apply, outputs
from samebits.triton._operands import common_dtype, integers, operand, primitive, unsigned

# Two or four results.
_Several: TypeAlias = tuple[Array, ...]


class Options(TypedDict, total=False):
    """The keywords that every function takes.

    triton: A release of Triton, such as "3.1" or `triton.__version__`. The default is "latest".
    out: Where the result goes, or a sequence of such arrays for several results. It is returned.
    threads: A limit, 0 meaning one for each core. It never changes a bit.
    """

    triton: str
    out: Any
    threads: int


def _options(options: Options) -> tuple[str, Any, int]:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword {min(unknown)!r}; the options are triton, out, threads"
        )
    release = options.get("triton", "latest")
    if not isinstance(release, str):  # 3.10 would read as 3.1.
        raise TypeError(f"triton must be a string such as '3.6', not {release!r}")
    return release, options.get("out"), thread_count(options.get("threads", 0))


def _random(function: str, seed: Any, offset: Any, n_rounds: int, options: Options) -> _Several:
    release, out, threads = _options(options)
    seeds, offsets = integers(seed, "seed"), integers(offset, "offset")
    if offsets.itemsize < 4 and _core.triton_is_before(release, "3.4"):
        raise TypeError(f"Triton {release} takes no offsets of {name_of(offsets)}")
    bits = 64 if offsets.itemsize == 8 else 32

    def recipe(seed: int) -> _core.Recipe:
        keywords = {"seed": seed, "offset_bits": bits, "rounds": n_rounds, "triton": release}
        return _core.Recipe(f"triton.{function}", {"count": 0, **keywords})

    # All are made first, so that a seed that the release refuses leaves `out` alone.
    recipes = {seed: recipe(seed) for seed in set(seeds.ravel().tolist()) or {0}}
    dtype = next(iter(recipes.values())).dtype
    returned, results = outputs(out, 4 if function.endswith("4x") else 1, [seeds, offsets], dtype)
    shape = results[0].shape
    if seeds.size > 1 and out is not None:
        seeds, offsets = seeds.copy(), offsets.copy()  # `out` may overlap them.
    seeds = seeds.reshape((1,) * (len(shape) - seeds.ndim) + seeds.shape)
    offsets = offsets if seeds.size == 1 else np.broadcast_to(offsets, shape)
    for index in np.ndindex(seeds.shape):
        part = [at if n > 1 else slice(None) for at, n in zip(index, seeds.shape, strict=True)]
        drawn = recipes[int(seeds[index])]
        apply(
            functools.partial(_core.triton_random, recipe=drawn, threads=threads),
            [offsets if seeds.size == 1 else offsets[*part, ...]],
            f"int{bits}" if name_of(offsets)[0] == "i" else f"uint{bits}",
            [each[*part, ...] for each in results],
        )
    return returned


def _evaluate(
    function: str,
    forms: tuple[str, ...],
    operands: Sequence[Array],
    options: Options,
    results: int = 1,
    rounds: int = 10,
) -> _Several:
    release, out, threads = _options(options)
    dtype = common_dtype(operands)
    name, result = primitive(function, forms, dtype, release)
    returned, arrays = outputs(out, results, operands, result)
    kernel = functools.partial(_core.evaluate, name=name, rounds=rounds, threads=threads)
    apply(kernel, operands, dtype, arrays)
    return returned


def _maths(function: str, options: Options, *other_forms: str, **given: Any) -> Array:
    forms = tuple(f"math.{form}" for form in (function, *other_forms))
    operands = [operand(values, name) for name, values in given.items()]
    return _evaluate(function, forms, operands, options)[0]


def randint(seed: Any, offset: Any, n_rounds: int = 10, **options: Unpack[Options]) -> Array:
    """A word for each offset: uint32, or uint64 for 64-bit offsets from Triton 2.2 to 3.3."""
    return _random("randint", seed, offset, n_rounds, options)[0]


def rand(seed: Any, offset: Any, n_rounds: int = 10, **options: Unpack[Options]) -> Array:
    """A float32 in [0, 1) for each offset."""
    return _random("rand", seed, offset, n_rounds, options)[0]


def randn(seed: Any, offset: Any, n_rounds: int = 10, **options: Unpack[Options]) -> Array:
    """A standard normal float32 for each offset."""
    return _random("randn", seed, offset, n_rounds, options)[0]


def randint4x(seed: Any, offset: Any, n_rounds: int = 10, **options: Unpack[Options]) -> _Several:
    """Four arrays of words. The first is `randint`'s."""
    return _random("randint4x", seed, offset, n_rounds, options)


def rand4x(seed: Any, offsets: Any, n_rounds: int = 10, **options: Unpack[Options]) -> _Several:
    """Four arrays of uniforms. The first is `rand`'s."""
    return _random("rand4x", seed, offsets, n_rounds, options)


def randn4x(seed: Any, offset: Any, n_rounds: int = 10, **options: Unpack[Options]) -> _Several:
    """Four arrays of normals. The first is `randn`'s."""
    return _random("randn4x", seed, offset, n_rounds, options)


def philox_impl(
    c0: Any,
    c1: Any,
    c2: Any,
    c3: Any,
    k0: Any,
    k1: Any,
    n_rounds: int = 10,
    **options: Unpack[Options],
) -> _Several:
    """Philox's four words from a counter and a key, which are all of 32 bits or all of 64."""
    given = {"c0": c0, "c1": c1, "c2": c2, "c3": c3, "k0": k0, "k1": k1}
    words = [unsigned(integers(values, name)) for name, values in given.items()]
    if len(widths := {8 * each.itemsize for each in words}) > 1:
        raise TypeError(f"Philox's words must have one width, not {sorted(widths)} bits")
    rounds = integer(n_rounds, "n_rounds", 0, 65535)
    return _evaluate("philox", ("philox4x32", "philox4x64"), words, options, 4, rounds)


def philox(
    seed: Any, c0: Any, c1: Any, c2: Any, c3: Any, n_rounds: int = 10, **options: Unpack[Options]
) -> _Several:
    """The same with a seed for the key: its two halves, or itself and 0 for 64-bit counters."""
    key = integers(seed, "seed").astype(np.uint64)
    if integers(c0, "c0").itemsize == 8:
        return philox_impl(c0, c1, c2, c3, key, np.uint64(0), n_rounds, **options)
    low, high = key.astype(np.uint32), (key >> np.uint64(32)).astype(np.uint32)
    return philox_impl(c0, c1, c2, c3, low, high, n_rounds, **options)


def uint_to_uniform_float(x: Any, **options: Unpack[Options]) -> Array:
    """The float32 that `rand` makes of a word of 32 or 64 bits."""
    forms = tuple(f"uniform.triton{form}" for form in ("", "64", "_1_1", "_1_1_1"))
    return _evaluate("uint_to_uniform_float", forms, [unsigned(integers(x, "x"))], options)[0]


def pair_uniform_to_normal(u1: Any, u2: Any, **options: Unpack[Options]) -> _Several:
    """Box-Muller: two normals from two float32 uniforms, which must be from 0 to 1."""
    release, out, threads = _options(options)
    operands = [operand(u1, "u1"), operand(u2, "u2")]
    if (dtype := common_dtype(operands)) != "float32":
        raise TypeError(f"pair_uniform_to_normal has exact bits for float32, not for {dtype}")
    returned, results = outputs(out, 2, operands, dtype)
    if out is not None:  # A bad value in a later chunk must not leave `out` half written.
        for each in operands:
            pair_uniform_to_normal(np.min(each, initial=1), np.max(each, initial=0))
    kernel = functools.partial(_core.pair_uniform_to_normal, release=release, threads=threads)
    apply(kernel, operands, dtype, results)
    return returned


def umulhi(x: Any, y: Any, **options: Unpack[Options]) -> Array:
    """The high half of the unsigned product, for signed types too."""
    return _evaluate("umulhi", ("umulhi",), [integers(x, "x"), integers(y, "y")], options)[0]


def exp(x: Any, **options: Unpack[Options]) -> Array:
    """e to the x, by the GPU's approximate power of two."""
    return _maths("exp", options, x=x)


def exp2(x: Any, **options: Unpack[Options]) -> Array:
    """2 to the x, approximate. Subnormals flush."""
    return _maths("exp2", options, x=x)


def log(x: Any, **options: Unpack[Options]) -> Array:
    """The natural logarithm."""
    return _maths("log", options, x=x)


def log2(x: Any, **options: Unpack[Options]) -> Array:
    """The logarithm to base 2."""
    return _maths("log2", options, x=x)


def cos(x: Any, **options: Unpack[Options]) -> Array:
    """The cosine."""
    return _maths("cos", options, x=x)


def sin(x: Any, **options: Unpack[Options]) -> Array:
    """The sine."""
    return _maths("sin", options, x=x)


def sqrt(x: Any, **options: Unpack[Options]) -> Array:
    """The square root: approximate in float32, correctly rounded in float64."""
    return _maths("sqrt", options, x=x)


def sqrt_rn(x: Any, **options: Unpack[Options]) -> Array:
    """The correctly rounded square root. Subnormals flush before Triton 3.6."""
    return _maths("sqrt_rn", options, "sqrt_rn_ftz", x=x)


def rsqrt(x: Any, **options: Unpack[Options]) -> Array:
    """The approximate reciprocal of the square root."""
    return _maths("rsqrt", options, x=x)


def erf(x: Any, **options: Unpack[Options]) -> Array:
    """The error function, whose bits changed in Triton 3.9."""
    return _maths("erf", options, "erf_3_9", x=x)


def floor(x: Any, **options: Unpack[Options]) -> Array:
    """Rounds down. A float32 subnormal flushes first."""
    return _maths("floor", options, x=x)


def ceil(x: Any, **options: Unpack[Options]) -> Array:
    """Rounds up. A float32 subnormal flushes first."""
    return _maths("ceil", options, x=x)


def abs(x: Any, **options: Unpack[Options]) -> Array:
    """The absolute value. Of a float, only the sign bit changes."""
    return _maths("abs", options, x=x)


def neg(x: Any, **options: Unpack[Options]) -> Array:
    """Triton's `-x`: before 3.8 it is 0 - x, which leaves +0 as it is."""
    return _maths("neg", options, "neg_by_subtraction", x=x)


def fdiv(x: Any, y: Any, ieee_rounding: bool = False, **options: Unpack[Options]) -> Array:
    """The quotient: approximate, except in float64. Before 3.8, Triton ignores `ieee_rounding`.

    A Python float is a float32 even beside float64, which it is not for Triton's `/`.
    """
    if ieee_rounding and not _core.triton_is_before(_options(options)[0], "3.8"):
        is_double = common_dtype([operand(x, "x"), operand(y, "y")]) == "float64"
        return _maths("fdiv" if is_double else "div_rn", options, x=x, y=y)
    return _maths("fdiv", options, x=x, y=y)


def div_rn(x: Any, y: Any, **options: Unpack[Options]) -> Array:
    """The correctly rounded quotient. Subnormals flush before Triton 3.6."""
    return _maths("div_rn", options, "div_rn_ftz", x=x, y=y)


def fma(x: Any, y: Any, z: Any, **options: Unpack[Options]) -> Array:
    """`x * y + z`, rounded once."""
    return _maths("fma", options, x=x, y=y, z=z)
