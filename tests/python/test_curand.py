"""samebits.curand, and what `check` and `identify` make of XORWOW."""

import copy
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import samebits
from reporting import checked
from samebits.curand import Generator, State

RECORDED = Path(__file__).parents[2] / "conformance" / "vectors" / "curand-host.json"
SUCCESSIVE = [
    case for case in json.loads(RECORDED.read_text())["cases"] if "after" in case["params"]
]


def test_a_state_gives_the_values_that_are_printed_in_public():
    state = State("xorwow", 0)
    assert [f"{state.uniform():.8f}" for _ in range(2)] == ["0.74021935", "0.43845114"]
    with pytest.raises(ValueError, match="philox or xorwow"):
        State("mt19937", 0)


@pytest.mark.parametrize("case", SUCCESSIVE)
def test_a_generator_goes_from_call_to_call_as_recorded(case):
    params = dict(case["params"])
    generator = Generator(*(params.pop(name) for name in ("generator", "seed", "offset")))
    for call in params.pop("after").split(","):
        name, count = call.split(":")
        function, *dtype = name.split(".")
        # In two parts, which the generator joins.
        for part in (2, int(count) - 2):
            generator.next(function, count=part, **dict(zip(["dtype"], dtype, strict=False)))
    values = generator.generate(case["recipe"].removeprefix("curand."), **params)
    assert hashlib.sha256(values.tobytes()).hexdigest() == case["sha256"]


def test_a_generator_refuses_to_go_on_from_spare_normals():
    generator = Generator("xorwow", 1)
    generator.next("poisson", count=10, rate=5000)
    with pytest.raises(ValueError, match="no call can follow"):
        generator.next("uniform", count=10)


@pytest.mark.parametrize(
    "after", ["uniform", "uniform:-1", "gamma:5", "uniform:5x", "bits.float64:2"]
)
def test_refuses_earlier_calls_that_are_misspelt(after):
    with pytest.raises(ValueError, match="after must be calls such as"):
        samebits.Recipe("curand.uniform", seed=1, count=1, after=after)


@pytest.mark.parametrize(
    ("drawn", "named"), [("xorwow", []), ("philox", ["--generator", "xorwow"])]
)
def test_check_names_the_other_generator(tmp_path, drawn, named):
    np.save(tmp_path / "x.npy", Generator(drawn, 7).generate("normal", count=100))
    case = checked(tmp_path / "x.npy", "curand.normal", "--seed", "7", *named)
    assert (case["cause"], case["passes_with"]) == ("other-recipe", f"--generator {drawn}")


def test_identify_finds_xorwow():
    found = samebits.identify(Generator("xorwow", 42).generate("uniform", count=9000), quick=True)
    assert "--generator xorwow --seed 42" in found.command


def test_cupy_draws_these_values(cuda):
    cupy = pytest.importorskip("cupy")
    cupy.random.seed(20261231)
    ours = Generator("xorwow", 20261231)
    for count in (1001, 50_000):
        assert np.array_equal(
            cupy.random.rand(count).get(),
            ours.generate("uniform", count=count, dtype="float64") % 1,
        )
        for dtype in ("float64", "float32"):
            normals = ours.generate("normal", count=count + count % 2, dtype=dtype)
            assert np.array_equal(cupy.random.randn(count, dtype=dtype).get(), normals[:count])


def test_a_call_that_fails_leaves_the_generator_as_it_was():
    generator = Generator("xorwow", 1)
    with pytest.raises(MemoryError):
        generator.generate("bits", count=2**50)
    with pytest.raises(ValueError, match="function must be one of"):
        generator.generate("device.uniform", count=2)
    assert generator.generate("bits", count=1)[0] == State("xorwow", 1).word()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_state_goes_on_by_itself(duplicate):
    state = State("philox", 5)
    state.normal()
    twin = duplicate(state)
    assert [twin.normal(), twin.word()] == [state.normal(), state.word()]


def test_a_second_call_at_the_top_of_the_offsets_goes_on_from_the_first():
    call = {"seed": 1, "offset": 2**64 - 4}
    both = samebits.generate("curand.bits", count=6, **call)
    assert samebits.generate("curand.bits", count=2, after="bits:4", **call).tolist() == [*both[4:]]


def test_poisson_threads_go_on_from_an_earlier_slice_or_start_again():
    recipe = samebits.Recipe("curand.device.poisson", seed=3, rate=5, lanes=2, count=4000)
    states = [State("philox", 3, thread) for thread in range(2)]
    expected = [states[i % 2].poisson(5) for i in range(4000)]
    for first, last in [(100, 900), (900, 2001), (3000, 4000), (50, 70)]:
        assert recipe.slice(first, last).tolist() == expected[first:last]
