import hashlib
import json
import os
import resource
import struct
import subprocess
import sys

import pytest

from record import vectors
from record.command import main
from record.system import SYSTEMS, Answer
from record.verdict import judge

COUNTING = {"curand": "record_stand_ins.Counting", "torch": "record_stand_ins.Absent"}


def question(count, recipe="curand.bits", seed="5"):
    return {"recipe": recipe, "params": {"seed": seed, "count": count}}


# The answer of record_stand_ins.Counting.
ANSWERED = question(2) | {
    "type": "uint32",
    "first": "00000005 00000006",
    "last": "00000005 00000006",
    "sha256": hashlib.sha256(b"\5\0\0\0\6\0\0\0").hexdigest(),
}


@pytest.fixture
def record(tmp_path, monkeypatch, capsys):
    """Records a file of cases, and gives the exit status and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def run(cases, *flags, systems=COUNTING, encoding="utf-8"):
        document = {"format_version": 1, "source": {"gpu": "Old"}, "cases": cases}
        text = cases if isinstance(cases, str) else json.dumps(document)
        (tmp_path / "cases.json").write_text(text, encoding=encoding)
        status = main(["cases.json", "-o", "new", *flags], systems)
        return status, "".join(capsys.readouterr())

    return run


def written(tmp_path):
    return json.loads((tmp_path / "new" / "cases.json").read_text())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_equal_recording_agrees_and_names_its_own_source(record, tmp_path, encoding):
    status, text = record([ANSWERED], encoding=encoding)
    assert status == 0
    assert "agrees  cases.json  curand.bits seed=5 count=2\n" in text
    assert written(tmp_path) == {
        "format_version": 1,
        "source": {"gpu": "Abacus", "curand": "1.0"},
        "cases": [ANSWERED],
    }


def test_another_recording_differs_and_says_where(record, tmp_path):
    status, text = record([ANSWERED], systems={"curand": "record_stand_ins.CountingInTwos"})
    assert status == 1
    assert "count=2: first in 1 of 2 places, at 1 with 00000007 for 00000006; last" in text
    assert written(tmp_path)["cases"][0]["first"] == "00000005 00000007"


def test_a_recorded_answer_is_never_copied(record, tmp_path):
    status, text = record([ANSWERED | {"next_offset": "4"}])
    assert status == 1
    assert "next_offset is missing" in text
    assert written(tmp_path)["cases"] == [ANSWERED]


def test_a_question_gets_its_answer(record, tmp_path):
    status, text = record([question(2)])
    assert status == 0
    assert "1 cases: new 1" in text
    assert written(tmp_path)["cases"] == [ANSWERED]


def test_what_is_skipped_is_explained_and_left_out(record, tmp_path):
    status, text = record([question(2, "torch.normal"), question(1001), ANSWERED], "--jobs", "2")
    assert status == 0
    assert "torch: skipped 1\n  skipped 1: the Python package no_such_package is not" in text
    assert "curand: agrees 1, skipped 1\n  skipped 1: the GPU is too small" in text
    assert written(tmp_path)["cases"] == [ANSWERED]


@pytest.mark.parametrize(
    "cases, flags, absent",
    [
        ([], [], "any system"),
        ([ANSWERED], ["--system", "curand", "--system", "torch"], "torch"),
    ],
)
def test_recording_nothing_is_no_success(record, cases, flags, absent):
    status, text = record([question(2, "torch.normal"), *cases], *flags)
    assert status == 2
    assert text.endswith(f"record: nothing was recorded from {absent}\n")


def test_an_error_or_a_crash_loses_no_other_case(record, tmp_path):
    cases = [question(2, "torch.normal"), question(1, seed="-1"), ANSWERED]
    status, text = record(cases, systems=COUNTING | {"torch": "record_stand_ins.Crashing"})
    assert status == 1
    assert "count=2: the system's process died" in text
    assert "failed  cases.json  curand.bits seed=-1 count=1: error: " in text
    assert written(tmp_path)["cases"] == [ANSWERED]


def test_no_file_is_replaced(record, tmp_path):
    status, text = record([question(2)], "-o", ".")
    assert status == 2
    assert text == "record: cases.json exists and is never replaced; give another --output\n"
    assert json.loads((tmp_path / "cases.json").read_text())["cases"] == [question(2)]


def test_a_full_disk_leaves_no_part_of_a_file(record, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))  # The question fits.
    try:
        status, text = record([question(2)])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2
    assert text.endswith("record: cannot write new/cases.json: File too large\n")
    assert not list((tmp_path / "new").iterdir())


def test_a_closed_pipe_costs_no_recording(record, tmp_path, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", os.fdopen(writer, "w", buffering=1))
        status, text = record([ANSWERED])
    assert (status, text.endswith("Broken pipe\n")) == (2, True)
    assert written(tmp_path)["cases"] == [ANSWERED]


def test_an_unwritable_folder_is_found_before_any_question(record):
    status, text = record([ANSWERED], "-o", "/proc")
    assert (status, text.startswith("record: cannot write in /proc: ")) == (2, True)


@pytest.mark.parametrize(
    "cases, flags, cause",
    [
        ("{", [], "cases.json is not JSON"),
        ('{"format_version": 2}', [], 'does not have "format_version": 1'),
        ('{"format_version": 1, "cases": 3}', [], "cases is not a list of entries"),
        ([], [], "cases.json has no cases"),
        ([ANSWERED, {"recipe": "x"}], [], "entry 2 of cases: it needs recipe and params"),
        ([{"primitive": "umulhi", "dtype": "int32", "operands": "x"}], [], "no operands named 'x'"),
        ([question("n/a")], [], 'count must be a whole number, not "n/a"'),
        ([question(2, seed=1.5)], [], "seed must be a decimal integer, not 1.5"),
        ([{"recipe": "curand.bits", "params": {"count": 1}}], [], "params needs a seed"),
        ([question(2, "samebits.cauchy")], [], "no real system draws samebits.cauchy"),
        ([ANSWERED], ["--system", "torch"], "the files have no case for torch"),
        ([ANSWERED], ["--kernels", "nowhere"], "nowhere holds no kernels"),
    ],
)
def test_bad_input_gets_one_line(record, tmp_path, cases, flags, cause):
    status, text = record(cases, *flags)
    assert status == 2
    assert cause in text
    assert text.count("\n") == 1
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "count, sm_count, status",
    [(2048, 2, "differs"), (2049, 2, "new"), (10**6, 4, "differs")],
)
def test_only_a_tensor_that_outgrows_a_gpu_may_differ_between_gpus(count, sm_count, status):
    params = {"seed": "1", "count": count, "sm-count": 4, "threads-per-sm": 1024}
    recorded = {"recipe": "torch.normal", "params": params, "type": "float32", "sha256": "00"}
    fields = {"params": params | {"sm-count": sm_count}, "type": "float32", "sha256": "11"}
    asked = vectors.question_of("cases", recorded, {})
    assert judge(asked, recorded, Answer(fields, {})).status == status


def test_a_complex_element_is_two_words():
    fields = vectors.describe(memoryview(struct.pack("<4f", 1, -2, 0, 0.5)), "complex64", 8)
    assert fields["first"] == fields["last"] == "3f800000,c0000000 00000000,3f000000"


@pytest.mark.parametrize("path", vectors.committed_paths(), ids=lambda path: path.name)
def test_every_committed_case_has_a_system_and_an_answer(path):
    file = vectors.read(path)
    sections = {}
    for asked, entry in file.cases:
        assert asked.system in SYSTEMS
        assert asked.section == "refused" or asked.fields.keys() < entry.keys()
        assert not asked.fields.keys() & {"sha256", "results", "digests", "checksum", "elements"}
        sections.setdefault(asked.section, []).append(entry)
    text = vectors.text_of(file.document, file.document["source"], sections)
    assert json.loads(text) == file.document


def test_the_command_without_a_gpu_says_so(tmp_path):
    finished = subprocess.run(
        [vectors.ROOT / "dev", "record", "--system", "curand"],
        cwd=tmp_path,
        env=os.environ | {"SAMEBITS_PYTHON": sys.executable, "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 2
    assert "torch is not installed" in finished.stdout or "no NVIDIA GPU" in finished.stdout
    assert not list((tmp_path / "samebits-recording").iterdir())
