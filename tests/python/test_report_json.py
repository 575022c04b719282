"""The JSON report: its schema, its reader, its digests, and what an interruption leaves."""

import json
import lzma
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from reporting import (
    FIXTURE,
    ROOT,
    SCHEMA,
    VALIDATOR,
    environment,
    load,
    refusal,
    report,
    samebits,
    save,
    statuses,
    valid,
    without_times,
    words,
)

pytestmark = pytest.mark.usefixtures("workspace")

DATA = ROOT / "tests/data"
OF_EACH_KIND = (
    "run --level full --filter 'bitwise.*.cauchy.n4097' --filter 'bitwise.philox4x32.*' "
    "--filter 'ks.torch.normal' --filter 'conj.flat.3x4.*' --filter audit.flaggems.cauchy "
    "--filter 'audit.cauchy.*' --filter sweep.uniform.triton.uint32.sample "
    "--filter sweep.math.abs.float16"
)


def test_every_kind_of_report_fits_the_schema():
    VALIDATOR.check_schema(SCHEMA)
    for fault, status in [("cheap-series", 1), ("overrun", 1), ("fail", 2), ("last-bit", 1)]:
        report("run --backend ./faulty.so --filter '*.n5' --filter '*.log.*'", status, fault)
    report("run --backend cuda --filter ks.triton.rand", 2)
    Path("short.txt").write_text("0.6606 -1.5427 -0.5905\n")
    report("check short.txt triton.randn --seed 42")
    report("check short.txt triton.randn --seed 42 --require exact", 2)
    report(f"check {DATA}/cauchy_unknown_block.npy flaggems.cauchy --seed 1", 1)
    report(f"check {DATA}/conj_flaggems_output.npy conj --input {DATA}/conj_input.npy", 1)
    report(f"audit {DATA}/torch_randn_latent.npy --distribution normal")
    report(f"audit {DATA}/torch_randn_latent.npy --distribution normal --std 2", 1)
    report("audit --backend ./faulty_sampler.so --distribution exponential", 1, "overlap")


@pytest.mark.parametrize("packed", sorted(ROOT.glob("docs/reports/*.xz")), ids=lambda p: p.name)
def test_the_published_reports_fit_it_and_lose_nothing(packed):
    path = Path(packed.stem)
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    published = load(path)
    published["summary"].setdefault("complete", True)
    assert json.loads(samebits(f"report convert {path} -o -").stdout) == published


def test_any_value_and_any_file_name_stay_json():
    name = os.fsdecode(b'\xff"\n<\\.npy')
    np.save(name, np.array([np.nan, np.inf, -np.inf] * 100, np.float32))
    checked = report(["check", name, "triton.rand", "--seed", "1"], 1)
    assert checked["environment"]["backends"] == [{"name": "file", "device": '\ufffd"\n<\\.npy'}]
    assert checked["cases"][0]["first_mismatches"][1]["actual"]["hex"] == "7f800000"
    audited = report(["audit", name, "--distribution", "normal"], 1)
    assert audited["cases"][0]["cause"] == "out-of-range"

    audited["cases"][0].update(statistic=None, detectable=None, log10_p=None)
    save("null.json", audited)
    assert valid(samebits("report convert null.json -o -").stdout) == audited


def names_in(value, key=None):
    """Of the members of all objects, or of all `key` members of them."""
    if isinstance(value, list):
        return {name for item in value for name in names_in(item, key)}
    if isinstance(value, dict):
        own = set(value.get(key, {}) if key else value)
        return own | names_in(list(value.values()), key)
    return set()


def test_the_format_1_fixture_opens_whole():
    """Never write the fixture again: it stands for the reports that users have saved."""
    fixture = load(FIXTURE)
    # A field that is added later goes into a further file of this name.
    fixtures = [load(path) for path in DATA.glob("report-format-1*.json")]
    assert names_in(SCHEMA, "properties") - names_in(fixtures) == set()
    assert valid(samebits(f"report convert {FIXTURE} -o -").stdout) == fixture
    assert "wrong-block" in samebits(f"report show {FIXTURE}", 1).stdout
    samebits(f"report convert {FIXTURE} -o r.html -o r.xml -o r.md")
    assert Path("r.xml").read_text().startswith("<?xml")


def first(parsed, field):
    return next(case for case in parsed["cases"] if field in case)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda r: r["summary"].update(verdict="pass"),
        lambda r: first(r, "cause").pop("cause"),
        lambda r: first(r, "cause").update(status="pass"),
        lambda r: first(r, "digest").update(digest=12),
        lambda r: first(r, "p_value").update(p_value=1.5),
        lambda r: first(r, "p_value").pop("threshold"),
        lambda r: first(r, "first_mismatches")["first_mismatches"][0].update(index=3),
        lambda r: first(r, "compared").update(comapred=1),
    ],
)
def test_the_schema_catches_mistakes(mistake):
    fixture = load(FIXTURE)
    mistake(fixture)
    assert not VALIDATOR.is_valid(fixture)


