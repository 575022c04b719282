"""assert_sound on each law, with tensors for parameters, and on faults of position and of bits."""

import numpy as np
import pytest
from scipy import stats

import reporting
from law_samplers import (
    CHANCES,
    INPUTS,
    RATES,
    SOUND,
    SOUND_FOR_EACH,
    TABLE,
    TABLES,
    along,
    audit,
    choose,
    drop,
    round_stochastically,
    sampler_of,
    to_digits,
)
from ports import assert_reproduces, causes_in, failure_of
from samebits.testing import Unsupported, assert_sound

QUICK = {"sample_size": 2**14}
ALL = SOUND | SOUND_FOR_EACH


def failure_with(name, draw, **keywords):
    with pytest.raises(AssertionError) as failure:
        audit((*ALL[name][:3], draw), **keywords)
    return str(failure.value)


@pytest.mark.parametrize("name", ALL)
def test_passes_a_sound_sampler_of_each_law(name):
    assert audit(ALL[name], ALL[name][2][-1], **({} if "rare" in name else QUICK))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        (own + name, dtype)
        for own in ("", "own ")
        for name, dtype in [
            ("gamma", "bfloat16"),
            ("small gamma", "float32"),
            ("arcsine", "float32"),
        ]
    ],
)
def test_allows_for_the_dtypes_rounding(name, dtype):
    assert audit(ALL[name], dtype)


def changed(draw, change):
    def faulty(g, shape):
        values = np.array(draw(g, shape))
        change(values.reshape(-1))
        return values

    return faulty


def keep_last_lane(mask):
    mask[255::256] = True


def lose_last_lanes_sign(x):
    x[1023::1024] = 3 + abs(x[1023::1024] - 3)


