import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import samebits
from recordings import ROOT, inputs_of, keywords, raw, sha256, span, streams
from samebits.testing import assert_same_bits

LATENT = np.load(ROOT / "tests/data/torch_randn_latent.npy").reshape(1, 4, 64, 64)
RECIPE = samebits.Recipe("torch.normal", seed=1234, shape=LATENT.shape, gpu="h200")


def test_every_recording_is_reproduced_by_name():
    cases = streams()
    for case in cases:
        recipe = samebits.Recipe(case["recipe"], **keywords(case))
        assert sha256(recipe.slice(*span(case), inputs=inputs_of(case))) == case["sha256"], recipe
        assert recipe.dtype == case["type"]
        assert str(recipe.next_offset) == case.get("next_offset", "None")
        assert pickle.loads(pickle.dumps(recipe)) == recipe
    systems = {case["recipe"].partition(".")[0] for case in cases}
    assert systems == {"curand", "flaggems", "torch", "triton"}


@pytest.mark.parametrize(
    "part",
    [
        np.s_[...],
        np.s_[0],
        np.s_[0, -1, 5:9],
        np.s_[..., 60:99],
        np.s_[:, 1:3, ..., np.int64(7)],
        np.s_[0, 1, 2, 3],
        np.s_[0, 3:1],
        np.s_[0, 9:],
    ],
    ids=str,
)
def test_a_part_is_that_of_the_recorded_tensor(part):
    values = RECIPE[part]
    assert (values.shape, raw(values)) == (LATENT[part].shape, raw(LATENT[part]))


@pytest.mark.parametrize(
    "part", [1, -2, np.s_[::2], (0, 0, 0, 0, 0), None, [0], True, (..., ...), 0.0], ids=str
)
def test_other_indices_are_refused(part):
    with pytest.raises(IndexError):
        RECIPE[part]


def test_a_part_of_a_huge_tensor_costs_its_own_size():
    huge = samebits.Recipe("triton.rand", seed=3, shape=(2**28, 2**28), offset_bits=64)
    assert raw(huge[-1, -4:]) == raw(samebits.triton.rand(3, range(2**56 - 4, 2**56)))


def test_out_may_have_any_strides_and_gives_the_shape():
    memory = np.zeros((64, 130, 4, 1), np.float32)
    out = memory[::-1, 1:129:2].T
    assert samebits.generate("torch.normal", seed=1234, gpu="h200", out=out) is out
    assert raw(out) == raw(LATENT)
    assert np.count_nonzero(memory) == LATENT.size


@pytest.mark.parametrize("flat", [False, True])
def test_the_chunks_of_a_large_array_join_up(flat):
    recipe = samebits.Recipe(
        "torch.randint", seed=1, shape=(5, 2**23), high=256, dtype="uint8", gpu="t4"
    )
    out = np.empty(recipe.count if flat else recipe.shape, np.uint8)[::-1]
    rows = recipe.generate(out=out).reshape(recipe.shape)
    assert all(np.array_equal(rows[row], recipe[row]) for row in range(5))


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros(LATENT.shape), ValueError, "float64 but torch.normal gives float32"),
        (np.zeros(5, np.float32), ValueError, "shape"),
        (np.zeros(LATENT.shape, ">f4"), ValueError, "byte order"),
        (np.zeros(LATENT.shape, bool), ValueError, "bool but torch.normal gives float32"),
        (np.broadcast_to(np.float32(0), LATENT.shape), ValueError, "read-only"),
        (bytes(16), TypeError, "writable array"),
    ],
    ids=range(6),
)
def test_an_out_that_does_not_fit_is_left_alone(out, error, message):
    with pytest.raises(error, match=message):
        RECIPE.generate(out=out)
    assert not any(bytes(out))


def test_out_must_be_the_size_of_the_part():
    with pytest.raises(ValueError, match=r"shard has shape \(64, 64\)"):
        RECIPE.generate(shard=(0, 1), out=np.empty((63, 64), np.float32))
    with pytest.raises(ValueError, match="the slice has 5"):
        RECIPE.slice(2, 7, out=np.empty(4, np.float32))


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"seed": 2**64}, ValueError, "seed must be an integer that fits 64 bits"),
        ({"seed": 1.5}, TypeError, "seed must be an integer"),
        ({"count": 1024 / 2}, TypeError, "count must be an integer, not the float 512"),
        ({"seed": [1]}, TypeError, "seed must be an integer, not a sequence"),
        ({"count": None, "shape": 1e3}, TypeError, "shape must be integers, not the float"),
        ({"seed": None}, ValueError, "seed is required"),
        ({"seed": {}}, TypeError, "seed must be a number"),
        ({"triton": 3.10}, TypeError, "triton must be a string"),
        ({"stdev": 1}, ValueError, "no parameter 'stdev'"),
        ({"dtype": "float"}, ValueError, "unknown dtype"),
        ({"shape": (2, 2.0)}, TypeError, "shape must be"),
        ({"threads": -1}, ValueError, "threads must be from 0"),
        ({"count": 2**58, "gpu": "t4", "dtype": "float16"}, (ValueError, MemoryError), None),
    ],
    ids=str,
)
def test_bad_parameters_are_named(given, error, message):
    with pytest.raises(error, match=message):
        samebits.generate("torch.normal", **{"seed": 1, "count": 4, **given})


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("triton.rand", {"offset_bits": 48}, "offset_bits must be 32 or 64, not '48'"),
        ("triton.rand", {"n_rounds": 7}, "no parameter 'n_rounds'; it takes .*offset_bits"),
        ("triton.rand", {"offset": 2**32}, "unless offset_bits is 64"),
        ("torch.normal", {"sm_count": 8}, "sm_count and threads_per_sm go together"),
        ("torch.normal", {"count": 2**20}, "gpu=, or give .*sm_count, threads_per_sm"),
        ("torch.normal", {"gpu": "--sm-count"}, "gpu '--sm-count'; give sm_count .* h100-sxm"),
    ],
)
def test_an_error_spells_a_parameter_as_a_keyword(name, given, message):
    with pytest.raises(ValueError, match=message):
        samebits.Recipe(name, **{"seed": 1, "count": 4, **given})


