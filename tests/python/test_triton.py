import inspect

import numpy as np
import pytest

import samebits
from recordings import keywords, primitive_cases, raw, sha256, span, streams
from samebits import triton as tl

# The recordings are of Triton 3.6, but for these.
FUNCTIONS = {
    "math.neg": ("neg", "3.8"),
    "math.neg_by_subtraction": ("neg", "3.7"),
    "math.erf_3_9": ("erf", "3.9"),
    "math.sqrt_rn_ftz": ("sqrt_rn", "3.5.1"),
    "math.div_rn_ftz": ("div_rn", "3.5.1"),
    "math.fdiv": ("fdiv", "3.9"),
    "philox4x32": ("philox_impl", "3.6"),
    "philox4x64": ("philox_impl", "3.6"),
    "uniform.triton": ("uint_to_uniform_float", "3.6"),
    "uniform.triton64": ("uint_to_uniform_float", "3.6"),
    "uniform.triton_1_1": ("uint_to_uniform_float", "1.1.0"),
    "uniform.triton_1_1_1": ("uint_to_uniform_float", "1.1.1"),
}
OFFSETS = np.arange(24, dtype=np.int32).reshape(2, 3, 4)


def interleaved(results):
    return np.stack(results, axis=-1) if isinstance(results, tuple) else results


