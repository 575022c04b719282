"""What python -m samebits.torch does before it needs PyTorch: its flags, and comparing traces."""

import json
import subprocess
import sys

import pytest

from samebits.torch import _traces

DRAW = {
    "process": "main",
    "device": 0,
    "operator": "randn",
    "shape": [3],
    "dtype": "float32",
    "seed": 1,
    "offset": 0,
    "digest": "aa",
    "inputs": None,
    "line": "a.py:1",
}


def text(*changes):
    entries = {"samebits_trace": 1}, *(DRAW | each for each in changes)
    return "".join(json.dumps(each) + "\n" for each in entries)


@pytest.fixture
def command(tmp_path):
    def run(*arguments, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        line = [sys.executable, "-m", "samebits.torch", *arguments]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr

    return run


def test_lines_and_line_ends_do_not_count(command):
    saved = "\ufeff" + text({"line": "other.py:9"}, {"digest": None}).replace("\n", "\r\n") + "\r\n"
    status, said = command("--diff", "a", "b", a=text({}, {"digest": None}), b=saved)
    assert status == 0 and said.startswith("PASS: the same 2 draws; 1 of them fused attention")


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ([], "no further draw"),
        ([{"shape": [4]}], "the calls differ"),
        ([{"device": 1}], "no further draw"),
        ([{"seed": 2}], "the seeds differ"),
        ([{"offset": 4}], "the offsets differ"),
        ([{"digest": "bb", "inputs": "cc"}], "as do the inputs"),
        ([{"digest": "bb", "line": "\x1b[2Jb.py:7"}], "gave other values"),
    ],
)
def test_the_first_difference_is_named(command, second, cause):
    status, said = command("--diff", "a", "b", a=text({}, {}, {"seed": 9}), b=text({}, *second))
    assert status == 1 and said.startswith("FAIL: the traces part at draw 2") and cause in said
    assert "a.py:1" in said and "\x1b" not in said


def test_each_process_and_device_is_compared_by_itself(command):
    one, other = {"process": "0"}, {"process": "1", "seed": 2}
    assert command("--diff", "a", "b", a=text({}, {"device": 1}), b=text({"device": 1}, {}))[0] == 0
    assert command("--diff", "a", "b", a=text(one, other), b=text(other, one))[0] == 0
    status, said = command("--diff", "a", "b", b=text(one))
    assert status == 1 and "draw 2" in said and "device 0 of 1" in said


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text(), "neither trace has a draw"),
        ("", "at line 1"),
        ("[1]\n", "at line 1"),
        (text({}, {})[:-9], "at line 3"),
        (text({}).replace("seed", "sead"), "at line 2"),
        (text({}).encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_no_trace_is_no_pass(command, content, cause):
    status, said = command("--diff", "a", "a", a=content)
    assert status == 2 and cause in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--gpu", "a100"], "give a script"),
        (["--gpu", "a100", "none.py"], "there is no script"),
        (["--gpu", "a100", "-m", "none"], "there is no module"),
        (["a"], "--gpu"),
        (["--trace", "t", "--torch", "2.11", "a"], "--gpu"),
        (["--gpu", "h100", "a"], "h100-sxm"),
        (["--diff", "a", "none"], "none"),
    ],
)
def test_a_mistake_is_named(command, arguments, cause):
    status, said = command(*arguments, a=text({}))
    assert status == 2 and cause in said and "Traceback" not in said


def test_a_trace_replaces_only_a_trace(tmp_path):
    (tmp_path / "train.py").write_text("print(1)\n")
    with pytest.raises(ValueError, match="is not a trace"):
        _traces.create(tmp_path / "train.py", {})
    assert (tmp_path / "train.py").read_text() == "print(1)\n"
    (tmp_path / "old").write_text(text({}))
    _traces.create(tmp_path / "old", {})
    assert (tmp_path / "old").read_text() == text()
