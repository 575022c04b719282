"""Mistakes in each layer of a port, alone and two at once, and data that must stay unexplained."""

# ruff: noqa: E501

import numpy as np
import pytest

import samebits
from mistaken_port import F32, U32, Port, curand_uniform, fma, triton_uniform
from reporting import checked

NOISE = np.random.default_rng(1)


def flip_a_bit(bit):
    def store(x):
        x.view(U32)[777] ^= 1 << bit
        return x

    return store


def truncate_to_float16(x):
    half = x.astype(np.float16)
    return np.where(abs(half.astype(F32)) > abs(x), np.nextafter(half, np.float16(0)), half)


def in_float16(z, scale, shift):
    return z.astype(np.float16) * np.float16(scale) + np.float16(shift)


def unfused(z, scale, shift):
    return z * F32(scale) + F32(shift)


def top_bits(bits):
    return lambda words: (words >> 32 - bits).astype(F32) * F32(2.0**-bits)


def mantissa_trick(words):
    return (words >> 9 | U32(0x3F800000)).view(F32) - 1


def swapped_key(seed, _):
    return [seed >> 32, seed & 0xFFFFFFFF]


def bumped_key(seed, _):
    return [(seed & 0xFFFFFFFF) + Port.increments[0], (seed >> 32) + Port.increments[1]]


def in_word(n):
    return lambda start, step, _: [start * (w == 0) + step * (w == n) for w in range(4)]