@pytest.mark.parametrize(
    ("name", "one", "same", "other"),
    [
        ("torch.normal", {}, {"dtype": np.float32}, {"dtype": "float64"}),
        ("torch.dropout", {}, {"dtype": "float32"}, {"dtype": "float16", "torch": "2.11"}),
        ("torch.normal", {}, {"count": None, "shape": (8,)}, {"shape": (1, 8)}),
        ("torch.normal", {"seed": -1}, {"seed": "0xffffffffffffffff"}, {"seed": 2**32 - 1}),
        ("torch.normal", {"mean": 0}, {"mean": "0.0"}, {"mean": -0.0}),
        ("torch.normal", {"gpu": "NVIDIA A100"}, {"gpu": (108, 2048)}, {"gpu": "t4"}),
        ("triton.rand", {"triton": "3.6"}, {"triton": "3.6.0+git1a2b3c"}, {"triton": "3.3"}),
    ],
    ids=str,
)
def test_recipes_are_equal_however_they_are_written(name, one, same, other):
    one, same, other = (
        samebits.Recipe(name, **{"seed": 1, "count": 8, **each}) for each in (one, same, other)
    )
    assert one == same != other
    assert hash(one) == hash(same)
    assert raw(one.generate()) == raw(same.generate())


def test_numpy_scalars_and_dtypes_are_parameters():
    given = {"seed": np.uint64(1234), "shape": np.array(LATENT.shape), "std": np.float32(1)}
    assert raw(samebits.generate("torch.normal", dtype=np.float32, gpu="h200", **given)) == raw(
        LATENT
    )


def test_a_recipe_describes_itself():
    assert eval(repr(RECIPE)) == RECIPE != samebits.Recipe("torch.normal", seed=1, count=1)
    assert RECIPE.distribution == ("normal", {"mean": 0, "std": 1})
    assert raw(np.asarray(RECIPE)) == raw(LATENT)


def test_the_lists_use_pythons_keywords():
    assert samebits.recipes()["triton.rand"].parameters["offset_bits"].default == "32"
    assert samebits.recipes()["torch.randint"].dtypes[0] == "int64"
    assert samebits.gpus()["h100-sxm"] == samebits.Gpu(sm_count=132, threads_per_sm=2048)


def test_conj_flips_one_bit_of_the_recorded_input():
    given = np.load(ROOT / "tests/data/conj_input.npy").ravel()
    expected = given.view(np.uint64) ^ np.uint64(2**63)
    assert raw(samebits.conj(given[::-1])) == raw(expected[::-1])
    samebits.conj(given[:-1], out=given[1:])
    assert raw(given[1:]) == raw(expected[:-1])


def test_conj_leaves_booleans_as_they_are():
    given = np.array([True, False])
    for result in (samebits.conj(given), samebits.conj(given, out=np.empty(2, bool))):
        assert (result.dtype, result.tolist()) == (bool, [True, False])


def test_importing_takes_neither_pytorch_nor_triton(tmp_path):
    for name in ("torch", "triton"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import samebits as s;"
    code += "s.triton.rand(1, 2); s.torch.Generator(1).randn(2, dtype='bfloat16')"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "gpu",
    [
        samebits.Gpu(108, 2048),
        SimpleNamespace(multi_processor_count=108, max_threads_per_multi_processor=2048),
    ],
)
def test_a_gpu_may_be_an_object_wherever_it_may_be_a_name(gpu):
    named = samebits.generate("torch.uniform", seed=1, count=2**18, gpu="a100")
    assert raw(samebits.generate("torch.uniform", seed=1, count=2**18, gpu=gpu)) == raw(named)
    assert raw(samebits.generate("torch.uniform", seed=1, gpu=gpu, out=0 * named)) == raw(named)
    assert raw(eval(repr(samebits.torch.Generator(1, gpu=gpu))).rand(2**18)) == raw(named)
    for own in (None, "a100"):
        drawn = samebits.torch.Generator(1, gpu=own).next("torch.uniform", count=2**18, gpu=gpu)
        assert raw(drawn.generate()) == raw(named)
    assert_same_bits(named, "torch.uniform", seed=1, gpu=gpu)
    with pytest.raises(ValueError, match="either gpu"):
        samebits.Recipe("torch.uniform", seed=1, count=1, gpu=gpu, sm_count=132)
