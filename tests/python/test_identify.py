"""Tensors and print-outs whose streams are found from nothing, and values that have none."""

import shlex

import numpy as np
import pytest

import reporting
import samebits
from mistaken_port import Port

H100 = {"gpu": "h100-sxm", "torch": "2.11"}


def identified(path, *flags, status=0):
    command = ["identify", str(path), *flags, "--report", "-"]
    return reporting.valid(reporting.samebits(command, status).stdout)


def printed(values, **options):
    return np.array2string(values, precision=4, separator=", ", floatmode="fixed", **options)


@pytest.mark.parametrize(
    ("recipe", "parameters"),
    [
        ("torch.normal", {"seed": 42, "shape": (1, 4, 64, 64), "dtype": "float16"}),
        ("torch.normal", {"seed": 1234, "offset": 999_996, "count": 768, "std": 0.02}),
        ("torch.normal", {"seed": 9876, "count": 8, "mean": 3, "std": 0.5}),
        ("torch.normal", {"seed": 20_240_607, "count": 300, "dtype": "float64"}),
        ("torch.uniform", {"seed": 3, "count": 400_000, "low": -0.125, "high": 0.125}),
        ("torch.exponential", {"seed": 31_000_000, "count": 2000, "rate": 4}),
        ("torch.bernoulli", {"seed": 0, "offset": 4000, "count": 4096, "p": 0.9, "dtype": "bool"}),
        ("torch.randint", {"seed": 777, "count": 12, "high": 50257}),
        ("torch.randint", {"seed": 5_000_001, "count": 500, "low": 1, "high": 7}),
        ("torch.randperm", {"seed": 2024, "count": 50}),
        ("torch.compile.randn", {"seed": 5150, "count": 100}),
        ("triton.randn", {"seed": 7, "offset": 123_457, "count": 6}),
        ("triton.randint4x", {"seed": 1_000_003, "count": 4}),
        ("triton.rand", {"seed": 99, "count": 64, "triton": "1.1-dev"}),
        ("flaggems.cauchy", {"seed": 11, "count": 9000, "block": 256, "sigma": 2}),
        ("curand.normal", {"seed": 1, "offset": 300_001, "count": 16}),
    ],
)
def test_finds_a_stream_and_the_command_that_draws_it(tmp_path, recipe, parameters):
    values = samebits.generate(recipe, **parameters | (H100 if "torch." in recipe else {}))
    np.save(tmp_path / "x.npy", values)
    (case,) = identified(tmp_path / "x.npy", "--quick")["cases"]
    found = case["particulars"]
    assert (found["recipe"], found["seed"]) == (recipe, str(parameters["seed"]))
    assert found["offset"] == str(parameters.get("offset", 0))
    assert reporting.checked(tmp_path / "x.npy", *case["passes_with"].split())["status"] == "pass"
    reporting.samebits([*shlex.split(case["generated_by"])[1:], "-o", tmp_path / "again.npy"])
    assert np.load(tmp_path / "again.npy").tobytes() == values.tobytes()


def test_finds_any_32_bit_seed_of_a_port_with_its_own_maths():
    values = Port("torch.normal", seed=123_456_001, count=8).values()
    assert not samebits.identify(values, recipes="torch.normal", quick=True)
    steps = []
    found = samebits.identify(values, recipes="torch.normal", progress=lambda *s: steps.append(s))
    assert found.recipe.parameters["seed"] == 123_456_001
    shares = [share for share, _ in steps]
    assert shares == sorted(shares)
    assert 0 < shares[-1] < 1


def test_says_which_gpus_and_releases_fit():
    found = samebits.identify(samebits.generate("torch.normal", seed=1, count=300_000, **H100))
    assert "h100-sxm" in found.particulars["gpu"]
    assert "t4" not in found.particulars["gpu"].split(", ")
    assert "2.1" in found.particulars["torch"]


def test_finds_a_latent_that_was_scaled_and_widened():
    latent = samebits.generate("triton.randn", seed=4242, count=4096).astype(np.float16)
    found = samebits.identify((latent * np.float16(14.6)).astype(np.float32))
    assert found.recipe.name == "triton.randn"
    assert float(found.particulars["scale"]) == pytest.approx(14.6, rel=1e-3)


