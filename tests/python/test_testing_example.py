"""The worked example of docs/python.md."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from samebits.testing import assert_same_bits, assert_sound

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/python"
expected_mask = runpy.run_path(str(EXAMPLE / "dropout_mask.py"))["expected_mask"]


def test_the_mask_follows_uniforms_recorded_on_a_gpu():
    streams = (ROOT / "conformance/vectors/streams.json").read_text()
    line = next(x for x in streams.splitlines() if '"triton.rand", "params": {"seed": "42"' in x)
    words = [int(word, 16) for word in json.loads(line.rstrip(","))["first"].split()]
    uniforms = np.array(words, np.uint32).view(np.float32).reshape(3, 4)
    assert_same_bits(expected_mask((3, 4), 0.5, 42), uniforms > 0.5)


def test_the_mask_is_sound():
    def sampler(shape, seed):
        return expected_mask(shape, 0.1, seed)

    assert_sound(sampler, "bernoulli", p=0.9, dtype="bool", sample_size=2**14)


def run_example(torch, folder, *flags):
    interpret = {} if torch.cuda.is_available() else {"TRITON_INTERPRET": "1"}
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *flags, folder],
        env=os.environ | interpret,
        capture_output=True,
        text=True,
    )


def test_the_kernel_passes(torch, triton):
    run = run_example(torch, EXAMPLE)
    assert run.returncode == 0, run.stdout
    assert ("5 passed" if torch.cuda.is_available() else "4 passed") in run.stdout


@pytest.mark.parametrize(
    ("mistake", "shown"),
    [
        ("tl.rand(seed, offsets + 4)", "wrong-offset: "),
        ("tl.rand(seed, offsets % BLOCK)", "differ"),
    ],
)
def test_a_mistake_in_the_kernel_fails(torch, triton, tmp_path, mistake, shown):
    kernel = shutil.copytree(EXAMPLE, tmp_path / "example") / "fused_dropout.py"
    kernel.write_text(kernel.read_text().replace("tl.rand(seed, offsets)", mistake))
    run = run_example(torch, kernel.parent, "-x")
    assert run.returncode == 1
    assert shown in run.stdout