def zero_the_middle(x):
    if x.size % 2 == 0:
        x[x.size // 2 : x.size // 2 + 1] = 0


@pytest.mark.parametrize(
    ("name", "change", "place"),
    [
        ("bernoulli", keep_last_lane, "255 modulo 256"),
        ("normal", lose_last_lanes_sign, "1023 modulo 1024"),
        ("uniform", zero_the_middle, "at index 5"),
    ],
)
def test_names_the_place_of_a_fault_of_position(name, change, place):
    message = failure_with(name, changed(ALL[name][3], change))
    assert "wrong-distribution" in causes_in(message)
    assert place in message


def congruential(multiplier, increment, bits):
    def draw(g, shape):
        powers = np.cumprod(np.full(np.prod(shape), multiplier, np.uint64))
        sums = (np.cumsum(powers) - powers + np.uint64(1)) * np.uint64(increment)
        start = np.uint64(g.integers(2**bits) | (increment == 0))
        return ((powers * start + sums) % np.uint64(2**bits)).reshape(shape)

    return draw


def fibonacci(g, shape):
    words = [int(word) for word in g.integers(2**53, size=2)]
    for _ in range(np.prod(shape)):
        words.append((words[-1] + words[-2]) % 2**53)
    return np.reshape(words[2:], shape) / 2**53


def shuffled(g, shape):
    count = int(np.prod(shape))
    return g.permutation(np.resize(g.permutation(1000), count)).reshape(shape)


@pytest.mark.parametrize(
    ("name", "draw", "words"),
    [
        ("bits", congruential(1664525, 1013904223, 32), "bit 0"),
        ("uniform", lambda g, s: congruential(65539, 0, 31)(g, s) / 2**31, "two values tell"),
        ("uniform", fibonacci, "two values tell"),
        ("randint", shuffled, "correlated"),
        (
            "uniform",
            lambda g, s: (g.permutation(np.prod(s)).reshape(s) + g.random(s)) / np.prod(s),
            "too evenly",
        ),
        (
            "randint",
            lambda g, s: np.resize(
                g.permuted(np.tile(np.arange(1000), (1200, 1))[: np.prod(s) // 1000 + 1], axis=1), s
            ),
            "avoid each other",
        ),
    ],
)
def test_catches_faults_among_bits_and_triples(name, draw, words):
    message = failure_with(name, draw)
    assert "correlated" in causes_in(message)
    assert words in message


def unrejected_gamma(g, shape):
    """Marsaglia and Tsang's proposal, always accepted."""
    return abs(5 / 3 * (1 + g.normal(size=shape) / np.sqrt(15)) ** 3)


def swapped_with_any(g, shape):
    order = list(range(shape[0]))
    for i, j in enumerate(g.integers(shape[0], size=shape)):
        order[i], order[j] = order[j], order[i]
    return order


def one_cycle(g, shape):
    cycle = g.permutation(shape[0])
    return np.roll(cycle, 1)[np.argsort(cycle)]


WRONG, OUTSIDE = "wrong-distribution", "out-of-range"
FAULTY = [
    ("gamma", unrejected_gamma, WRONG),
    ("own gamma", unrejected_gamma, WRONG),
    ("small gamma", lambda g, s: np.maximum(g.gamma(0.05, size=s), 1e-30), "truncated-tail"),
    ("beta", lambda g, s: g.beta(5, 2, s), WRONG),
    ("binomial", lambda g, s: np.rint(g.normal(12, 8.4**0.5, s)).clip(0), WRONG),
    ("geometric", lambda g, s: g.geometric(0.2, s) - 1, OUTSIDE),
    ("gumbel", lambda g, s: -np.log(-np.log(g.random(s).clip(1e-3, 1 - 1e-3))), "truncated-tail"),
    ("laplace", lambda g, s: g.laplace(1, 2 / 2**0.5, s), WRONG),
    ("truncated", lambda g, s: g.normal(size=s).clip(-2, 2), WRONG),
    ("categorical", lambda g, s: np.where(g.random(s) < 1e-4, 1, g.choice(5, s, p=TABLE)), OUTSIDE),
    ("poisson 1e12", lambda g, s: g.poisson(1e12, s).astype(np.float32), WRONG),
    ("own negative binomial", lambda g, s: g.negative_binomial(5, 0.1, s) + 1, WRONG),
    ("e4m3", lambda g, s: to_digits(g.normal(size=s), 3, -6), WRONG),
    ("e5m2", lambda g, s: to_digits(g.normal(size=s), 4, -14), OUTSIDE),
    ("tf32", lambda g, s: to_digits(g.normal(size=s), 8), WRONG),
    ("means", lambda g, s: g.normal(along(INPUTS[::-1], s), 0.5), WRONG),
    ("rates", lambda g, s: g.poisson(along(RATES.clip(0.2), s)), WRONG),
    ("chances", lambda g, s: np.floor(g.random(s) * 256) / 256 <= along(CHANCES, s), OUTSIDE),
    ("tables", lambda g, s: choose(g, s, TABLES[0]), WRONG),
    ("dropout", lambda g, s: drop(g, s, 1), OUTSIDE),
    ("rounding", lambda g, s: round_stochastically(g, s, 2), WRONG),
    ("permutation", swapped_with_any, WRONG),
    ("permutation", one_cycle, WRONG),
    ("permutation", lambda g, s: g.integers(100, size=s), OUTSIDE),
]


@pytest.mark.parametrize(("name", "draw", "cause"), FAULTY)
def test_catches_a_faulty_sampler_of_each_law(name, draw, cause):
    assert cause in causes_in(failure_with(name, draw))


def exponential_with_zeros(shape, generator):
    return generator.exponential(1e-3, shape).astype(np.float16)


def test_reports_an_end_that_occurs_and_fails_if_it_is_forbidden():
    keywords = {"dtype": "float16", "rate": 1000}
    notes = assert_sound(exponential_with_zeros, "exponential", **keywords)
    assert any("exactly 0, an end of the range" in note for note in notes)
    message = failure_of(assert_sound, exponential_with_zeros, "exponential", forbid=0, **keywords)
    assert causes_in(message) == [OUTSIDE]
    assert_reproduces(message)


def test_gives_a_sampler_the_tensors_that_it_names():
    def poisson(rate, generator):
        return generator.poisson(rate)

    assert assert_sound(poisson, "poisson", rate=RATES, **QUICK)
    message = failure_of(
        assert_sound,
        lambda rate, generator: generator.poisson(rate * 1.1),
        "poisson",
        rate=RATES,
        **QUICK,
    )
    assert WRONG in causes_in(message)


def test_takes_any_object_with_a_cdf():
    class Triangle:
        def cdf(self, x):
            return min(max(x, 0), 1) ** 2

    assert assert_sound(sampler_of(lambda g, s: g.random(s) ** 0.5), Triangle(), **QUICK)
    assert WRONG in failure_of(
        assert_sound, sampler_of(lambda g, s: g.random(s)), Triangle(), **QUICK
    )


@pytest.mark.parametrize(
    ("law", "keywords", "words"),
    [
        ("gamma", {"concentration": 0}, "concentration"),
        ("poisson", {"rate": [1, -1]}, "at element 1"),
        ("categorical", {"probabilities": [0.5, -0.5]}, "probabilit"),
        ("normal", {"format": "e3m4"}, "e3m4"),
        (stats.norm([0, 1]), {}, "one for all elements"),
        (type("Falling", (), {"cdf": lambda _, x: stats.norm.sf(x)})(), {}, "CDF"),
    ],
)
def test_refuses_what_is_no_law(law, keywords, words):
    with pytest.raises(ValueError, match=words):
        assert_sound(sampler_of(ALL["normal"][3]), law, **keywords)


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1.02, 1)])
def test_audits_a_file_against_a_tensor_of_rates(tmp_path, factor, status):
    np.save(tmp_path / "rate.npy", RATES)
    np.save(tmp_path / "x.npy", np.random.default_rng(3).poisson(RATES * factor, (2000, 24)))
    command = [
        "audit",
        str(tmp_path / "x.npy"),
        "--distribution",
        "poisson",
        "--input",
        f"rate={tmp_path}/rate.npy",
        "--report",
        "-",
    ]
    report = reporting.valid(reporting.samebits(command, status).stdout)
    assert (WRONG in {case.get("cause") for case in report["cases"]}) == bool(status)


