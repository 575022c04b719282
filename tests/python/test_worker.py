"""The way from `samebits run` to a backend in Python and back, with NumPy as that backend."""

import itertools
import os
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import suite_runs
from samebits._backends.base import corners, dot, merged_axes

FOLDERS = [str(Path(__file__).parent / "stand_in"), os.environ.get("PYTHONPATH", "")]
SURROUNDINGS = {"PYTHONPATH": os.pathsep.join(filter(None, FOLDERS))}
SIGNED, UNSIGNED = "bitwise.umulhi.int32.edges", "bitwise.umulhi.uint32.edges"


def run(flags, *filters, flaw="", **surroundings):
    return suite_runs.run(flags, *filters, STAND_IN=flaw, **SURROUNDINGS | surroundings)


def assert_refused(result, words):
    complaints = [line for line in result.err.splitlines() if line != "a new worker"]
    assert (result.status, result.out, len(complaints)) == (2, "", 1), result.err
    assert words in complaints[0]


def test_a_right_backend_passes_with_strides_slices_and_shards():
    filters = ("bitwise.triton.randint.s*", "bitwise.triton.randint.n*", "conj.strided.*64")
    result = run("--backend triton", "bitwise.umulhi.*32.*", *filters)
    assert result.status == 0
    for name in ("n0", "slice.strided", "slice.across-2p32", "shard.transposed", "seed-negative"):
        assert result.verdicts[f"bitwise.triton.randint.{name}"] == "pass"
    for name in ("reversed", "output", "misaligned", "rank6", "edges"):
        assert result.verdicts[f"conj.strided.{name}.complex64"] == "pass"
    assert result.report["environment"]["backends"] == [
        {"name": "triton", "device": "NumPy", "versions": {"triton": "3.6.0+git1a2b3c"}}
    ]


def test_a_failure_has_its_cause_and_a_command_that_repeats_it():
    result = run("--backend triton --device npu:1 --triton 3.5", SIGNED, flaw="signed-umulhi")
    assert (result.status, result.verdicts) == (1, {SIGNED: "fail signed-umulhi"})
    command = result.cases[SIGNED]["command"]
    assert "--device npu:1 --triton 3.5" in command
    again = suite_runs.samebits(*shlex.split(command)[1:], STAND_IN="signed-umulhi", **SURROUNDINGS)
    assert again.status == 1
    assert "signed-umulhi" in again.out


def test_guard_bands_come_back():
    result = run("--backend triton", "bitwise.triton.randint.n5", flaw="stray-write")
    assert list(result.verdicts.values()) == ["fail out-of-bounds"]


@pytest.mark.parametrize(("device", "status"), [("cuda", "fail"), ("xpu", "pass")])
def test_exact_bits_are_required_of_nvidia_alone(device, status):
    name = "bitwise.math.neg.float32.random"  # Its NaNs keep their signs.
    result = run(f"--backend triton --device {device}", name, STAND_IN_VERSION="3.8.0")
    assert result.cases[name]["status"] == status


def test_cases_of_other_releases_are_skipped_unless_the_stream_is_the_same():
    result = run("--backend triton", "bitwise.triton.randint.triton-[12].[12]")
    assert result.verdicts["bitwise.triton.randint.triton-2.2"] == "pass"
    old = result.cases["bitwise.triton.randint.triton-1.1"]
    assert old["status"] == "skipped"
    assert "Triton 3.6.0+git1a2b3c" in old["reason"]


@pytest.mark.parametrize(
    ("backend", "version", "newest", "case"),
    [
        ("triton", "3.10.0", "Triton 3.9", "bitwise.triton.randint.n5"),
        ("torch", "2.17.0", "PyTorch 2.16", "bitwise.torch.randint.n5"),
    ],
)
def test_a_newer_release_is_held_to_the_newest_and_says_so(backend, version, newest, case):
    words = ["run", "--backend", backend, "--filter", case]
    result = suite_runs.samebits(*words, **SURROUNDINGS, STAND_IN_VERSION=version)
    assert result.status == 0
    assert f"was held to {newest}" in result.out


def test_a_version_that_names_no_release_needs_the_flag():
    assert_refused(run("--backend triton", SIGNED, STAND_IN_VERSION="fork"), "with --triton")
    assert run("--backend triton --triton 3.2", SIGNED, STAND_IN_VERSION="fork").status == 0