@pytest.mark.parametrize("shape", [(5,), (3, 3), (5000,), (768, 768), (2, 3, 40, 50)])
def test_reads_a_print_out_and_finds_its_shape(shape):
    values = samebits.generate("torch.normal", seed=1337, shape=shape, **H100)
    found = samebits.identify(f"tensor({printed(values)}, device='cuda:0')", **H100)
    assert found.recipe.shape == shape
    assert found.recipe.parameters["seed"] == 1337


@pytest.mark.parametrize("count", [1, 3, 1000])
def test_names_no_stream_for_noise(count):
    noise = np.random.default_rng(count)
    for values in (noise.standard_normal(count, np.float32), noise.random(count) < 0.5):
        assert not samebits.identify(values, recipes="torch.[nb]*", quick=True)


def test_names_no_stream_for_values_that_chance_would_give():
    values = samebits.generate("torch.normal", seed=0, count=2, **H100)
    found = samebits.identify(np.array2string(values, precision=2))
    assert not found
    assert any("too few or too coarse" in line for line in found.covered)


def test_one_wrong_value_is_no_finding_and_the_report_says_what_was_covered(tmp_path):
    values = samebits.generate("triton.rand", seed=1, count=5000)
    values[4321] = 0.5
    np.save(tmp_path / "x.npy", values)
    report = identified(tmp_path / "x.npy", "--quick", "--recipe", "triton.rand", status=1)
    assert report["cases"][0]["cause"] == "unknown"
    assert sum(note.startswith("searched") for note in report["summary"]["notes"]) == 4
    assert sum(note.startswith("not searched") for note in report["summary"]["notes"]) == 2


def test_what_is_known_is_not_searched_for():
    values = samebits.generate("triton.rand", seed=2**50 + 1, offset=70_000, count=4)
    assert samebits.identify(values, seed=2**50 + 1).particulars["offset"] == "70000"


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"recipes": "torch.nromal"}, "no recipe without inputs has such a name"),
        ({"sed": 1}, "takes all the parameters"),
        ({"std": "wide"}, "std"),
        ({"shape": (3, 3)}, "there are 8 values"),
    ],
)
def test_refuses_what_cannot_be(keywords, words):
    with pytest.raises(ValueError, match=words):
        samebits.identify(np.linspace(0.1, 0.9, 8), **keywords)


@pytest.mark.parametrize("dtype", [bool, np.float32])
def test_finds_a_sparse_mask_in_another_type(dtype):
    mask = samebits.generate("torch.dropout", seed=42, offset=40, count=4000, p=0.02, **H100)
    found = samebits.identify(mask.astype(dtype), recipes="torch.dropout", quick=True)
    assert found.command.endswith("--offset 40 --p 0.02 --seed 42 --shape 4000")


@pytest.mark.parametrize(
    "parameters", [{"count": 5000, "std": 0.02}, {"count": 6, "dtype": "complex64"}]
)
def test_reads_a_scaled_or_complex_print_out(parameters):
    values = samebits.generate("torch.normal", seed=42, **parameters)
    found = samebits.identify(printed(values), quick=True)
    assert np.array_equal(found.recipe.generate(), values)
    assert "same bits" not in found.summary


def test_one_wrong_value_in_a_large_tensor_is_no_pass():
    values = samebits.generate("triton.rand", seed=42, count=4_000_000)
    values[3_000_001] = 0.123
    found = samebits.identify(values, recipes="triton.rand", quick=True)
    assert not found
    assert "from seed 42 at offset 0 gives most of the values, but 1 of" in found.summary


def test_names_every_release_of_triton_that_fits():
    found = samebits.identify(samebits.generate("triton.randn", seed=3, count=500), quick=True)
    assert found.particulars["triton"] == "2.0 to 3.9"


def test_advises_keywords_and_not_flags(tmp_path):
    np.save(tmp_path / "a.npy", np.linspace(0.1, 0.9, 8))
    with pytest.raises(ValueError, match="but dtype= is int32"):
        samebits.identify(tmp_path / "a.npy", dtype="int32")
