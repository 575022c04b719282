"""Other people's sound samplers of every law, and faulty ones.

Run it for the soak: 1,000 default audits of the sound ones, with the time of the slowest.
"""

import itertools
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import stats

from samebits.testing import assert_sound

RATES = np.geomspace(0.01, 3000, 24)
CHANCES = np.linspace(0, 1, 21)
INPUTS = np.random.default_rng(1).normal(size=64).astype(np.float32)
TABLE = [0.5, 0.0, 0.25, 0.125, 0.125]
TABLES = np.random.default_rng(2).dirichlet(np.ones(6), size=4)
FLOATS = ["float32", "float64", "float16", "bfloat16"]
INTEGERS = ["int64", "int32", "float32", "float64"]


def to_digits(x, digits, least_exponent=-126):
    """Rounds to nearest even, in a binary format of so many significant digits."""
    exponent = np.maximum(np.frexp(x)[1], least_exponent + 1) - digits
    return np.ldexp(np.rint(np.ldexp(x, -exponent)), exponent)


def sampler_of(draw, skip=0):
    """`draw(generator, shape)` gives values of any type. Each `skip` makes it another sampler."""

    def sampler(out, generator, dtype):
        generator.random(skip)
        values = draw(generator, out.shape)
        with np.errstate(over="ignore"):
            if dtype == "bfloat16":
                out.bits[...] = to_digits(values, 8).astype(np.float32).view(np.uint32) >> 16
            else:
                out[...] = values

    return sampler


def of_scipy(law):
    return lambda g, shape: law.rvs(shape, random_state=g)


def along(tensor, shape):
    return np.resize(tensor, shape)


def choose(g, shape, tables):
    cumulative = np.resize(np.cumsum(tables, axis=-1), (*shape, np.shape(tables)[-1]))
    return (g.random((*shape, 1)) >= cumulative[..., :-1]).sum(axis=-1)


def round_stochastically(g, shape, random_bits=16):
    noise = g.integers(0, 2**random_bits, shape, np.uint32) << np.uint32(16 - random_bits)
    return ((along(INPUTS, shape).view(np.uint32) + noise) & np.uint32(0xFFFF0000)).view(np.float32)


def drop(g, shape, scale=1 / 0.9):
    return np.where(g.random(shape) < 0.9, along(INPUTS, shape) * scale, 0)