@pytest.mark.parametrize(("release", "status"), [("3.7.1", "waived"), ("3.8.0", "fail")])
def test_negation_by_subtraction_is_waived_only_where_triton_has_it(release, status):
    name = "conj.flat.edges.complex64"
    result = run("--backend triton", name, flaw="subtracts", STAND_IN_VERSION=release)
    assert result.verdicts == {name: f"{status} signed-zero"}


@pytest.mark.parametrize(("device", "status"), [("cuda", "waived"), ("xpu", "fail")])
def test_pytorchs_nan_bits_are_waived_on_an_nvidia_gpu_of_any_name(device, status):
    name = "conj.flat.edges.complex64"
    result = run(f"--backend torch --device {device} --require exact", name, flaw="adder")
    assert result.verdicts == {name: f"{status} nan-bits"}


def test_a_sweep_names_that_cause_though_most_chunks_are_right():
    name = "sweep.math.neg.float32.sample"
    result = run("--backend triton --device cuda --level full", name)
    assert result.verdicts == {name: "waived signed-zero"}


def test_an_fma_whose_factors_changed_places_is_told_from_a_wrong_one():
    name = "bitwise.math.fma.float64.edges"
    assert run("--backend triton --device cuda", name).verdicts == {name: "waived nan-bits"}


def test_cases_take_the_size_of_the_backends_gpu():
    result = run(
        "--backend torch", "bitwise.torch.randint.n409?", "*.torch.randint.past-thread-limit"
    )
    assert list(result.verdicts.values()) == ["pass"] * 4
    past = result.cases["bitwise.torch.randint.past-thread-limit"]
    assert past["compared"] == 4 * 3 * 256 + 1


@pytest.mark.parametrize(
    ("flaw", "verdict", "reason", "workers"),
    [
        ("refuses", "fail does-not-compile", "no lowering for mulhi", 1),
        (
            "compiler-crash",
            "fail does-not-compile",
            "compiled, the worker crashed with signal 9",
            2,
        ),
        ("crash", "error", "the worker crashed with signal 9", 2),
        ("sticky-error", "error", "ValueError: illegal address", 2),
        ("passing-error", "error", "ValueError: illegal address", 1),
    ],
)
def test_a_mishap_costs_one_case(flaw, verdict, reason, workers):
    result = run("--backend triton", SIGNED, UNSIGNED, flaw=flaw)
    assert result.verdicts == {SIGNED: verdict, UNSIGNED: "pass"}
    assert reason in result.cases[SIGNED]["reason"]
    assert "manual" not in result.cases[SIGNED]["reason"]
    assert result.err.count("a new worker") == workers


def test_the_timeout_does_not_hold_for_a_compiler():
    result = run("--backend triton --timeout 2", SIGNED, flaw="slow-compiler")
    assert result.verdicts == {SIGNED: "pass"}


def test_what_is_missing_gets_one_line(tmp_path):
    assert_refused(run("--backend torch", flaw="no-packages"), "has no package 'torch'")
    assert_refused(run("--backend triton --device absent"), "finds no device 'absent'")
    assert_refused(run("--backend cpu --device cuda"), "--device is for --backend triton")
    assert_refused(run("--backend triton", SAMEBITS_PYTHON="/no/python"), "cannot start /no/python")
    bare = tmp_path / "bare-python"
    bare.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -S "$@"\n')
    bare.chmod(0o755)
    assert_refused(run("--backend triton", SAMEBITS_PYTHON=str(bare)), "cannot import samebits")


def test_the_working_folder_hides_no_package(tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit(7)")
    assert run("--backend triton", SIGNED, cwd=tmp_path).status == 0


def test_the_list_says_what_each_backend_would_be():
    listed = suite_runs.samebits("list", "backends", **SURROUNDINGS).out
    assert "available: 3.6.0+git1a2b3c on NumPy" in listed
    assert "available: 2.11.0+cu130 on NumPy" in listed
    listed = suite_runs.samebits("list", "backends", SAMEBITS_PYTHON="/no/python").out
    assert listed.count("unavailable: cannot load") == 3


def test_merged_axes_visit_the_same_places_in_the_same_order():
    shapes = [(), (1,), (2, 1), (2, 3), (3, 1, 2), (2, 2, 3)]
    for shape in shapes:
        for strides in itertools.product((0, 1, -2, 3, 6), repeat=len(shape)):
            visited = [at for (at,) in corners(merged_axes(shape, [strides]), (7,))]
            assert visited == [7 + dot(index, strides) for index in np.ndindex(shape)]
    assert merged_axes((2, 3, 4), [(12, 4, 1), (-12, -4, -1)]) == [(24, (1, -1))]
