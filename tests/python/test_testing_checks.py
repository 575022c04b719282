"""assert_same_bits and assert_conj."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import samebits
from ports import assert_reproduces, causes_in, failure_of, philox, rand, randn, reproducers_in
from samebits._core import Outcome
from samebits.testing import assert_conj, assert_same_bits
from samebits.testing._results import Assertion

DATA = Path(__file__).parents[1] / "data"
SEED = 2**40 + 7
RIGHT = rand(SEED, 1200)


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def assert_fails_with(cause, assertion, *arguments, **keywords):
    message = failure_of(assertion, *arguments, **keywords)
    assert causes_in(message) == [cause], message
    assert_reproduces(message)
    return message


LAYOUTS = {
    "packed": lambda a: a,
    "by columns": lambda a: np.asfortranarray(a.reshape(10, 6, 20)),
    "with gaps": lambda a: np.repeat(a.reshape(30, 40), 3, axis=1)[:, ::3],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_is_read_in_row_major_order(layout):
    assert_same_bits(layout(RIGHT), "triton.rand", seed=SEED)
    assert_same_bits(layout(RIGHT), samebits.Recipe("triton.rand", seed=SEED, count=1200))
    assert_same_bits(RIGHT.reshape(layout(RIGHT).shape), layout(RIGHT))
    wrong = layout(changed(RIGHT, 777, 0.3))
    assert "[777]" in assert_fails_with(
        "unknown", assert_same_bits, wrong, "triton.rand", seed=SEED
    )


def test_with_no_gpu_named_the_sizes_are_tried():
    values = samebits.generate("torch.normal", seed=1, count=16384, gpu="orin-8sm")
    assert_same_bits(values, "torch.normal", seed=1)
    assert_fails_with("other-gpu", assert_same_bits, values, "torch.normal", seed=1, gpu="a100")
    assert_fails_with("unknown", assert_same_bits, changed(values, 9, 0.3), "torch.normal", seed=1)


def test_a_widened_tensor_is_not_the_wide_stream():
    values = samebits.generate("torch.normal", seed=1, count=100).astype(np.float64)
    message = assert_fails_with("wrong-dtype", assert_same_bits, values, "torch.normal", seed=1)
    assert "values for float32, not those for float64" in message


def test_a_large_strided_array_is_not_copied_and_is_read_to_its_end():
    values = np.asfortranarray(samebits.generate("triton.rand4x", seed=1, shape=(37, 1001, 57)))
    tracemalloc.start()
    assert_same_bits(values, "triton.rand4x", seed=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < values.nbytes / 8
    values[-1, -1, -1] = 0
    assert f"[{values.size - 1}]" in failure_of(assert_same_bits, values, "triton.rand4x", seed=1)


@pytest.mark.parametrize(
    ("cause", "values"),
    [
        ("signed-umulhi", rand(SEED, 1200, signed=True)),
        ("seed-truncated", rand(7, 1200)),
        ("wrong-rounds", rand(SEED, 1200, rounds=7)),
        ("wrong-offset", rand(SEED, 1200, offset=50_000)),
        ("unwritten", changed(RIGHT, np.s_[1024:], 0)),
        ("wrong-order", changed(RIGHT, [500, 501], RIGHT[[501, 500]])),
    ],
)
def test_a_faulty_port_fails_with_its_cause_in_a_few_elements(cause, values):
    message = assert_fails_with(cause, assert_same_bits, values, "triton.rand", seed=SEED)
    assert "too few" not in message
    assert reproducers_in(message)[0].count("0x") <= 3


def test_inexact_maths_passes_only_as_bounded():
    values = randn(3, 1000)
    message = assert_fails_with("inexact-math", assert_same_bits, values, "triton.randn", seed=3)
    assert "passes with: require='bounded'" in message
    assert_same_bits(values, "triton.randn", seed=3, require="bounded")
    values[9] *= 1.001
    assert_fails_with(
        "unknown", assert_same_bits, values, "triton.randn", seed=3, require="bounded"
    )


def test_a_gpus_output_at_an_unknown_block():
    values = np.load(DATA / "cauchy_unknown_block.npy")
    message = assert_fails_with("wrong-block", assert_same_bits, values, "flaggems.cauchy", seed=7)
    assert "passes with: block=512" in message
    for block in (512, "any"):
        assert_same_bits(values, "flaggems.cauchy", seed=7, block=block)


@pytest.mark.parametrize(
    ("part", "index"),
    [
        ({"slice": np.s_[100:300]}, np.s_[100:300]),
        ({"slice": "1000:"}, np.s_[1000:]),
        *(
            ({"shard": part}, np.arange(1200).reshape(30, 40)[part])
            for part in (np.s_[10:, 8:24], np.s_[2:8], np.s_[-1], np.s_[..., 7])
        ),
    ],
)
def test_slices_and_shards(part, index):
    recipe = samebits.Recipe("triton.rand", seed=SEED, shape=(30, 40))
    assert_same_bits(RIGHT[index], recipe, **part)
    late = changed(RIGHT, np.s_[205:], rand(SEED, 995, offset=205, rounds=7))[index]
    late = late if late.ndim == 1 else changed(RIGHT[index], (3, 5), np.nan)
    message = failure_of(assert_same_bits, late, recipe, **part)
    assert_reproduces(message)
    # The reproducer holds the recipe to the right place: with the right values, it passes.
    names = {}
    *setup, last = reproducers_in(message)[0].splitlines()
    exec("\n".join(setup), names)
    first, end = map(int, last.partition("slice='")[2].partition("'")[0].split(":"))
    assert RIGHT[first] == RIGHT[index].flat[np.flatnonzero(late != RIGHT[index])[0]]
    exec(last, names | {"actual": RIGHT[first:end]})


def test_other_types_may_hold_the_bits():
    words = philox(5, np.arange(100))[0]
    assert_same_bits(words.view(np.int32), samebits.Recipe("triton.randint", seed=5, count=100))
    brain = samebits.generate("torch.normal", seed=5, count=100, dtype="bfloat16")
    assert_same_bits(brain, "torch.normal", seed=5)
    assert_same_bits(brain.bits, "torch.normal", seed=5, dtype="bfloat16")
    assert_fails_with("wrong-offset", assert_same_bits, brain, "torch.normal", seed=5, offset=4)


def test_a_wrong_shape_or_dtype_is_a_failure():
    matrix = RIGHT.reshape(30, 40)
    for values, expected, keywords, sentence in [
        (RIGHT, "triton.rand", {"seed": 1, "count": 5}, "shape (1200), but the recipe has (5)"),
        (matrix, matrix.T, {}, "shape (30, 40), but the expected one has (40, 30)"),
        (RIGHT, matrix, {}, "shape (1200), but the expected one has (30, 40)"),
        (RIGHT[:, None], RIGHT[None], {}, "shape (1200, 1), but the expected one has (1, 1200)"),
        (RIGHT.astype(float), "triton.rand", {"seed": 1}, "float64, but the recipe has float32"),
        (RIGHT.astype(float), RIGHT, {}, "float64, but the expected one has float32"),
    ]:
        assert sentence in failure_of(assert_same_bits, values, expected, **keywords)


def test_a_recipe_has_its_dtype_where_a_name_takes_the_arrays():
    halves = samebits.generate("torch.normal", seed=5, count=100, dtype="float16")
    assert_same_bits(halves, "torch.normal", seed=5)
    recipe = samebits.Recipe("torch.normal", seed=5, count=100)
    assert "float16, but the recipe has float32" in failure_of(assert_same_bits, halves, recipe)
    mask = samebits.Recipe("torch.dropout", seed=5, count=100)
    assert_same_bits(mask.generate(), mask)


def test_words_of_another_width_name_their_release():
    words = samebits.triton.randint(5, np.arange(100), triton="3.1")
    message = failure_of(assert_same_bits, words, "triton.randint", seed=5)
    assert causes_in(message) == ["other-release"]
    assert "passes with: offset_bits=64, triton='2.2'" in message


def floats(*words):
    return np.array(words, np.uint32).view(np.float32)


MASK = RIGHT > 0.5
PAIRS = RIGHT.view(np.complex64)


@pytest.mark.parametrize(
    ("cause", "values", "expected", "sentence"),
    [
        ("signed-zero", floats(1, 0), floats(1, 0x80000000), "zeros have the other sign"),
        ("nan-bits", floats(0x7FC00000), floats(0x7FC00001), "NaNs with another sign or payload"),
        ("inexact-math", np.nextafter(RIGHT, 1), RIGHT, "none by more than 1 ULP"),
        ("unknown", RIGHT * np.float32(1.000004), RIGHT, "none by more than 128 ULPs"),
        ("wrong-offset", rand(SEED, 1200, offset=4), RIGHT, "4 places earlier"),
        ("wrong-offset", MASK, rand(SEED, 1200, offset=9) > 0.5, "9 places later"),
        ("wrong-order", RIGHT.reshape(30, 40).T.ravel(), RIGHT, "holds the value of element 40"),
        ("unwritten", changed(MASK, np.s_[1024:], False), MASK, "never written"),
        ("not-conjugated", PAIRS.conj(), PAIRS, "conjugates"),
        ("unknown", rand(1, 1200) > 0.5, MASK, "elements differ"),
        ("unknown", np.float64(1), np.float64(2), "1 of 1"),
    ],
)
def test_against_an_array(cause, values, expected, sentence):
    assert_same_bits(values, values.copy())
    assert sentence in assert_fails_with(cause, assert_same_bits, values, expected)


def test_a_waiver_accepts_its_cause_and_nothing_else():
    seven = rand(SEED, 100, rounds=7)
    assert_same_bits(seven, "triton.rand", seed=SEED, waive="wrong-rounds")
    other = failure_of(assert_same_bits, seven, "triton.rand", seed=SEED, waive="unwritten")
    assert causes_in(other) == ["wrong-rounds"]
    assert "remove the waiver" in failure_of(assert_same_bits, RIGHT, RIGHT, waive="unwritten")
    with pytest.raises(ValueError, match="unknown cause 'wrong-round'"):
        assert_same_bits(seven, "triton.rand", seed=SEED, waive="wrong-round")


@pytest.mark.parametrize(
    ("error", "sentence", "expected", "keywords"),
    [
        (ValueError, "triton.rand4x", "triton.rnd", {"seed": 1}),
        (ValueError, "seed", "triton.rand", {}),
        (ValueError, "count or shape", "triton.rand", {"seed": 1, "slice": np.s_[:4]}),
        (TypeError, "step 1", "triton.rand", {"seed": 1, "slice": np.s_[::2]}),
        (TypeError, "shard takes", "triton.rand", {"seed": 1, "slice": np.s_[:4, :4]}),
        (ValueError, "count or shape", "triton.rand", {"seed": 1, "shard": np.s_[:4]}),
        (TypeError, "either shard or slice", "triton.rand", {"shard": 1, "slice": "0:1"}),
        (TypeError, "shard is for a recipe", RIGHT, {"shard": 1}),
        (ValueError, "exact", "triton.rand", {"seed": 1, "require": "close"}),
        (ValueError, "needs a recipe", RIGHT, {"require": "bounded"}),
        (TypeError, "seed is for a recipe", RIGHT, {"seed": 1}),
        (TypeError, "expected must be an array", [1.0], {}),
        (ValueError, "known cause", RIGHT, {"waive": "unknown"}),
        (ValueError, "known cause", RIGHT, {"waive": "*"}),
    ],
)
def test_bad_arguments_are_no_verdict(error, sentence, expected, keywords):
    with pytest.raises(error, match=sentence):
        assert_same_bits(RIGHT, expected, **keywords)


def test_an_empty_array_passes_only_if_it_should_be_empty():
    assert_same_bits(RIGHT[:0], "triton.rand", seed=SEED, count=0)
    with pytest.raises(ValueError, match="the array is empty"):
        assert_same_bits(RIGHT[:0], "triton.rand", seed=SEED)


def complex_from(real, imaginary):
    return np.stack([real, imaginary], axis=-1).view(np.complex64)[..., 0]


SOURCE = changed(PAIRS, [7, 8], floats(1, 0, 2, 0x7FA00001).view(np.complex64)).reshape(20, 30)


@pytest.mark.parametrize("source", [SOURCE, SOURCE.T, SOURCE[::-2, 3:], SOURCE[:0], SOURCE[0, 7]])
def test_numpys_conjugate_passes(source):
    assert_conj(np.conj(source), source)


def test_faulty_conjugates():
    with np.errstate(invalid="ignore"):
        subtracted = complex_from(SOURCE.real, np.float32(0) - SOURCE.imag)
    numbers = SOURCE.view(np.float32).ravel()
    for cause, values, source in [
        ("signed-zero", subtracted, SOURCE),
        ("not-conjugated", SOURCE, SOURCE),
        ("wrong-stride", complex_from(numbers[:600], -numbers[1:601]), SOURCE.ravel()),
        ("wrong-stride", SOURCE.conj().reshape(30, 20), SOURCE.T),
        (
            "wrong-stride",
            np.load(DATA / "conj_flaggems_output.npy"),
            np.load(DATA / "conj_input.npy"),
        ),
    ]:
        assert_fails_with(cause, assert_conj, values, source)


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch):
    return request.getfixturevalue("cuda") if request.param == "cuda" else "cpu"


def test_tensors(torch, device):
    tensor = torch.from_numpy(RIGHT).to(device)
    gaps = tensor.repeat_interleave(2).reshape(30, 80)[:, ::2]
    far_apart = torch.zeros(1200, 2000, device=device)[:, 1].copy_(tensor)
    lazily_negated = torch.complex(tensor, -tensor).conj().imag
    assert lazily_negated.is_neg()
    for same in (tensor.clone().requires_grad_(), gaps, far_apart, lazily_negated):
        assert_same_bits(same, "triton.rand", seed=SEED)
        assert_same_bits(RIGHT.reshape(same.shape), same)
        assert_fails_with(
            "wrong-rounds", assert_same_bits, same, "triton.rand", seed=SEED, rounds=7
        )
    brain = torch.from_dlpack(samebits.generate("torch.normal", seed=5, count=99, dtype="bfloat16"))
    assert_same_bits(brain.to(device), "torch.normal", seed=5, dtype=torch.bfloat16)
    assert_same_bits(tensor > 0.5, MASK)
    assert_same_bits(tensor[3].expand(4), np.full(4, RIGHT[3]))
    assert_same_bits(tensor[:0], RIGHT[:0])


def test_lazy_conjugates(torch, device):
    source = torch.from_numpy(SOURCE).to(device).T
    assert_conj(source.conj(), source)
    assert_conj(source, source.conj())
    assert_same_bits(source.conj(), SOURCE.T.conj())
    assert_fails_with("not-conjugated", assert_conj, source.conj(), source.conj())
    as_packed = torch.from_numpy(SOURCE.conj()).reshape(30, 20)
    assert "read as if it were packed" in failure_of(assert_conj, as_packed, source)


def test_pytorch_on_a_gpu(torch, cuda):
    generator = torch.Generator(cuda).manual_seed(1234)
    noise = torch.randn(64, 64, dtype=torch.bfloat16, device=cuda, generator=generator)
    assert_same_bits(noise, "torch.normal", seed=1234)
    noise.normal_(generator=generator)
    assert "passes with: offset=4" in failure_of(assert_same_bits, noise, "torch.normal", seed=1234)


def test_a_waiver_of_signed_zeros_does_not_excuse_the_bits_of_nans():
    actual, expected = floats(0, 0x7FC00000), floats(0x80000000, 0x7FC00001)
    with pytest.raises(AssertionError, match=r"^nan-bits"):
        assert_same_bits(actual, expected, waive="signed-zero")
    assert_same_bits(actual, expected, waive=["signed-zero", "nan-bits"])


def test_an_undecided_outcome_is_neither_a_pass_nor_a_finding():
    with pytest.raises(ValueError, match="too few values"):
        Assertion("audit", "audit").conclude(Outcome.of_error("too few values"), {}, str)


@pytest.mark.parametrize("rounds", [0, 1])
def test_blames_no_store_or_counter_where_the_recipe_itself_repeats(rounds):
    stream = {"seed": 0, "count": 9001, "rounds": rounds}
    values = samebits.generate("triton.randn", **stream)
    values[values == values[0]] *= np.float32(0.9258)
    causes = causes_in(failure_of(assert_same_bits, values, "triton.randn", **stream))
    assert not {"unwritten", "repeats"} & set(causes)