def test_a_constant_does_not_pass_for_rare_events_of_each_elements_own():
    with pytest.raises(Unsupported, match="may be a constant's"):
        assert_sound(lambda p: p < 0, "bernoulli", p=np.full(8, 1e-5), dtype=bool, **QUICK)


def test_stochastic_rounding_needs_something_to_round():
    with pytest.raises(Unsupported, match="name the narrower format"):
        assert_sound(lambda x: x, "stochastic_rounding", x=INPUTS, **QUICK)


def test_passes_laws_that_leave_nothing_to_chance():
    assert assert_sound(
        lambda probabilities: probabilities.argmax(-1),
        "categorical",
        probabilities=np.eye(4),
        **QUICK,
    )


class Rectified:
    def cdf(self, x):
        return np.where(x < 0, 0, stats.norm.cdf(x))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_takes_a_law_with_an_atom(dtype):
    assert assert_sound(
        sampler_of(lambda g, s: g.normal(size=s).clip(0)), Rectified(), dtype=dtype, **QUICK
    )
    wrong = sampler_of(lambda g, s: g.normal(0.1, size=s).clip(0))
    assert WRONG in failure_of(assert_sound, wrong, Rectified(), dtype=dtype, **QUICK)


@pytest.mark.parametrize(
    "law",
    [
        stats.hypergeom(300, 120, 60),  # Its CDF is NaN between integers.
        stats.yulesimon(11),  # Its CDF rises between them.
        stats.poisson(3, loc=0.5),
        stats.randint(0, 2000, loc=0.5),
        stats.rv_discrete(values=([0, 0.5, 2], [0.2, 0.3, 0.5])),
    ],
)
def test_takes_scipys_discrete_laws(law):
    def sampler(power):
        values = np.arange(0, 5001, 0.5)
        sums = np.cumsum(law.pmf(values))
        return sampler_of(lambda g, s: values[np.searchsorted(sums, g.random(s) ** power)])

    assert assert_sound(sampler(1), law, dtype=float, sample_size=2**14)
    assert WRONG in failure_of(assert_sound, sampler(1.3), law, dtype=float, sample_size=2**14)


