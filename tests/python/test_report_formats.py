"""The terminal's text, JUnit XML and Markdown, as their real readers see them."""

import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from report_samples import (
    CONTROLS,
    CONTROLS_SHOWN,
    HOSTILE,
    case,
    converted,
    hostile_report,
    report,
    samebits,
)
from reporting import PROGRAM, ROOT

SPECIMEN = ROOT / "tests/data/cauchy_unknown_block.npy"
EXCUSE = {"cause": "wrong-block", "reason": "it is autotuned", "link": "https://example.org/7"}


def junit(folder, source):
    return ElementTree.parse(converted(folder, source, ".xml")).getroot()


def markdown_tokens(path):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    blocks = parser.parse(path.read_text())
    return [token for block in blocks for token in block.children or [block]]


@pytest.mark.parametrize(
    "command",
    [
        ["check", SPECIMEN, "flaggems.cauchy", "--seed", 7],
        ["audit", SPECIMEN, SPECIMEN, "--distribution", "cauchy"],
        ["run", "--filter", "ks.torch.normal*", "--filter", "bitwise.math.log.*"],
    ],
    ids=lambda command: command[0],
)
def test_a_saved_report_converts_to_what_its_run_wrote(tmp_path, command):
    names = ["run.json", "run.html", "run.XML", "run.md", "run.txt"]
    finished = samebits(*command, *(f"--report={name}" for name in names), cwd=tmp_path)
    assert (tmp_path / "run.txt").read_bytes() == finished.stdout
    source = json.loads((tmp_path / "run.json").read_text())
    for name, start in zip(names[1:], ["<!DOCTYPE html>", "<?xml", "## samebits", ""], strict=True):
        text = (tmp_path / name).read_text()
        assert text.startswith(start)
        assert converted(tmp_path, source, name[3:]).read_text() == text


def test_junit_maps_every_status(tmp_path):
    cases = [case(status, status) for status in ("fail", "error", "skipped")]
    cases += [case("pass", "pass", digest="0123456789abcdef")]
    cases += [case("waived", "waived", backend="cuda", waivers=[EXCUSE])]
    root = junit(tmp_path, report(cases))
    found = {each.get("name"): each for each in root.iter("testcase")}
    assert {name: [child.tag for child in each] for name, each in found.items()} == {
        "fail": ["failure"],
        "error": ["error"],
        "skipped": ["skipped"],
        "pass": ["system-out"],
        "waived": ["skipped"],
    }
    assert found["fail"][0].get("message") == "wrong-block: the reason of fail"
    assert "repeat: samebits run --filter fail" in found["fail"][0].text
    assert "it is autotuned (https://example.org/7)" in found["waived"][0].get("message")
    assert "0123456789abcdef" in found["pass"][0].text
    assert found["waived"].get("classname") == "cuda.recipe"
    counts = [
        [int(each.get(n)) for n in ("tests", "failures", "errors", "skipped")] for each in root
    ]
    assert counts == [[4, 1, 1, 1], [1, 0, 0, 1]]
    assert root.get("tests") == "5"
    # All that junit-10.xsd, the schema of Jenkins' xUnit plug-in, allows there.
    assert set(root.attrib) == {"name", "time", "tests", "failures", "errors"}


@pytest.mark.parametrize("cases", [[], [case("a", "pass")]], ids=["empty", "passing"])
@pytest.mark.parametrize(
    ("summary", "words"),
    [
        ({"problems": ["backend cuda ran no case"]}, "ran no case"),
        ({"complete": False}, "incomplete"),
    ],
)
def test_no_format_passes_a_run_that_went_wrong(tmp_path, cases, summary, words):
    source = report(cases, **summary)
    root = junit(tmp_path, source)
    assert root.get("errors") == "1"
    assert words in root.find("testsuite/testcase/error").get("message")
    for extension, verdict in [(".txt", "ERROR"), (".md", "ERROR"), (".html", "verdict error")]:
        text = converted(tmp_path, source, extension).read_text()
        assert verdict in text
        assert words in text


def test_junit_gives_equal_ids_names_of_their_own(tmp_path):
    root = junit(tmp_path, report([case("a", "fail"), case("a", "pass")]))
    assert [each.get("name") for each in root.iter("testcase")] == ["a", "a (2)"]


@pytest.mark.parametrize("extension", [".txt", ".md", ".xml", ".html"])
def test_every_format_shows_the_backend_the_shard_and_the_waiver(tmp_path, extension):
    source = report([case("a", "waived", waivers=[EXCUSE], digest="00000000000000f0")])
    source["cases"].append(case("b", "pass", digest="000000000000000f"))
    source["shard"] = {"index": 2, "count": 3}
    source["environment"]["backends"] = [
        {"name": "cpu", "device": "Abacus 9", "versions": {"triton": "3.6.0"}}
    ]
    text = converted(tmp_path, source, extension).read_text()
    for words in ["Abacus 9, triton 3.6.0", "00000000000000ff", "is autotuned", EXCUSE["link"]]:
        assert words in text
    assert "2/3" in text or "shard 2 of 3" in text


