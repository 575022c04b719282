"""Attention's masks in Python, in the diagnosis and in the suite."""

import shlex

import numpy as np
import pytest

import samebits
from ports import causes_in, failure_of
from samebits.testing import assert_same_bits
from samebits.torch import Generator, attention_backend, attention_scale
from suite_runs import run
from suite_runs import samebits as program

SIZE = (2, 3, 37, 75)
CALL = {"seed": 2**40 + 7, "offset": 400, "shape": SIZE, "dtype": "float16", "torch": "2.11"}
GPUS = {"math": "h200", "efficient": None, "flash": None, "cudnn": "h200"}


def mask_of(backend, **changes):
    return samebits.generate(f"torch.attention_{backend}", gpu=GPUS[backend], **CALL | changes)


def cause_of(mask, backend):
    name = f"torch.attention_{backend}"
    message = failure_of(assert_same_bits, mask, name, gpu=GPUS[backend], **CALL)
    return causes_in(message)[0], message


@pytest.mark.parametrize(
    ("gpu", "backend"), [("h200", "cudnn"), ("rtx4090", "flash"), ("t4", "efficient")]
)
def test_a_generator_draws_the_mask_of_the_backend_that_its_gpu_picks(gpu, backend):
    call = {"dtype": "float16", "head_size": 64, "causal": False}
    assert attention_backend(0.1, SIZE, gpu=gpu, torch="2.11", **call) == backend
    picking, told = (Generator(5, gpu=gpu, torch="2.11") for _ in range(2))
    mask = picking.attention_mask(0.1, SIZE, **call)
    part = told.attention_mask(0.1, SIZE, backend=backend, shard=np.s_[1, :, 5:20, 33:])
    assert mask.dtype == bool and np.array_equal(part, mask[1, :, 5:20, 33:])
    assert picking.get_offset() == told.get_offset() > 0


def test_a_refused_mask_leaves_the_generator_alone():
    generator = Generator(5, gpu="b200", torch="2.11")
    with pytest.raises(ValueError, match=r"known only on GPUs of capability 9\.0"):
        generator.attention_mask(0.1, SIZE, dtype="float16", head_size=64)
    assert generator.get_offset() == 0


def test_the_command_names_the_backend_and_its_scale():
    words = shlex.split("attention --shape 2,3,37,75 --head-size 64 --p 0.1 --dtype float16 --gpu")
    scale = attention_scale("efficient", 0.1, "float16")
    told = program(*words, "t4", "--torch", "2.11")
    assert told.out.split()[1::2] == ["efficient", "torch.attention_efficient", str(scale)]
    refused = program(*words, "h200")
    assert refused.status == 2 and "--torch" in refused.err


@pytest.mark.parametrize("claimed", GPUS)
@pytest.mark.parametrize("drawn", ["efficient", "flash", "cudnn"])
def test_the_diagnosis_names_the_backend_that_ran(drawn, claimed):
    name, gpu = f"torch.attention_{claimed}", GPUS[claimed]
    if drawn == claimed:
        assert_same_bits(mask_of(drawn), name, gpu=gpu, **CALL)
    else:
        message = failure_of(assert_same_bits, mask_of(drawn), name, gpu=gpu, **CALL)
        assert causes_in(message) == ["other-attention"], message
        assert f"the mask of torch.attention_{drawn}" in message


@pytest.mark.parametrize("backend", GPUS)
def test_the_diagnosis_finds_known_faults_and_invents_none(backend):
    assert cause_of(mask_of(backend, seed=7), backend)[0] == "seed-truncated"
    assert cause_of(mask_of(backend, offset=0), backend)[0] == "wrong-offset"
    assert cause_of(mask_of(backend, seed=8), backend)[0] == "unknown"
    one_off = mask_of(backend)
    one_off[1, 1, 20, 40] ^= 1
    assert cause_of(one_off, backend)[0] == "unknown"


def test_the_diagnosis_finds_flash_with_ten_rounds():
    head, row, column = np.indices((6, 37, 75), np.uint64)
    a, b, c, d = 400 + 32 * head + 4 * (row % 8) + column % 8 // 2, 0, row // 16, column // 32
    for n in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        low, high = (7 + n * 0x9E3779B9) % 2**32, (256 + n * 0xBB67AE85) % 2**32
        a, b, c, d = second >> 32 ^ b ^ low, second % 2**32, first >> 32 ^ d ^ high, first % 2**32
    word = np.choose((column % 32 // 8).astype(int), [a, b, c, d])
    byte = word >> (16 * (row % 16 // 8) + 8 * (column % 2)) & 255
    cause, message = cause_of((byte < 128).astype(np.uint8).reshape(SIZE), "flash")
    assert cause == "wrong-rounds" and "10 rounds, not 7" in message


def test_the_audits_find_the_faults_of_cudnn_and_flash_and_no_others():
    names = ["math", "efficient", "flash", "flash.p-0.1", "cudnn"]
    found = run("--backend cpu --level full", *(f"audit.torch.attention_{name}" for name in names))
    assert {name.split("_")[1]: verdict for name, verdict in found.verdicts.items()} == {
        "math": "pass",
        "efficient": "pass",
        "flash": "pass",
        "flash.p-0.1": "waived wrong-distribution",
        "cudnn": "waived repeats",
    }
