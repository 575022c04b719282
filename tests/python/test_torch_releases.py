"""PyTorch's releases: naming one, finding one, and those that are too new."""

import pickle

import numpy as np
import pytest

import samebits
from ports import causes_in, failure_of
from recordings import document, keywords, raw
from samebits.testing import assert_same_bits
from samebits.torch import Generator
from suite_runs import samebits as program

RECORDED = document("conformance/vectors/torch-releases.json")["cases"]


def waits(torch=None, **more):
    return samebits.generate("torch.exponential", seed=3, count=500, torch=torch, **more)


def test_a_release_is_needed_only_for_what_differs():
    with pytest.raises(ValueError, match=r"changed in 2\.16: name the release with torch="):
        waits()
    assert raw(waits("2.1")) == raw(waits("2.15.0+cu132")) != raw(waits("2.16"))
    assert raw(waits(dtype="float64")) == raw(waits("2.16", dtype="float64"))


def test_a_next_offset_alone_may_need_one():
    call = {"seed": 3, "count": 30_000, "dtype": "float64", "gpu": "orin-4sm"}
    anywhere = samebits.Recipe("torch.uniform", **call)
    old, new = (samebits.Recipe("torch.uniform", torch=each, **call) for each in ("2.4", "2.5"))
    assert raw(anywhere[...]) == raw(old[...]) == raw(new[...])
    assert old.next_offset < new.next_offset
    with pytest.raises(ValueError, match=r"changed in 2\.5"):
        _ = anywhere.next_offset
    generator = Generator(3, gpu="orin-4sm")
    with pytest.raises(ValueError, match=r"changed in 2\.5"):
        generator.rand(30_000, dtype="float64")
    assert generator.get_offset() == 0


@pytest.mark.parametrize("version", ["2.0.1", "2.17", "3.0", "latest"])
def test_an_unknown_release_is_refused(version):
    with pytest.raises(ValueError, match=r"from 2\.1 to 2\.16"):
        samebits.generate("torch.uniform", seed=3, count=1, torch=version)


def test_a_newer_triton_is_refused():
    with pytest.raises(ValueError, match=r"from 1\.1 to 3\.9"):
        samebits.generate("triton.rand", seed=3, count=1, triton="3.10")


def test_a_call_that_a_release_lacks_is_refused_in_it():
    assert samebits.generate("torch.func.uniform", seed=3, count=2).shape == (2,)
    with pytest.raises(ValueError, match=r"needs PyTorch 2\.12"):
        samebits.generate("torch.func.uniform", seed=3, count=2, torch="2.11")


@pytest.mark.parametrize(("torch", "fits"), [("2.4", "2.1 to 2.15"), ("2.16", "2.16")])
def test_check_names_the_releases_that_fit(tmp_path, torch, fits):
    np.save(tmp_path / "a.npy", waits(torch))
    verdict = program("check", "a.npy", "torch.exponential", "--seed", "3", cwd=tmp_path).out
    assert verdict.startswith("PASS")
    assert f"PyTorch {fits}" in verdict


@pytest.mark.parametrize("high", [1000, np.inf])
def test_a_release_that_refuses_the_call_does_not_end_the_search(high):
    call = {"seed": 1, "low": 3, "high": high}
    values = samebits.generate("torch.trunc_normal", count=100, torch="2.11", **call)
    assert_same_bits(values, "torch.trunc_normal", **call)
    with pytest.raises(ValueError, match=r"from PyTorch 2\.12 on"):
        samebits.generate("torch.trunc_normal", count=100, torch="2.12", **call)


def test_a_failure_names_the_release_that_fits():
    call = (assert_same_bits, waits("2.16"), "torch.exponential")
    message = failure_of(*call, seed=3, torch="2.11")
    assert causes_in(message) == ["other-release"]
    assert "PyTorch 2.16" in message
    assert causes_in(failure_of(*call, seed=987654321)) == ["unknown"]


def test_pytorchs_tensor_is_held_to_the_installed_release(torch):
    other = "2.11" if torch.__version__ >= "2.16" else "2.16"
    assert_same_bits(torch.from_numpy(waits(torch.__version__)), "torch.exponential", seed=3)
    stranger = torch.from_numpy(waits(other))
    message = failure_of(assert_same_bits, stranger, "torch.exponential", seed=3)
    assert causes_in(message) == ["other-release"]
    assert_same_bits(stranger, "torch.exponential", seed=3, torch=other)


def test_a_pickle_keeps_its_release_or_its_lack_of_one():
    for torch in (None, "2.16"):
        assert pickle.loads(pickle.dumps(Generator(3, torch=torch))).torch == torch
    recipe = samebits.Recipe("torch.exponential", seed=3, count=500, torch="2.16")
    assert raw(pickle.loads(pickle.dumps(recipe))[...]) == raw(waits("2.16"))


def test_every_release_but_the_installed_one_has_recordings():
    releases = {keywords(case)["torch"] for case in RECORDED}
    assert releases == {f"2.{minor}" for minor in range(1, 17)} - {"2.11"}
