"""Each program gives on a replayed GPU what it gave on a real one."""

import json
from pathlib import Path

import pytest
import torch

import run
import samebits
from samebits.torch import _traces

FOLDER = Path(__file__).with_name("programs")
FILES = [json.loads(path.read_text()) for path in FOLDER.glob("recorded_*.json")]
RECORDINGS = {name: each for each in FILES for name in each.keys() - {"source"}}
PROGRAMS = {
    name: each for path in sorted(FOLDER.glob("*.py")) for name, each in run.programs(path).items()
}
# They need transformers, timm or diffusers, or compile for seconds.
SLOW = ("graphs.", "workloads.", "models.gpt2")
# Other releases compile them to other graphs, which are refused.
ONLY_IN_2_11 = ("graphs.eager_fallbacks", "graphs.recomputed")

pytestmark = pytest.mark.filterwarnings("ignore")


def marked(name):
    is_other = name.startswith(ONLY_IN_2_11) and not torch.__version__.startswith("2.11.")
    marks = [pytest.mark.skipif(is_other, reason="needs PyTorch 2.11")]
    return pytest.param(name, marks=marks + [pytest.mark.slow] * name.startswith(SLOW))


def test_every_program_is_recorded():
    assert RECORDINGS.keys() == PROGRAMS.keys()


@pytest.mark.parametrize("name", [marked(name) for name in PROGRAMS])
def test_a_program_agrees(name):
    with samebits.torch.replay(RECORDINGS[name]["source"]["gpu"], torch="2.11"):
        assert run.differences(name, PROGRAMS[name], RECORDINGS[name]) == {}


@pytest.mark.parametrize(
    ("name", "gpu", "release"),
    [
        ("operators.factories", "a100", "2.11"),
        ("attention.default_bfloat16", "a100", "2.11"),
        ("operators.multinomial", "h100-sxm", "2.16"),
        ("operators.initialisers", "h100-sxm", "2.12"),
    ],
)
def test_another_gpu_or_release_does_not(name, gpu, release):
    with samebits.torch.replay(gpu, torch=release):
        assert run.differences(name, PROGRAMS[name], RECORDINGS[name])


def test_the_trace_is_the_gpus(tmp_path):
    names = "models.transformer", "attention.flash", "operators.initialisers", "compiled.dropout"
    with samebits.torch.replay("h200", torch="2.11"), samebits.torch.trace(tmp_path / "ours"):
        for name in names:
            run.results(PROGRAMS[name], 0)
    is_same, verdict = _traces.compare(tmp_path / "ours", FOLDER / "recorded_h200.jsonl")
    assert is_same, verdict