def test_hostile_text_stays_text_in_xml(tmp_path):
    root = junit(tmp_path, hostile_report(HOSTILE + CONTROLS))
    assert {each.tag for each in root.iter()} == {
        *("testsuites", "testsuite", "properties", "property", "testcase"),
        *("failure", "error", "skipped", "system-out"),
    }
    assert root.find("testsuite/testcase").get("name") == HOSTILE + CONTROLS_SHOWN
    assert not any("onmouseover" in each.attrib for each in root.iter())


def test_hostile_text_stays_text_in_markdown(tmp_path):
    def structure(text):
        tokens = markdown_tokens(converted(tmp_path, hostile_report(text), ".md"))
        markup = [(each.type, each.content if "html" in each.type else "") for each in tokens]
        return tokens, markup

    tokens, markup = structure(HOSTILE + CONTROLS)
    assert markup == structure("plain")[1]
    assert any(each.content == HOSTILE + CONTROLS_SHOWN for each in tokens)
    assert [each.attrs["href"] for each in tokens if each.type == "link_open"] == [
        "https://example.org/?a&b"
    ]
    assert not any("html" in each.type and "example" in each.content for each in tokens)


def test_hostile_text_cannot_drive_a_terminal(tmp_path):
    def lines(text):
        return converted(tmp_path, hostile_report(text), ".txt").read_bytes().decode().split("\n")

    hostile = lines(CONTROLS)
    assert all(line.isprintable() for line in hostile)
    assert len(hostile) == len(lines("plain"))


@pytest.mark.parametrize(
    ("shell", "name"),
    [
        ("sh", b'it\'s "a" $(touch hacked) `touch hacked`;* \\ \xc3\xa9.npy'),
        ("sh", b"a\nb\t\x1b[2J%s\\n'!\xff\xed\xa0\x80\xe2\x80\xae\xf0\x9f.npy"),
        ("bash", b"ends with\n\n"),
    ],
    ids=["quotes", "bytes", "newlines"],
)
def test_the_printed_command_repeats_the_case(tmp_path, shell, name):
    shutil.copy(SPECIMEN, tmp_path / os.fsdecode(name))
    words = ["check", os.fsdecode(name), "flaggems.cauchy", "--seed", 7]
    first = samebits(*words, "--report", "a.xml", "--report", "a.md", cwd=tmp_path)
    command = re.search("repeat: (.*)", first.stdout.decode())[1]
    assert command in ElementTree.parse(tmp_path / "a.xml").find(".//failure").text
    assert f"{command}\n" in [each.content for each in markdown_tokens(tmp_path / "a.md")]

    path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    again = subprocess.run(
        [shell, "-c", command], cwd=tmp_path, env={"PATH": path}, capture_output=True, check=False
    )
    assert (again.returncode, again.stdout) == (1, first.stdout)
    assert not (tmp_path / "hacked").exists()


def test_hundreds_of_failures_with_one_cause_stay_short(tmp_path):
    cases = [case(f"bitwise.torch.recipe{n % 7}.n{n}", "fail") for n in range(700)]
    cases.append(case("conj.last", "fail", cause="signed-zero"))
    text = converted(tmp_path, report(cases), ".txt").read_text()
    assert len(text.splitlines()) < 25
    assert "699 more with this cause on cpu" in text
    assert "repeat: samebits run --filter conj.last" in text


def test_markdown_fits_a_job_summary_whatever_the_run(tmp_path):
    cases = []
    for n in range(120):
        text = f"{n}{'*' * (990 if n % 2 else 5000)}"
        faults = [{"cause": "a", "reason": "b" * 980}] * 40
        fields = {"backend": text, "layer": text, "reason": text, "cause": text, "command": text}
        fields |= {"other_faults": faults, "waivers": [EXCUSE | {"reason": text}]}
        cases.append(case(text, ["fail", "waived", "skipped"][n % 3], **fields))
    source = report(cases, problems=["*" * 5000] * 99, notes=["*" * 5000] * 99)
    assert converted(tmp_path, source, ".md").stat().st_size < 2**19


def test_every_documented_cause_is_put_in_words(tmp_path):
    diagnosis = (ROOT / "docs/diagnosis.md").read_text()
    causes = re.findall(r"^\| `([a-z-]+)` \|", diagnosis, re.MULTILINE)
    causes += re.findall(r"\| `audit\.\w+` \| `([a-z-]+)`", (ROOT / "docs/audit.md").read_text())
    assert len(causes) > 20
    causes += ["out-of-bounds", "seed-ignored", "waiver-not-needed", "unknown"]
    root = junit(tmp_path, report([case(each, "fail", cause=each) for each in causes]))
    assert len({each.text.splitlines()[0] for each in root.iter("failure")}) == len(set(causes))