def whole_recordings(prefix):
    """Each with its seed, its offsets and its options."""
    for case in streams(prefix, most=10**5):
        given = keywords(case)
        if span(case) == (0, given["count"]):
            bits, blocks = given["offset_bits"], given["count"]
            blocks = -(-blocks // 4) if case["recipe"].endswith("4x") else blocks
            offsets = np.arange(blocks, dtype=f"uint{bits}") + np.array(
                given["offset"] % 2**bits, f"uint{bits}"
            )
            options = {"n_rounds": given["rounds"], "triton": given["triton"]}
            yield case, given["seed"], offsets.view(f"int{bits}"), options


def is_recorded(values, case):
    return sha256(interleaved(values).ravel()[: case["params"]["count"]]) == case["sha256"]


def test_the_random_functions_give_each_releases_recordings():
    seen = set()
    for case, seed, offsets, options in whole_recordings("triton."):
        function = getattr(tl, case["recipe"].removeprefix("triton."))
        backwards = interleaved(function(seed, offsets[::-1], **options))
        assert backwards.dtype == case["type"]
        assert is_recorded(backwards[::-1], case), case["params"]
        seen.add((case["recipe"], offsets.itemsize))
    assert len(seen) == 12


def test_philox_gives_the_recorded_words():
    seen = set()
    for case, seed, offsets, options in whole_recordings("triton.randint4x"):
        if case["type"] == "uint64":
            counter = offsets, *[np.int64(0)] * 3
        else:
            high = offsets >> 32 if offsets.itemsize == 8 else 0 * offsets
            counter = offsets.astype(np.int32), high.astype(np.int32), 0, 0
        assert is_recorded(tl.philox(seed, *counter, **options), case), case["params"]
        seen.add(case["type"])
    assert seen == {"uint32", "uint64"}


def test_box_muller_gives_the_recorded_normals():
    releases = set()
    for case, seed, offsets, options in whole_recordings("triton.randn4x"):
        u = tl.rand4x(seed, offsets, **options)
        pairs = [tl.pair_uniform_to_normal(*u[i : i + 2], triton=options["triton"]) for i in (0, 2)]
        assert is_recorded(pairs[0] + pairs[1], case), case["params"]
        releases.add(options["triton"])
    assert {"1.1.1", "3.6"} <= releases


def test_box_muller_is_tritons_formula_at_the_edges():
    u = np.array([0, -0.0, 1e-45, 1e-39, 2e-39, 1e-38, 1e-7, 0.25, 1], np.float32)
    radius = tl.sqrt(np.float32(-2) * tl.log(np.maximum(u, np.float32(1e-7))))[:, None]
    angle = np.float32(2 * np.pi) * u
    expected = radius * tl.cos(angle), radius * tl.sin(angle)
    assert raw(interleaved(tl.pair_uniform_to_normal(u[:, None], u))) == raw(interleaved(expected))


@pytest.mark.parametrize("rows", [4, 2**20])
def test_a_refused_uniform_leaves_out_as_it_was(rows):
    out = np.full((2, rows, 4), 7, np.float32)
    u = np.full((rows, 3), 0.5, np.float32)
    u[-1, -1] = 2
    with pytest.raises(ValueError, match="from 0 to 1, not 2"):
        tl.pair_uniform_to_normal(u, u, out=(out[0, :, :3], out[1, :, :3]))
    assert (out == 7).all()


def test_the_maths_functions_give_the_recorded_bits():
    seen = set()
    for primitive, operands, expected in primitive_cases():
        name, release = FUNCTIONS.get(primitive, (primitive.removeprefix("math."), "3.6"))
        if name not in tl.__all__:
            continue
        try:
            results = getattr(tl, name)(*operands, triton=release)
        except TypeError:
            assert operands[0].dtype == np.float64, primitive  # Only bounded.
            continue
        assert raw(interleaved(results)) == raw(expected), (primitive, operands[0].dtype)
        seen.add(name)
    others = {name for name in tl.__all__ if name.startswith(("rand", "pair"))}
    assert set(tl.__all__) - seen == others | {"Options", "philox"}


def test_fdiv_heeds_ieee_rounding_from_3_8():
    x = np.arange(1, 100, dtype=np.float32)
    assert raw(tl.fdiv(x, 7.0, True, triton="3.8")) == raw(x / np.float32(7))
    assert (
        raw(tl.fdiv(x, 7.0, True, triton="3.7")) == raw(tl.fdiv(x, 7.0)) != raw(x / np.float32(7))
    )


def test_offsets_keep_their_shape_and_seeds_broadcast():
    seeds = np.array([5, -6, 2**40])
    rows = tl.randn(seeds[:, None], OFFSETS.T[:, :1])
    assert rows.shape == (4, 3, 2)
    for row, seed in enumerate(seeds):
        flat = samebits.generate("triton.randn", seed=seed, count=24)
        assert raw(rows[:, row]) == raw(flat[OFFSETS.T[:, 0]])


def test_chunks_of_strided_and_broadcast_operands_join_up():
    count = 2**21 + 1001
    offsets = np.arange(2 * count, dtype=np.int32)[::2]
    out = np.empty(2 * count, np.uint32)[::-2]
    words = samebits.generate("triton.randint", seed=9, count=2 * count)[::2]
    assert tl.randint(9, offsets, out=out) is out
    assert np.array_equal(out, words)
    assert np.array_equal(tl.umulhi(words, 2**31), words >> 1)


@pytest.mark.parametrize("shape", [(), (1,), (1, 1), (3,), (3, 1), (2, 3)], ids=str)
def test_small_operands_are_converted_and_reach_a_strided_out(shape):
    x = np.arange(1, 1 + np.prod(shape), dtype=np.int16).reshape(shape)
    out = np.zeros((*shape, 2))[..., 1]
    tl.fma(x, np.float64(3), 0.5, out=out)
    assert out.tolist() == (x * 3 + 0.5).tolist()


def test_out_may_overlap_the_operands():
    words = np.arange(1000, dtype=np.uint32)
    tl.randint(1, words[:-1], out=words[1:])
    assert raw(words[1:]) == raw(samebits.generate("triton.randint", seed=1, count=999))


@pytest.mark.parametrize(
    ("offset", "dtype"),
    [
        (-1, "int32"),
        (2**31, "uint32"),
        (2**32, "int64"),
        (2**63, "uint64"),
        (np.int16(-3), "int32"),
    ],
)
def test_a_constant_has_tritons_type(offset, dtype):
    expected = tl.randint(7, np.array([offset], dtype))
    assert raw(tl.randint(7, offset)) == raw(tl.randint(7, [offset])) == raw(expected)
    assert tl.abs(int(offset)).dtype == dtype


def test_mixed_operands_are_promoted_as_in_a_kernel():
    assert tl.umulhi(np.int32(-2), np.uint32(2)).dtype == np.uint32
    assert tl.fma(np.float16(1), 0.5, 2).dtype == np.float32
    assert tl.fma(np.float64(1), 0.1, 0) == np.float32(0.1)
    assert tl.abs(1e-40).dtype == np.float64


def test_nothing_gives_nothing():
    assert tl.rand(1, []).shape == tl.rand([], 1).shape == tl.exp(np.float32([])).shape == (0,)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tl.rand(1.0, OFFSETS), TypeError, "seed must be integers"),
        (lambda: tl.rand(2**64, OFFSETS), ValueError, "seed must fit 64 bits"),
        (lambda: tl.rand(1, [[1], [2, 3]]), TypeError, "rectangular"),
        (lambda: tl.rand(1, np.arange(3), triton="2.1"), ValueError, "32 for Triton 2.1"),
        (lambda: tl.rand(1, np.int8(3), triton="3.3"), TypeError, "no offsets of int8"),
        (lambda: tl.rand(1, 2, triton=3.10), TypeError, "triton must be a string"),
        (lambda: tl.rand(1, 2, triton="new"), ValueError, "a version from 1.1 to 3.9"),
        (lambda: tl.rand(1, 2, rounds=7), TypeError, "unexpected keyword 'rounds'"),
        (lambda: tl.rand(1, [2], out=np.empty(1)), ValueError, "out must be float32"),
        (lambda: tl.abs(np.uint8([7]), out=np.empty(1, bool)), ValueError, "not bool"),
        (lambda: tl.rand4x(1, [2], out=[np.empty(1, "f4")] * 4), ValueError, "share memory"),
        (lambda: tl.neg(np.array([True])), TypeError, "x must be numbers, not bool"),
        (lambda: tl.exp(np.float64(1)), TypeError, "exact bits for float32, not for float64"),
        (lambda: tl.fma(1.0, 1.0, 1.0, triton="2.3"), ValueError, "no fma of float32"),
        (lambda: tl.philox(1, np.arange(2), 0, 0, 0), TypeError, "one width"),
        (lambda: tl.pair_uniform_to_normal(0.5, np.nan), ValueError, "from 0 to 1, not nan"),
    ],
)
def test_refusals_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_names_and_argument_orders_are_tritons(triton):
    from triton.language import math, random

    for name in set(tl.__all__) - {"Options", "neg"}:
        theirs = getattr(random, name, None) or getattr(math, name)
        wanted = inspect.signature(getattr(theirs, "fn", theirs)).parameters
        ours = inspect.signature(getattr(tl, name)).parameters
        assert [*ours] == [*(each for each in wanted if each[0] != "_"), "options"]


@pytest.mark.parametrize(
    "offsets",
    [range(0), range(5, -9, -3), range(2**64 - 4, 2**64), range(-(2**63), 2**63, 2**62 + 1)],
)
def test_a_range_is_the_list_of_its_numbers(offsets):
    assert tl.randint(1, offsets).tolist() == tl.randint(1, list(offsets)).tolist()