# Each is a law, its keywords, its dtypes and a function of a generator and a shape.
SOUND = {
    "uniform": ("uniform", {}, ["float64"], lambda g, s: g.random(s)),
    "normal": ("normal", {"mean": 3, "std": 0.5}, FLOATS, lambda g, s: g.normal(3, 0.5, s)),
    "cauchy": ("cauchy", {}, FLOATS, lambda g, s: g.standard_cauchy(s)),
    "exponential": ("exponential", {"rate": 4}, FLOATS, lambda g, s: g.exponential(0.25, s)),
    "log_normal": ("log_normal", {}, FLOATS, lambda g, s: g.lognormal(1, 2, s)),
    "bernoulli": ("bernoulli", {"p": 0.9}, ["uint8"], lambda g, s: g.random(s) < 0.9),
    "bernoulli rare": ("bernoulli", {"p": 1e-4}, ["uint8"], lambda g, s: g.random(s) < 1e-4),
    "randint": ("randint", {"high": 1000}, INTEGERS, lambda g, s: g.integers(0, 1000, s)),
    "bits": ("bits", {}, ["uint32"], lambda g, s: g.integers(0, 2**32, s)),
    "bits 64": ("bits", {}, ["uint64"], lambda g, s: g.integers(0, 2**64, s, np.uint64)),
    "poisson": ("poisson", {"rate": 30}, INTEGERS, lambda g, s: g.poisson(30, s)),
    "poisson 1e9": ("poisson", {"rate": 1e9}, INTEGERS, lambda g, s: g.poisson(1e9, s)),
    "poisson 1e12": ("poisson", {"rate": 1e12}, ["int64"], lambda g, s: g.poisson(1e12, s)),
    "gamma": ("gamma", {"concentration": 2}, FLOATS, lambda g, s: g.gamma(2, size=s)),
    "small gamma": (
        "gamma",
        {"concentration": 0.05},
        FLOATS[:2],
        lambda g, s: g.gamma(0.05, size=s),
    ),
    "large gamma": (
        "gamma",
        {"concentration": 1e4, "rate": 8},
        FLOATS[:3],
        lambda g, s: g.gamma(1e4, 1 / 8, s),
    ),
    "beta": ("beta", {"alpha": 2, "beta": 5}, FLOATS, lambda g, s: g.beta(2, 5, s)),
    "arcsine": ("beta", {"alpha": 0.5, "beta": 0.5}, FLOATS, lambda g, s: g.beta(0.5, 0.5, s)),
    "binomial": (
        "binomial",
        {"trials": 40, "p": 0.3},
        INTEGERS,
        lambda g, s: g.binomial(40, 0.3, s),
    ),
    "binomial large": (
        "binomial",
        {"trials": 10**7, "p": 0.5},
        INTEGERS,
        lambda g, s: g.binomial(10**7, 0.5, s),
    ),
    "geometric": ("geometric", {"p": 0.2}, INTEGERS, lambda g, s: g.geometric(0.2, s)),
    "gumbel": ("gumbel", {}, FLOATS, lambda g, s: g.gumbel(size=s)),
    "laplace": ("laplace", {"location": 1, "scale": 2}, FLOATS, lambda g, s: g.laplace(1, 2, s)),
    "truncated": (
        "truncated_normal",
        {"low": -2, "high": 2},
        FLOATS,
        lambda g, s: stats.norm.ppf(g.uniform(*stats.norm.cdf([-2, 2]), s)),
    ),
    "categorical": (
        "categorical",
        {"probabilities": TABLE},
        INTEGERS,
        lambda g, s: g.choice(5, s, p=TABLE),
    ),
    "own gamma": (stats.gamma(2), {}, FLOATS, of_scipy(stats.gamma(2))),
    "own small gamma": (stats.gamma(0.05), {}, FLOATS[:2], of_scipy(stats.gamma(0.05))),
    "own arcsine": (stats.beta(0.5, 0.5), {}, FLOATS, of_scipy(stats.beta(0.5, 0.5))),
    "own t": (stats.t(3), {}, FLOATS, of_scipy(stats.t(3))),
    "own weibull": (stats.weibull_min(0.7), {}, FLOATS, of_scipy(stats.weibull_min(0.7))),
    "own pareto": (stats.pareto(1.5), {}, FLOATS, of_scipy(stats.pareto(1.5))),
    "own negative binomial": (stats.nbinom(5, 0.1), {}, INTEGERS, of_scipy(stats.nbinom(5, 0.1))),
    "e4m3": (
        "normal",
        {"format": "e4m3"},
        ["float32"],
        lambda g, s: to_digits(g.normal(size=s), 4, -6),
    ),
    "e5m2": (
        "normal",
        {"format": "e5m2"},
        ["float32"],
        lambda g, s: to_digits(g.normal(size=s), 3, -14),
    ),
    "tf32": (
        "normal",
        {"format": "tf32"},
        ["float32"],
        lambda g, s: to_digits(g.normal(size=s), 11),
    ),
}
# These take tensors, which repeat along each call, or draw rows.
SOUND_FOR_EACH = {
    "means": (
        "normal",
        {"mean": INPUTS, "std": 0.5},
        FLOATS[:3],
        lambda g, s: g.normal(along(INPUTS, s), 0.5),
    ),
    "rates": ("poisson", {"rate": RATES}, INTEGERS, lambda g, s: g.poisson(along(RATES, s))),
    "chances": (
        "bernoulli",
        {"p": CHANCES},
        ["uint8"],
        lambda g, s: g.random(s) < along(CHANCES, s),
    ),
    "shapes": (
        "gamma",
        {"concentration": RATES[4:]},
        FLOATS[:2],
        lambda g, s: g.gamma(along(RATES[4:], s)),
    ),
    "tables": (
        "categorical",
        {"probabilities": TABLES},
        ["int64"],
        lambda g, s: choose(g, s, TABLES),
    ),
    "dropout": ("dropout", {"x": INPUTS, "p": 0.1}, ["float32"], drop),
    "rounding": (
        "stochastic_rounding",
        {"x": INPUTS, "format": "bfloat16"},
        ["float32"],
        round_stochastically,
    ),
    "permutation": ("permutation", {"n": 100}, ["int64"], lambda g, s: g.permutation(s[0])),
}


def audit(row, dtype=None, skip=0, **keywords):
    law, own, dtypes, draw = row
    return assert_sound(sampler_of(draw, skip), law, dtype=dtype or dtypes[0], **own, **keywords)


def timed(job):
    name, dtype, skip = job
    start = time.process_time()
    try:
        audit((SOUND | SOUND_FOR_EACH)[name], dtype, skip)
    except (AssertionError, Exception) as alarm:
        return job, time.process_time() - start, str(alarm)
    return job, time.process_time() - start, None


def soak(count):
    kinds = [(name, t) for name, row in (SOUND | SOUND_FOR_EACH).items() for t in row[2]]
    jobs = [(*kind, n // len(kinds)) for n, kind in zip(range(count), itertools.cycle(kinds))]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(timed, jobs))
    alarms = [(job, alarm) for job, _, alarm in results if alarm]
    for job, alarm in alarms:
        print(*job, alarm)
    for job, seconds, _ in sorted(results, key=lambda result: -result[1])[:10]:
        print(*job, f"{seconds:.1f} s")
    print(f"{len(results)} audits of {len(kinds)} samplers raised {len(alarms)} alarms")
    return bool(alarms)


if __name__ == "__main__":
    sys.exit(soak(int(sys.argv[1]) if sys.argv[1:] else 1000))
