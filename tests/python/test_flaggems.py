"""FlagGems' releases, and audits of the recipes with inputs, which `samebits run` has none of."""

import importlib.util
import sys

import numpy as np
import pytest

import samebits
from reporting import checked, refusal
from samebits.testing import assert_sound

NEWEST = {"flaggems": "5.3.4"}
QUICK = {"sample_size": 2**15}
WEIGHTS = np.array([0.5, 0.3, 0.15, 0.05])


@pytest.mark.parametrize(
    ("recipe", "parameters", "words"),
    [
        ("randn", {}, "name it with block=, or name with flaggems="),
        ("randn", {"flaggems": "5.0.2"}, "depends on BLOCK"),
        ("exponential", NEWEST, "depends on BLOCK"),
        ("randn", {"flaggems": "5.3.3", "dtype": "complex64"}, "real before FlagGems 5.3.4"),
        ("rand", {"flaggems": "5.4"}, "a release from 5.0.2 to 5.3.4"),
        ("geometric", {"flaggems": "5.3.0"}, "5.3.1 or later, since earlier ones lack"),
        ("cauchy", {"flaggems": "5.0.2"}, "5.3.0 or later"),
        ("poisson", {}, "name the release with flaggems="),
        ("poisson", {"flaggems": "5.3.0"}, "5.3.1 or later"),
        (
            "multinomial",
            {"shape": (20, 50), "categories": 5000, "replacement": 1, "gpu": "h200", **NEWEST},
            "reads outside its sums",
        ),
    ],
)
def test_guesses_no_release_and_no_block(recipe, parameters, words):
    with pytest.raises(ValueError, match=words):
        samebits.Recipe(f"flaggems.{recipe}", seed=1, count=1000, **parameters)


@pytest.mark.parametrize("recipe", ["flaggems.randn", "flaggems.exponential"])
def test_check_finds_the_block(tmp_path, recipe):
    np.save(tmp_path / "x.npy", samebits.generate(recipe, seed=3, count=9000, block=256))
    case = checked(tmp_path / "x.npy", recipe, "--seed", "3")
    assert case["status"] == "pass"
    assert "256" in case["reason"]


@pytest.mark.skipif(importlib.util.find_spec("flag_gems") is not None, reason="it is installed")
def test_the_backend_names_the_package_that_it_lacks(monkeypatch):
    monkeypatch.setenv("SAMEBITS_PYTHON", sys.executable)
    assert "has no package 'flag_gems'" in refusal(["run", "--backend", "flaggems"])


def sampler_of(name, inputs=None, drawn=None, **parameters):
    def sampler(shape, seed, offset):
        recipe = samebits.Recipe(
            name, seed=seed, offset=offset, shape=drawn(shape) if drawn else shape, **parameters
        )
        return recipe.generate(inputs=inputs, threads=1), recipe.next_offset

    return sampler


def flat(shape):
    return (int(np.prod(shape)),)


def one_each(shape):
    return (*flat(shape), 1)


def with_replacement(shape, seed, offset):
    count = int(np.prod(shape))
    sampler = sampler_of(
        "flaggems.multinomial", {"weights": WEIGHTS}, categories=4, replacement=1, **NEWEST
    )
    values, offset = sampler((max(count, 2),), seed, offset)  # One alone is drawn otherwise.
    return values[:count], offset


def kept_by_alpha_dropout(shape, seed, offset):
    values, offset = sampler_of("flaggems.alpha_dropout", {"x": np.array(1.0)}, p=0.3)(
        shape, seed, offset
    )
    return (values > 0).astype(np.float32), offset


OVERLAP = ["stream-overlap"]


@pytest.mark.parametrize(
    ("sampler", "law", "keywords", "causes"),
    [
        (
            sampler_of("flaggems.bernoulli_tensor", {"p": np.array(0.3)}, block=64),
            "bernoulli",
            {"p": 0.3},
            OVERLAP,
        ),
        (
            sampler_of(
                "flaggems.normal_tensor", {"mean": np.array(1.0), "std": np.array(2.0)}, **NEWEST
            ),
            "normal",
            {"mean": 1, "std": 2},
            OVERLAP,
        ),
        (
            sampler_of("flaggems.feature_dropout", {"x": np.array(1.0)}, flat, p=0.3),
            "dropout",
            {"p": 0.3},
            OVERLAP,
        ),
        (
            sampler_of(
                "flaggems.multinomial",
                {"weights": WEIGHTS},
                one_each,
                categories=4,
                block=64,
                **NEWEST,
            ),
            "categorical",
            {"probabilities": WEIGHTS},
            ["stream-overlap", "repeats", "wrong-distribution"],
        ),
        (with_replacement, "categorical", {"probabilities": WEIGHTS}, OVERLAP),
        (kept_by_alpha_dropout, "bernoulli", {"p": 0.7}, OVERLAP),
        (
            sampler_of("flaggems.randperm", drawn=np.atleast_1d),
            "permutation",
            {"n": 200},
            ["correlated", "wrong-distribution"],
        ),
    ],
)
def test_has_just_these_faults(sampler, law, keywords, causes):
    size = QUICK if causes == OVERLAP else {}
    assert assert_sound(sampler, law, **keywords, waive=causes, **size)