def by_tiles(stride):
    return lambda start, step, lane: [start + step // 256 * stride + step % 256, lane, lane, lane]


def in_place(is_word_2_kept):
    """Word 3 is made of the new word 0. With neither word kept, every block comes to one value."""

    def one_round(c, k, products):
        a, b = (np.uint64(each) for each in Port.multipliers)
        c0 = (products[1] >> 32 ^ c[1] ^ k[0]) & 0xFFFFFFFF
        c2 = ((products[0] if is_word_2_kept else a * c0) >> 32 ^ c[3] ^ k[1]) & 0xFFFFFFFF
        return [c0, products[1] if is_word_2_kept else b * c2, c2, a * c0]

    return one_round


def rough_log(u):
    fraction, exponent = np.frexp(u)
    z = (fraction - 1) / (fraction + 1)
    return (2 * (z + z**3 / 3) + exponent * np.log(2)).astype(F32)


def zeroed_tail(x):
    x[5120:] = 0
    return x


NORMAL = {"mean": 1.5, "std": 3}
RANGE = {"low": -0.3, "high": 1.7}
HALF = {"dtype": "float16"}
BYTES = {"dtype": "uint8"}
WORDS = {"dtype": "uint32"}
DICE = {"low": 5, "high": 1005, "dtype": "int64"}

# The recipe, its parameters, the port's steps, the causes, and words that lead to the mistake.
# fmt: off
MISTAKES = [
    ("triton.rand", {}, {"key": swapped_key}, "wrong-philox", "halves are swapped"),
    ("torch.normal", {}, {"multipliers": Port.multipliers[::-1]}, "wrong-philox", "multipliers have changed"),
    ("flaggems.dropout", {"p": 0.1} | BYTES, {"key": bumped_key}, "wrong-philox", "bumped before"),
    ("curand.bits", WORDS, {"multipliers": (0xD2511F35, 0xCD9E8D57)}, "wrong-philox", "0xD2511F35"),
    ("torch.randint", DICE, {"increments": (0x9E3779B9, 0xBB67AE58)}, "wrong-philox", "0xBB67AE58"),
    ("triton.randn", {"offset": 70}, {"counter": in_word(1)}, "wrong-philox", "counter word 1"),
    ("triton.rand", {}, {"words": lambda c: c[1:] + c[:1]}, "wrong-philox", "word 1 of each block"),
    ("flaggems.rand", {}, {"words": lambda c: [*c[:3], c[2]]}, "wrong-philox", "0, 1, 2, 2"),
    ("triton.randint", WORDS, {"round": lambda c, k, p: [p[1] ^ c[1] ^ k[0], p[1] >> 32, p[0] ^ c[3] ^ k[1], p[0] >> 32]}, "wrong-philox", "(lo(M1 c2) ^ c1"),
    ("torch.uniform", {"offset": 40}, {"counter": lambda s, n, lane: [lane, 0 * n, s + n, 0 * n]}, "wrong-philox", "counter"),
    ("triton.rand", {}, {"counter": by_tiles(1024)}, "wrong-philox", "goes up by 1024"),
    ("triton.randn", {}, {"key": lambda seed, n: [(seed & 0xFFFFFFFF) + n // 512, seed >> 32]}, "wrong-philox", "added to the seed"),
    ("triton.rand4x", {}, {"counter": lambda s, n, lane: [4 * n, lane, lane, lane]}, "wrong-philox", "goes up by 4 "),
    ("flaggems.rand", {"block": 256}, {"counter": by_tiles(1024)}, "wrong-philox", "goes up by 1024"),
    ("triton.randint", WORDS, {"round": in_place(is_word_2_kept=True)}, "wrong-philox", "in place"),
    ("triton.randint", WORDS, {"round": in_place(is_word_2_kept=False)}, "wrong-philox", "in place"),
    ("triton.rand", {}, {"uniform": top_bits(24)}, "wrong-uniform", "top 24 bits"),
    ("torch.normal", {}, {"uniform": top_bits(24)}, "wrong-uniform", "top 24 bits"),
    ("torch.uniform", RANGE, {"uniform": mantissa_trick}, "wrong-uniform", "top 23 bits"),
    ("triton.randn4x", {}, {"uniform": curand_uniform}, "wrong-uniform", "cuRAND's conversion"),
    ("torch.bernoulli", {"p": 0.3}, {"uniform": triton_uniform}, "wrong-uniform", "Triton's conversion"),
    ("torch.exponential", {"rate": 2}, {"uniform": lambda w: 1 - curand_uniform(w)}, "wrong-uniform", "1 - u"),
    ("triton.rand", {}, {"uniform": lambda w: 1 - triton_uniform(w)}, "wrong-uniform", "1 - u"),
    ("triton.rand", {}, {"uniform": lambda w: triton_uniform(w) * F32(0.99987)}, "wrong-uniform", "0.99987"),
    ("curand.uniform", {}, {"uniform": lambda w: curand_uniform(w ^ U32(1 << 30))}, "wrong-uniform", "function of the right word"),
    ("triton.randn", {}, {"cos": np.sin}, "wrong-transform", "takes the sine"),
    ("torch.normal", NORMAL, {"sin": np.cos}, "wrong-transform", "takes the cosine"),
    ("curand.normal", {}, {"words": lambda c: [c[1], c[0], c[3], c[2]]}, "wrong-transform", "u1 and u2 are swapped"),
    ("triton.randn", {}, {"log": np.log2}, "wrong-transform", "log2"),
    ("torch.exponential", {"rate": 3}, {"log": np.log2}, "wrong-transform", "log2"),
    ("torch.normal", {}, {"pi": 6.2832 / 2}, "wrong-transform", "6.2832 in place"),
    ("flaggems.cauchy", {}, {"pi": 3.14}, "wrong-transform", "3.14 in place"),
    # Element 2 of this stream has a uniform below the clamp.
    ("triton.randn", {"seed": 1, "offset": 16902729}, {"clamp": lambda u: u}, "wrong-transform", "is missing"),
    ("triton.randn", {}, {"sqrt": lambda x: x}, "wrong-transform", "without the square root"),
    ("triton.randn", {}, {"log": rough_log}, "wrong-transform", "radius is another function"),
    ("torch.normal", NORMAL, {"sin": lambda x: np.round(np.sin(x), 1)}, "wrong-transform", "sine or cosine is another"),
    ("torch.cauchy", {}, {"tan": np.tanh}, "wrong-transform", "function of the right uniform"),
    ("triton.randn", {}, {"store": lambda x: np.clip(x, -3, 3)}, "wrong-transform", "[-3, 3]"),
    ("torch.randint", DICE, {"reduce": lambda w, n: w.astype(np.int64) * n >> 32}, "wrong-transform", "high half"),
    ("torch.normal", NORMAL, {"std": 9}, "wrong-parameter", "variance"),
    ("torch.normal", NORMAL | HALF, {"mean": 0}, "wrong-parameter", "shift is not applied"),
    ("triton.randn", {}, {"store": lambda x: x * F32(0.18215)}, "wrong-parameter", "0.18215 * expected"),
    ("torch.uniform", RANGE, {"high": 1.4}, "wrong-parameter", "upper bound is taken"),
    ("torch.exponential", {"rate": 3}, {"rate": 1 / 3}, "wrong-parameter", "inverted"),
    ("torch.log_normal", {"mean": 0.5, "std": 0.25}, {"mean": 0.25, "std": 0.5}, "wrong-parameter", "logarithms"),
    ("torch.geometric", {"p": 0.2}, {"p": 0.8}, "wrong-parameter", "1 - p"),
    ("torch.bernoulli", {"p": 0.3}, {"p": 0.35}, "wrong-parameter", "compared with 0.35"),
    ("flaggems.dropout", {"p": 0.1} | BYTES, {"keep": lambda u, p: u <= F32(p)}, "wrong-parameter", "inverted"),
    ("torch.randint", DICE, {"high": 1006}, "wrong-parameter", "[5, 1006)"),
    ("torch.normal", HALF, {"store": truncate_to_float16}, "wrong-rounding", "truncation"),
    ("torch.normal", NORMAL | HALF, {"affine": in_float16}, "wrong-rounding", "applied in float16"),
    ("torch.uniform", {"low": -0.3, "high": 1.4}, {"affine": unfused}, "wrong-rounding", "not fused"),
    ("triton.randn", {}, {"store": lambda x: x.astype(np.float16).astype(F32)}, "wrong-rounding", "through float16"),
    ("torch.bernoulli", {"p": 0.7}, {"keep": lambda u, p: u.astype(np.float16) < np.float16(p), "count": 200_000}, "wrong-rounding", "float16"),
    ("torch.normal", {}, {"system": "triton", "is_tritons": True}, "other-recipe", "triton.randn"),
    ("torch.normal", {}, {"kind": "uniform"}, "other-recipe", "torch.uniform"),
    ("triton.rand", {}, {"counter": by_tiles(0)}, "repeats", "first 256 values"),
    ("flaggems.dropout", BYTES, {"counter": by_tiles(0), "block": 256}, "repeats wrong-block", "first 1024 values"),
    ("triton.randn", {}, {"counter": by_tiles(1)}, "repeats", "goes up by 1 "),
    ("triton.rand", {}, {"counter": lambda s, n, lane: [lane] * 4}, "repeats", "first value"),
    ("triton.randn", {}, {"key": swapped_key, "uniform": top_bits(24)}, "wrong-philox wrong-uniform", "top 24"),
    ("torch.normal", NORMAL, {"rounds": 7, "std": 9}, "wrong-rounds wrong-parameter", "variance"),
    ("torch.normal", HALF, {"sin": np.cos, "store": truncate_to_float16}, "wrong-transform wrong-rounding", "truncation"),
    ("triton.randn", {}, {"uniform": curand_uniform, "cos": np.sin}, "wrong-uniform wrong-transform", "sine"),
    ("torch.randint", DICE, {"rounds": 7, "key": lambda seed, _: [seed & 0xFFFFFFFF, 0]}, "seed-truncated wrong-rounds", "7 rounds"),
    ("flaggems.cauchy", {}, {"block": 256, "sigma": 2}, "wrong-block wrong-parameter", "BLOCK 256"),
    ("torch.bernoulli", {"p": 0.1}, {"key": bumped_key, "p": 0.9}, "wrong-philox wrong-parameter", "changed places"),
    ("triton.rand", {}, {"key": swapped_key, "store": zeroed_tail}, "unwritten wrong-philox", "5120 to 5999"),
    ("triton.randn", {}, {"multipliers": Port.multipliers[::-1], "log": rough_log}, "wrong-philox wrong-transform", "radius"),
    ("flaggems.dropout", {"p": 0.1} | BYTES, {"block": 1, "keep": lambda u, p: u < F32(1 - p)}, "other-recipe", "flaggems.bernoulli"),
    ("triton.randn", {"offset": 50}, {"offset": 51, "std": 0.02}, "wrong-offset wrong-parameter", "offset 51"),
]

UNEXPLAINED = [
    ("triton.randn", {}, {"store": lambda x: NOISE.standard_normal(x.size, F32)}, "fit the recipe's distribution"),
    ("triton.randn", {}, {"store": lambda x: NOISE.random(x.size, F32)}, "do not fit the recipe's distribution"),
    ("torch.bernoulli", {}, {"seed": 5}, "do not follow the right Philox words"),
    ("torch.uniform", {"seed": 9}, {"seed": 5}, "fit the recipe's distribution"),
    ("triton.rand", {}, {"store": flip_a_bit(0)}, "one value is off by 1 ULP"),
    ("triton.randn", {}, {"store": flip_a_bit(20)}, "follow the right Philox words"),
    ("torch.uniform", {}, {"store": flip_a_bit(31)}, "it is too low"),
    ("flaggems.rand", {}, {"block": 256, "store": flip_a_bit(9)}, "BLOCK 256"),
    ("torch.normal", {}, {"store": lambda x: x + NOISE.normal(0, 1e-3, x.size).astype(F32)}, "too high"),
    ("torch.normal", {}, {"store": lambda x: x * NOISE.normal(1, 1e-5, x.size).astype(F32)}, "ULP"),
    ("torch.uniform", HALF, {"store": lambda x: (x * NOISE.normal(1, 3e-4, x.size)).astype(np.float16)}, "1 ULP at the median"),
]
# fmt: on


def check(tmp_path, recipe, parameters, steps, flags=()):
    np.save(tmp_path / "x.npy", Port(recipe, **parameters | steps).values())
    given = {"seed": Port.seed} | parameters
    if recipe.startswith("torch."):
        given |= {"gpu": "h100-sxm", "torch": "2.11"}
    if recipe.endswith("dropout"):
        del given["dtype"]
    flags = list(flags)
    given |= {name[2:]: value for name, value in zip(flags[::2], flags[1::2], strict=True)}
    return checked(tmp_path / "x.npy", recipe, *(f"--{k}={v}" for k, v in given.items()))


@pytest.mark.parametrize(("recipe", "parameters", "steps", "causes", "words"), MISTAKES)
def test_names_each_mistake(tmp_path, recipe, parameters, steps, causes, words):
    case = check(tmp_path, recipe, parameters, steps)
    faults = [case, *case.get("other_faults", [])]
    assert [fault.get("cause") for fault in faults] == causes.split(), case["reason"]
    assert words in " ".join(fault["reason"] for fault in faults)
    if "passing_recipe" in case:
        assert checked(tmp_path / "x.npy", *case["passes_with"].split())["status"] == "pass"
    elif "passes_with" in case:
        flags = case["passes_with"].split()
        assert check(tmp_path, recipe, parameters, steps, flags)["status"] == "pass"
    assert check(tmp_path, recipe, parameters, {}, ["--require", "bounded"])["status"] == "pass"


@pytest.mark.parametrize(("recipe", "parameters", "steps", "words"), UNEXPLAINED)
def test_describes_what_it_cannot_explain(tmp_path, recipe, parameters, steps, words):
    case = check(tmp_path, recipe, parameters, steps)
    assert case["cause"] == "unknown", case["reason"]
    assert words in " ".join(case["observations"])


def test_shows_the_first_wrong_elements_words(tmp_path):
    particulars = check(tmp_path, "triton.rand", {}, {"store": flip_a_bit(0)})["particulars"]
    words = Port("triton.rand").philox(np.array([777]), np.array([0]))[:, 0]
    assert particulars["counter"] == "00000309 00000000 00000000 00000000"
    assert particulars["key"] == f"{Port.seed & 0xFFFFFFFF:08x} {Port.seed >> 32:08x}"
    assert particulars["words"] == " ".join(f"{word:08x}" for word in words)
    assert F32(particulars["uniforms"]) == triton_uniform(words)[0]


@pytest.mark.parametrize(
    ("recipe", "own", "other", "flags"),
    [
        ("torch.normal", {}, {"mean": 0.1, "std": 0.02}, "--mean 0.1 --std 0.02"),
        ("torch.normal", {"dtype": "bfloat16"}, {"std": 0.1234}, "--std 0.1234"),
        ("torch.normal", {"dtype": "float64"}, {"std": 2**0.5}, "--std 1.4142135623730951"),
        ("torch.uniform", HALF, {"low": -0.1, "high": 0.7}, "--high 0.7 --low -0.1"),
        ("torch.exponential", {}, {"rate": 3}, "--rate 3"),
        ("torch.dropout", {"p": 0.1}, {"p": 0.9}, "--p 0.9"),
        ("torch.randint", {"high": 10}, {"low": -3, "high": 50257}, "--high 50257 --low -3"),
    ],
)
def test_gives_the_parameters_that_pass_bit_for_bit(tmp_path, recipe, own, other, flags):
    given = {"seed": 7, "count": 5000, "gpu": "t4", "torch": "2.11"} | own
    values = samebits.generate(recipe, **given | other)
    getattr(values, "bits", values).tofile(tmp_path / "x.bin")
    case = checked(tmp_path / "x.bin", recipe, *(f"--{k}={v}" for k, v in given.items()))
    assert (case["cause"], case["passes_with"]) == ("wrong-parameter", flags)


def test_tells_an_unfused_sum_from_other_maths(tmp_path):
    z = samebits.generate("torch.normal", seed=7, count=5000, torch="2.11")
    for finish, cause in ((unfused, "wrong-rounding"), (fma, None)):
        np.save(tmp_path / "x.npy", finish(z, 1.7, 0.3))
        case = checked(tmp_path / "x.npy", "torch.normal", "--seed=7", "--std=1.7", "--mean=0.3")
        assert case.get("cause") == cause


def test_names_a_draw_in_another_dtype(tmp_path):
    doubles = samebits.generate("torch.normal", seed=7, count=500, dtype="float64", torch="2.11")
    np.save(tmp_path / "x.npy", doubles.astype(F32))
    case = checked(tmp_path / "x.npy", "torch.normal", "--seed=7")
    assert (case["cause"], case["particulars"]["dtype"]) == ("other-recipe", "float64")


def verdict_on(tmp_path, values, recipe, *flags):
    np.save(tmp_path / "x.npy", values)
    return checked(tmp_path / "x.npy", recipe, "--seed", "7", *flags)


@pytest.mark.parametrize("recipe", ["torch.normal", "torch.uniform"])
def test_names_values_that_are_one_ulp_low(tmp_path, recipe):
    values = samebits.generate(recipe, seed=7, count=1000, dtype="float16")
    case = verdict_on(tmp_path, np.nextafter(values, np.float16("-inf")), recipe)
    assert case["cause"] == "wrong-rounding"
    assert "each value is one ULP too" in case["reason"]


def test_names_a_scale_beside_a_flipped_bit(tmp_path):
    values = flip_a_bit(20)(samebits.generate("torch.normal", seed=7, count=1000, std=3))
    case = verdict_on(tmp_path, values, "torch.normal")
    assert case["cause"] == "wrong-parameter"
    assert "about 3 * expected + 0, but not exactly" in case["reason"]


def test_names_a_scalar_that_only_the_sum_narrows(tmp_path):
    half = samebits.generate("torch.normal", seed=7, count=1000).astype(np.float16)
    values = (half.astype(F32) * F32(0.3)).astype(np.float16) + np.float16(1.7)
    case = verdict_on(tmp_path, values, "torch.normal", "--std", "0.3", "--mean", "1.7")
    assert case["cause"] == "wrong-rounding"


@pytest.mark.parametrize(
    ("recipe", "seed", "parameters"),
    [("torch.dropout", 110, {"p": 0.01}), ("torch.normal", 7 + 2**32, {})],
)
def test_invents_no_fault_for_another_seed(tmp_path, recipe, seed, parameters):
    values = samebits.generate(recipe, seed=seed, count=1000, torch="2.11", **parameters)
    flags = [f"--{name}={value}" for name, value in parameters.items()]
    assert verdict_on(tmp_path, values, recipe, *flags)["cause"] == "unknown"