def test_later_additions_and_other_encodings_do_no_harm():
    later = load(FIXTURE)
    for place in (later, later["environment"], later["summary"], *later["cases"]):
        place["added_later"] = {"a": [1, None]}
    text = json.dumps(later, indent=1, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        Path("later.json").write_bytes(text.encode(encoding))
        assert valid(samebits("report convert later.json -o -").stdout) == load(FIXTURE)


def test_damage_is_refused_by_name():
    text = FIXTURE.read_text()
    for contents, message in [
        ("", "it is empty"),
        ("PASS: 3 passed", "it is not JSON"),
        (text[: len(text) // 2], "it is cut short"),
        ("[1]", "it is no samebits report"),
        (text.replace('"format_version": 1', '"format_version": 2'), "use a later release"),
        (text.replace('"status":"pass"', '"status":"good"', 1), "].status must be pass, fail"),
        (text.replace('"compared":', '"compared":-', 1), "].compared must be a count"),
        (text.replace('"cpu": ', '"cpus": ', 1), "environment.cpu is missing"),
    ]:
        Path("bad.json").write_text(contents)
        assert message in refusal("report show bad.json")
    assert "'gone.json': No such file" in refusal("report show gone.json")

    save("kept.json", "as it was")
    refusal("report convert bad.json -o kept.json")
    assert Path("kept.json").read_text() == '"as it was"'


def test_runs_differ_only_in_times_whatever_the_threads():
    once, again, alone = (without_times(report(f"{OF_EACH_KIND} --threads {n}")) for n in (5, 5, 1))
    assert once == again
    assert once["cases"] == alone["cases"]
    assert all("digest" in case for case in once["cases"] if case["backend"] == "cpu")
    scalar = report("run --backend cpu --filter ks.torch.normal --target scalar")
    assert without_times(scalar["cases"][0]) in once["cases"]


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("check x.txt triton.rand --seed 1", "./x.txt"),
        ("check x.npy conj --input x.txt", "x.txt"),
        ("audit x.txt --distribution uniform", "x.txt"),
        ("run --backend ./faulty.so --filter '*.rand.n5'", "faulty.so"),
        ("run --waiver-file w.toml --filter '*.rand.n5'", "w.toml"),
    ],
)
def test_a_report_never_replaces_an_input(command, victim):
    np.save("x.npy", np.ones(4, np.complex64))
    Path("x.txt").write_text("0.5\n0.25\n")
    Path("w.toml").write_text("# None yet.\n")
    before = Path(victim).read_bytes()
    assert f"would overwrite '{victim}'" in refusal(f"{command} --report {victim}")
    assert Path(victim).read_bytes() == before


def digest_of(values):
    """As docs/reports.md states it."""
    z = values.view(np.uint32) + np.arange(values.size, dtype=np.uint64) * 0x9E3779B97F4A7C15
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB
    return f"{(z ^ (z >> 31)).sum():016x}"


def test_a_digest_is_of_the_bits_alone():
    samebits("generate triton.randn --seed 42 --count 4097 -o small.npy")
    ran = report("run --backend cpu --filter bitwise.triton.randn.n4097")
    assert ran["cases"][0]["digest"] == digest_of(np.load("small.npy"))
    samebits("generate triton.randn --seed 42 --count 1500001 -o large.npy")
    for command in (
        "check large.npy triton.randn --seed 42",
        "audit large.npy --distribution normal",
    ):
        assert report(command)["cases"][0]["digest"] == digest_of(np.load("large.npy"))


def interrupted(command, number, is_under_way, fault=""):
    """The exit status and the report of a command that would otherwise take an hour."""
    with (
        Path("stderr").open("w") as errors,
        subprocess.Popen(
            words(f"{command} --report cut.json --report cut.xml"),
            env=environment(fault),
            stdin=subprocess.PIPE,
            stderr=errors,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        try:
            is_under_way(process)
            process.send_signal(number)
            process.send_signal(number)
            status = process.wait(timeout=60)
        finally:
            process.kill()
    cut = load("cut.json")
    assert cut["summary"]["complete"] is False
    assert cut["summary"]["problems"] == [f"interrupted by {number.name}"]
    assert "interrupted" in Path("cut.xml").read_text()
    return status, cut


def until(condition):
    def wait(process):
        while not condition(process):
            assert process.poll() is None
            time.sleep(0.01)

    return wait


HANGS = until(lambda _: "hanging" in Path("stderr").read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_cases_before_a_hang(number):
    command = "run --backend ./faulty.so --timeout 3600 --filter 'bitwise.triton.rand.n[15]'"
    status, cut = interrupted(command, number, HANGS, "hang")
    assert (status, statuses(cut)) == (2, {"bitwise.triton.rand.n1": "pass"})


def test_an_interruption_keeps_a_failure_and_judges_no_waiver():
    Path("w.toml").write_text(
        '[[waiver]]\ncases = "*.rand.n1"\nbackend = "*"\nreason = "r"\nlink = "l"\n'
    )
    command = (
        "run --backend ./faulty.so --timeout 3600 --require exact --waiver-file w.toml "
        "--filter 'bitwise.triton.rand.n[15]' --filter bitwise.math.log.float32.random"
    )
    status, cut = interrupted(command, signal.SIGINT, HANGS, "hang")
    assert (status, list(statuses(cut).values())) == (1, ["fail", "pass"])


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="counts threads in /proc")
def test_an_interruption_does_not_wait_for_a_sweep():
    sweeps = until(lambda process: len(list(Path(f"/proc/{process.pid}/task").iterdir())) >= 8)
    command = "run --backend cpu --level exhaustive --threads 8 --filter 'sweep.math.*.float32'"
    assert interrupted(command, signal.SIGTERM, sweeps)[0] == 2


@pytest.mark.parametrize(
    "command", ["check - triton.rand --seed 1", "audit - --distribution normal"]
)
def test_check_and_audit_leave_a_report_too(command):
    def reads(process):
        process.stdin.write(bytes(1 << 21))  # More than a pipe holds.
        process.stdin.flush()

    status, cut = interrupted(command, signal.SIGINT, reads)
    assert (status, cut["cases"]) == (2, [])


def test_a_live_audit_does_too():
    command = "audit --backend ./faulty_sampler.so --distribution exponential --timeout 3600"
    status, cut = interrupted(command, signal.SIGTERM, HANGS, "hang-in-transform")
    assert (status, statuses(cut)) == (2, {"audit.sample": "pass"})