@pytest.mark.parametrize(("mask", "bit"), [(4, 22), (32, 19), (255, 17), (1024, 14)])
def test_catches_a_stuck_bit_of_a_float(mask, bit):
    def stuck(shape, generator):
        return (generator.standard_normal(shape, "f4").view("u4") | np.uint32(mask)).view("f4")

    assert f"significant bit {bit}, " in failure_of(assert_sound, stuck, "normal", **QUICK)


def test_a_reproducer_forbids_the_very_values():
    halves = sampler_of(lambda g, s: np.where(g.random(s) < 1e-4, 0.5, g.gumbel(size=s)))
    failure = failure_of(assert_sound, halves, "gumbel", forbid=[0.5, -np.inf], **QUICK)
    assert "forbid=(0.5, float('-inf'))" in failure


def test_says_which_of_pytorchs_laws_it_cannot_take(torch):
    laws = torch.distributions
    with pytest.raises(TypeError, match="Beta does not implement its cdf"):
        assert_sound(lambda shape: None, laws.Beta(2.0, 5.0))
    with pytest.raises(ValueError, match="one for all elements"):
        assert_sound(lambda shape: None, laws.Normal(torch.zeros(3), 1))


def test_takes_scipys_newer_classes():
    uniform = sampler_of(lambda g, s: g.uniform(0, 3, s))
    assert assert_sound(uniform, stats.Uniform(a=0, b=3), **QUICK)
    binomial = sampler_of(lambda g, s: g.binomial(10, 0.3, s))
    assert assert_sound(binomial, stats.Binomial(n=10, p=0.3), **QUICK)
    assert WRONG in failure_of(assert_sound, binomial, stats.Binomial(n=10, p=0.32), **QUICK)


def test_takes_a_law_whose_cdf_scipy_would_sum():
    assert assert_sound(sampler_of(lambda g, s: g.zipf(2.5, s)), stats.zipf(2.5), **QUICK)


def test_catches_a_fault_that_only_calls_of_many_tiles_have():
    message = failure_with(
        "uniform", changed(ALL["uniform"][3], lambda x: x.size > 4096 and zero_the_middle(x))
    )
    assert WRONG in causes_in(message)


def test_seeks_a_forbidden_value_as_rare_as_a_float32_uniforms_end():
    def exponential(shape, generator):
        return -np.log1p(-generator.random(shape, np.float32))

    assert causes_in(failure_of(assert_sound, exponential, "exponential", forbid=0)) == [OUTSIDE]


def splitmix(count):
    x = np.arange(count, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    x += np.uint64(0xE220A8397B1DCDAF)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ x >> np.uint64(shift)) * np.uint64(factor)
    return (x ^ x >> np.uint64(31)) / 2.0**64


RANDOM = np.random.default_rng(4)
MEANS = np.repeat([0, 100.3], [2**14, 2**16])


@pytest.mark.parametrize(
    ("values", "flags", "tensor", "status"),
    [
        ((splitmix(50_000) < 0.5) * 2, ["dropout"], None, 0),
        (RANDOM.random(50_000) < 0.99, ["dropout", "--p", "0.01"], None, 1),
        (
            to_digits(to_digits(MEANS, 8) + to_digits(RANDOM.normal(size=MEANS.size), 8), 8),
            ["normal", "--std", "1"],
            ("mean", MEANS),
            0,
        ),
        (RANDOM.permutation(32768), ["permutation", "--n", "32769"], None, 2),
        (
            RANDOM.integers(2, size=(64, 64)),
            ["categorical"],
            ("probabilities", np.ones((64, 2))),
            2,
        ),
        (
            RANDOM.integers(2, size=(64, 64)),
            ["categorical"],
            ("probabilities", np.ones((64, 1, 2))),
            0,
        ),
    ],
)
def test_judges_files_whose_layout_or_type_could_mislead(tmp_path, values, flags, tensor, status):
    np.save(tmp_path / "x.npy", values.astype(np.float32))
    if tensor:
        np.save(tmp_path / "input.npy", tensor[1])
        flags = [*flags, "--input", f"{tensor[0]}={tmp_path}/input.npy"]
    reporting.samebits(["audit", str(tmp_path / "x.npy"), "--distribution", *flags], status)
