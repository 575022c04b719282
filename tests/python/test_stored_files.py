"""What a user of release 1.0 has kept still opens whole.

Never write tests/data/stored again: it stands for those files. test_report_json.py has the report.
"""

import json
import pickle
import shutil
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest

import samebits as package
from record import vectors
from reporting import ROOT, load, report, samebits, statuses, valid

STORED = ROOT / "tests/data/stored"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_plugin_and_its_waivers():
    compiler = shutil.which("cc") or pytest.skip("needs a C compiler")
    subprocess.run([compiler, "-shared", "-fPIC", "plugin.c", "-o", "plugin.so"], check=True)
    run = "run --backend ./plugin.so --filter '*.umulhi.*int32.edges' --filter 'conj.flat.3x4.*'"
    result = report(f"{run} --waiver-file waivers.toml")
    assert statuses(result) == {
        "bitwise.umulhi.int32.edges": "waived",
        "bitwise.umulhi.uint32.edges": "waived",
        "conj.flat.3x4.complex64": "skipped",
        "conj.flat.3x4.complex128": "pass",
    }
    assert "it has only doubles" in json.dumps(result["cases"])
    (backend,) = result["environment"]["backends"]
    assert (backend["device"], backend["versions"]) == ("Abacus 2", {"firmware": "7.1"})
    written = tomllib.loads(Path("waivers.toml").read_text())["waiver"]
    written[1]["cases"] = [written[1]["cases"]]
    assert result["waiver_file"]["waivers"] == written


def test_a_shard():
    """Shards are merged by the release that made them, but any later one shows them."""
    shard = load("shard.json")
    assert "state" in shard["cases"][0]["part"]
    assert valid(samebits("report convert shard.json -o -").stdout) == shard


def test_an_exported_folder_with_its_answers():
    requests = json.loads(Path("exported/manifest.json").read_text())["requests"]
    cases = [case for request in requests for case in request["cases"]]
    filters = " ".join(f"--filter {case}" for case in cases)
    assert statuses(report(f"run --backend ./exported {filters}")) == dict.fromkeys(cases, "pass")

    # A program that answers requests finds all that it found then.
    samebits(f"export again {filters}")
    again = json.loads(Path("again/manifest.json").read_text())["requests"]
    for then, now in zip(requests, again, strict=True):
        assert {key: now[key] for key in then} == then


def test_recorded_vectors():
    file = vectors.read(Path("vectors.json"))
    sections = [question.section for question, _ in file.cases]
    assert sections == ["refused", "cases", "cases", "sweeps"]
    assert vectors.text_of(file.document, file.document["source"], file.document) == (
        file.path.read_text()
    )


def test_a_pickled_recipe_that_named_no_gpu():
    """As release 1.0 wrote Recipe("torch.normal", seed=1234, count=16384), with protocol 0."""
    recipe = pickle.loads(Path("no-gpu.pickle").read_bytes())
    latent = np.load(ROOT / "tests/data/torch_randn_latent.npy")
    assert (recipe.generate().tobytes(), recipe.next_offset) == (latent.tobytes(), 4)


def test_pickles():
    recipe, generator = pickle.loads(Path("objects.pickle").read_bytes())
    latent = np.load(ROOT / "tests/data/torch_randn_latent.npy").ravel()
    assert recipe == package.Recipe("torch.normal", seed=1234, count=latent.size, gpu="a100")
    assert (generator.gpu, generator.get_offset()) == ((108, 2048), 8)
    assert generator.torch == "2.11"
    assert generator.set_offset(0).randn(latent.size).tobytes() == latent.tobytes()
