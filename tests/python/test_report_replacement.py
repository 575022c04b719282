"""What a report may replace, and that an older one never stands for a command that wrote none."""

import shutil
import subprocess
import time
from pathlib import Path

import pytest

from reporting import FIXTURE, ROOT, environment, load, refusal, samebits, words

RUN = "run --backend cpu --filter bitwise.triton.rand.n5"
CHECK = "check x.npy triton.rand"
EXTENSIONS = ("json", "html", "xml", "md", "txt")
REPORTS = [f"r.{extension}" for extension in EXTENSIONS]
WRITERS = [
    f"{RUN} --report",
    f"{CHECK} --seed 1 --report",
    "audit x.npy --distribution uniform --report",
    "report merge shard.json -o",
    "report convert shard.json -o",
]


def each(flag, names):
    return " ".join(f"{flag} {name}" for name in names)


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("passed")
    samebits(f"generate triton.rand --seed 1 --count 5000 -o {folder}/x.npy")
    samebits(f"{RUN} --shard 1/1 --report {folder}/shard.json")
    samebits(f"{RUN} {each('--report', [folder / name for name in REPORTS])}")
    return folder


@pytest.fixture(autouse=True)
def _folder(passed, tmp_path, monkeypatch):
    """It has an array, a shard, and a passing report in each format."""
    shutil.copytree(passed, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def left():
    return [name for name in REPORTS if Path(name).exists()]


@pytest.mark.parametrize("command", WRITERS)
def test_a_file_that_is_no_report_is_kept(command):
    others = {
        "call1.txt": "0.25\n0.75\n",
        "notes.txt": "samebits is what we use\nPASS: all\n",
        "package.json": '{"format_version": 1, "requests": []}',
        "index.html": "<!DOCTYPE html>\n<title>About - samebits</title>\n</html>\n",
        "junit.xml": '<?xml version="1.0"?>\n<testsuites name="pytest">\n</testsuites>\n',
        "README.md": "## samebits notes\n",
        "raw": "\0" * 64,
    }
    for name, text in others.items():
        Path(name).write_text(text)
        assert f"'{name}', which is not an earlier report" in refusal(f"{command} {name}")
        refusal(f"{command} {name} --no-such-flag")
        assert Path(name).read_text() == text


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_with_more_in_its_file_is_kept(name):
    report = Path(name).read_text()
    for text in (report + "my notes\n", "my notes\n" + report, report + report):
        Path(name).write_text(text)
        assert "not an earlier report" in refusal(f"{RUN} --report {name}")
        assert Path(name).read_text() == text


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (RUN, 0),
        ("run --filter ks.triton.rand --no-skips", 1),
        ("run --filter ks.triton.rand --backend cuda", 2),
        (f"{CHECK} --seed 1", 0),
        (f"{CHECK} --seed 1 --rounds 7", 1),
        (f"{CHECK} --seed 1 --rounds 7 --waive wrong-rounds", 0),
        (
            f"check {ROOT}/tests/data/conj_input.npy conj --input {ROOT}/tests/data/conj_input.npy",
            1,
        ),
        ("audit x.npy --distribution normal", 1),
    ],
)
def test_every_kind_of_report_is_replaced(command, status):
    for name in REPORTS:
        Path(name).write_text("")
    samebits(f"{command} {each('--report', REPORTS)}", status)
    assert all(Path(name).stat().st_size > 0 for name in REPORTS)
    samebits(f"{RUN} --no-skips {each('--report', REPORTS)}")
    assert load("r.json")["settings"]["no_skips"]


def test_the_reports_of_release_1_0_are_replaced():
    stored = sorted((ROOT / "tests/data/stored/reports").iterdir())
    for old in [FIXTURE, *stored]:
        shutil.copyfile(old, "old")
        samebits(f"{RUN} --report old")


@pytest.mark.parametrize(
    "command",
    [
        "check missing.npy triton.rand --seed 1",
        f"{CHECK} --seed one",
        f"{CHECK} --seed",
        f"{CHECK} --seed 1 --waive nothing",
        "audit --distribution normal",
        "audit x.npy",
        f"{RUN} --no-such-flag",
        f"{RUN} --level=",
        f"{RUN} --device cuda",
        f"{RUN} --backend missing.so",
        f"{RUN} --report missing/r.json",
        "rum",
    ],
)
def test_bad_input_leaves_no_older_report(command):
    refusal(f"{command} {each('--report', REPORTS[1:])} --report=r.json")
    assert left() == []


def test_nor_does_it_at_the_output_of_a_merge_or_a_conversion():
    refusal("report merge missing.json -o r.json --output=r.md")
    refusal("report convert missing.json -or.xml --output r.html --no-such-flag")
    assert left() == ["r.txt"]


@pytest.mark.parametrize(
    "command",
    [
        "report convert r.html -o r.json",
        "report merge r.json -o ./r.json",
        "report merge -o shard.json r.json",
        "report show --report r.json",
        "report diff --report r.json shard.json",
    ],
)
def test_a_report_that_was_meant_to_be_read_stays(command):
    refusal(command)
    assert left() == REPORTS
    assert Path("shard.json").exists()


def test_help_removes_nothing():
    samebits(f"{RUN} --report r.json --help")
    assert left() == REPORTS


def test_a_summary_that_cannot_be_printed_costs_no_report():
    with Path("/dev/full").open("wb") as full:
        assert subprocess.run(words(f"{RUN} --report r.json"), stdout=full).returncode == 2
    assert left() == REPORTS


def test_a_shard_that_is_killed_leaves_nothing_to_merge():
    endless = "run --backend cpu --level exhaustive --threads 1 --shard 1/1 --report shard.json"
    with subprocess.Popen(words(endless), env=environment()) as process:
        deadline = time.monotonic() + 60
        while Path("shard.json").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        process.kill()
    assert "No such file" in refusal("report merge shard.json -o r.json")
    assert "r.json" not in left()
