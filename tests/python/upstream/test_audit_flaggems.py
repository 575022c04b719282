"""Audits of FlagGems 5.0.2, which has no `cauchy_`. docs/findings.md explains each waiver."""

import pytest

from samebits.testing import assert_sound

OVERLAP = {"stream-overlap": "a call uses more counters than it reserves"}
TUNING = {"not-reproducible": "the order follows the autotuned BLOCK"}

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])


def test_rand(gems, cuda, dtype):
    reaches_1 = {} if dtype == "float32" else {"out-of-range": "narrowing rounds up to 1"}
    assert_sound(gems.rand, "uniform", dtype=dtype, device=cuda, waive=OVERLAP | reaches_1)


def test_randn(gems, set_block, cuda, dtype):
    def randn(shape, dtype, configuration):
        set_block(configuration)
        return gems.randn(shape, dtype=dtype)

    known = OVERLAP | TUNING
    assert_sound(randn, "normal", dtype=dtype, device=cuda, configurations=[256, 1024], waive=known)


def test_exponential(gems, set_block, cuda, dtype):
    def exponential(out, generator, configuration):
        set_block(configuration)
        return gems.exponential_(out, generator=generator)

    known = OVERLAP | TUNING
    known["repeats"] = "tiles share counters"
    known["wrong-distribution"] = "its logarithm is four terms of a series"
    assert_sound(
        exponential, "exponential", dtype=dtype, device=cuda, configurations=[64, 512], waive=known
    )
