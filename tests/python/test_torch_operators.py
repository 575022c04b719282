"""PyTorch's operators: the manual's table of them, and calls that follow a tensor or refuse."""

import re

import numpy as np
import pytest

import samebits
from ports import causes_in, failure_of, reproducers_in
from recordings import ROOT, raw, streams
from samebits.testing import assert_same_bits
from samebits.torch import Generator


def rows_of_the_table():
    """The operators in each row's first cell, and the rest of the row."""
    section = (ROOT / "docs/guide.md").read_text().split("| **PyTorch**")[1].split("| **")[0]
    rows = [line.split(" | ", 1) for line in section.splitlines() if line.startswith("| `")]
    return [(re.findall(r"`(\w+)`", first), rest) for first, rest in rows]


def test_the_table_has_every_seeded_operator_of_pytorch(torch):
    seeded = set()
    for qualified in torch._C._dispatch_get_all_op_names():
        if qualified.startswith("aten::"):
            name, _, overload = qualified.removeprefix("aten::").partition(".")
            operator = getattr(getattr(torch.ops.aten, name), overload or "default")
            if torch.Tag.nondeterministic_seeded in operator.tags:
                seeded.add(name.removesuffix("_").removesuffix("_like"))
    assert len(seeded) > 40
    assert seeded - {name for names, _ in rows_of_the_table() for name in names} == set()


def test_each_recipe_of_the_table_is_recorded_beyond_the_gpus_threads():
    named = {name for _, rest in rows_of_the_table() for name in re.findall(r"torch\.\w+", rest)}
    large = {
        case["recipe"] for case in streams("torch.", 2**32) if case["params"]["count"] > 270336
    }
    assert len(named) > 20
    assert named - large == {"torch.attention"}  # It only picks one of the four others.


@pytest.mark.parametrize("method", ["normal", "uniform", "exponential", "bernoulli"])
def test_out_follows_the_memory_order_of_pytorchs_tensor(torch, method):
    def draw(**options):
        return getattr(Generator(5, torch="2.11"), method)(**options)

    out = torch.empty(2, 3, 5, 7).to(memory_format=torch.channels_last)
    draw(out=out)
    assert raw(out.permute(0, 2, 3, 1).numpy()) == raw(draw(size=210))
    assert raw(draw(out=out.numpy())) == raw(draw(size=210))
    assert raw(draw(out=out, strides=(105, 35, 7, 1)).numpy()) == raw(draw(size=210))


def test_a_misaligned_view_has_a_mask_of_its_own(torch):
    def output(x):
        return Generator(5, torch="2.11").dropout(x, 0.5)

    x = torch.ones(4097)[1:]
    mask = Generator(5, torch="2.11").dropout_mask(0.5, 4096, storage_offset=1)
    assert np.array_equal(output(x), 2 * mask)
    assert not np.array_equal(output(x), output(x.clone()))


@pytest.mark.parametrize(
    ("weights", "samples", "complaint"),
    [
        ([[1, 1], [0, 0]], 1, "in row 1 of the input weights, all are 0"),
        ([1, -1], 1, "the input weights at"),
        ([1, np.nan], 1, "the input weights at"),
        ([1, 1], 3, "without replacement"),
    ],
)
def test_multinomial_refuses_and_draws_nothing(weights, samples, complaint):
    generator = Generator(5, torch="2.11")
    with pytest.raises(ValueError, match=complaint):
        generator.multinomial(np.array(weights, np.float32), samples)
    assert generator.get_offset() == 0


def test_multinomial_refuses_a_sample_that_depends_on_timing():
    weights = np.random.default_rng(0).random(10**6, np.float32)
    generator = Generator(5, gpu="h200", torch="2.11")
    with pytest.raises(ValueError, match="can differ from run to run"):
        generator.multinomial(weights, 1000, replacement=True)
    assert generator.multinomial(np.stack([weights] * 2), 1000, replacement=True).max() < 10**6


def test_a_dtensors_shard_is_no_box_of_the_whole():
    generator = Generator(5, gpu="h200").set_offset(8)
    with generator.dtensor_shard((10, 7), (4, 1), (3, 0)) as size:
        local = generator.randn(size)
    assert generator.get_offset() == 8 + 72
    assert raw(local) == raw(samebits.generate("torch.normal", seed=5, offset=8 + 64, shape=(1, 7)))
    assert raw(local) != raw(Generator(5).set_offset(8).randn(10, 7, shard=np.s_[9:]))


def test_a_dropouts_mask_follows_the_dtype_of_its_input():
    x, generator = np.ones(64, np.float16), Generator(5, torch="2.11")
    output = generator.dropout(x)
    assert raw(generator.set_offset(0).dropout_gradient(x, np.ones(64, np.float32))) == raw(output)
    with pytest.raises(ValueError, match="float16"):
        generator.dropout(x, out=np.empty(64, np.float32))


def test_an_assertion_follows_the_place_of_a_dropouts_input(torch):
    x = torch.ones(65)[1:]
    output = Generator(5).dropout(x)
    assert_same_bits(output, "torch.dropout_output", seed=5, inputs={"x": x})
    failure_of(assert_same_bits, output, "torch.dropout_output", seed=5, inputs={"x": x.clone()})


@pytest.mark.parametrize(
    ("name", "call"),
    [
        (
            "multinomial",
            {"shape": (4,), "categories": 10, "inputs": {"weights": np.arange(1.0, 11)}},
        ),
        ("dirichlet", {"shape": (4, 3), "inputs": {"concentration": np.ones((4, 3))}}),
        ("binomial", {"shape": (512,), "inputs": {"count": 100, "prob": 0.3}}),
    ],
)
def test_a_reproducer_passes_with_the_right_bits_where_elements_depend_on_others(name, call):
    call = call | {"seed": 5, "torch": "2.11", "dtype": "float32"}
    right = samebits.generate(f"torch.{name}", **call)
    wrong = right.copy()
    wrong.flat[-2] += 1
    (source,) = reproducers_in(failure_of(assert_same_bits, wrong, f"torch.{name}", **call))
    failure_of(exec, source, {})
    mended = re.sub(r"(?m)^actual = .*", "", source)
    exec(mended, {"actual": right.ravel()[-2:-1]})


def test_a_stream_that_sits_on_a_pole_explains_nothing():
    other = samebits.generate("torch.compile.cauchy", seed=2, count=128, torch="2.11")
    message = failure_of(assert_same_bits, other, "torch.compile.cauchy", seed=1, torch="2.11")
    assert causes_in(message) == ["unknown"]
