"""run --shard and report merge. tests/conformance/suite/shards_test.cpp has the faulty backends."""

import json
from pathlib import Path

import pytest

from reporting import load, refusal, report, samebits, save, statuses, valid, without_times

pytestmark = pytest.mark.usefixtures("workspace")

SWEEP = "sweep.uniform.curand.uint32.sample"
SMALL = "run --backend cpu --filter 'bitwise.*.n5'"


def test_the_merged_report_is_the_unsharded_one():
    command = f"run --level full --filter {SWEEP} --filter '*s.cauchy.n*' --filter ks.triton.rand"
    for index in (1, 2, 3):
        Path(f"{index}.json").write_text(samebits(f"{command} --shard {index}/3 --report -").stdout)
        assert load(f"{index}.json")["cases"][0]["part"]["chunks"] in (2, 3)
    merged = valid(samebits("report merge 3.json 1.json 2.json -o -").stdout)
    whole = valid(samebits(f"{command} --report -").stdout)
    assert whole["environment"]["command_line"] == f"samebits {command} --report -"
    whole["environment"]["command_line"] = f"samebits {command}"
    assert without_times(merged) == without_times(whole)

    text = Path("2.json").read_text()
    Path("2.json").write_text(text.replace(r"{\"require\":0", r"{\"require\":1", 1))
    assert f"{SWEEP} on cpu: the state of a part is damaged" in refusal(
        "report merge 1.json 2.json 3.json -o all.json"
    )


def test_a_shard_may_be_empty_but_a_backend_may_not_idle():
    command = "run --backend ./faulty.so --filter bitwise.torch.normal.n5"
    totals = [
        report(f"{command} --shard {n}/2", to=f"{n}.json")["summary"]["total"] for n in (1, 2)
    ]
    assert totals == [1, 0]
    assert "ran no case" in samebits("report merge 1.json 2.json -o all.json", 2).stderr
    assert "ran no case" in samebits("run --backend cuda --shard 2/2", 2).stderr


@pytest.mark.parametrize("faulty", [1, 2, 3])
def test_a_fault_of_one_machine_fails_its_shard_and_the_merge(faulty):
    """Each shard runs the case of log, which is the share of only one."""
    log = "bitwise.math.log.float32.random"
    command = (
        f"run --backend ./faulty.so --filter {log} --filter bitwise.triton.randn.n4097 "
        "--filter bitwise.triton.randn4x.n4097"
    )
    for index in (1, 2, 3):
        fault = "cheap-series" if index == faulty else ""
        report(f"{command} --shard {index}/3", int(index == faulty), fault, f"{index}.json")
    samebits("report merge 1.json 2.json 3.json -o all.json", 1)
    merged = load("all.json")
    assert (merged["summary"]["total"], statuses(merged)[log]) == (3, "fail")


def test_merge_refuses_shards_that_are_not_one_run():
    Path("w.toml").write_text('[[waiver]]\ncases="ks.*"\nbackend="*"\nreason="r"\nlink="l"\n')
    report(f"{SMALL} --shard 1/2", to="1.json")
    for flags, message in [
        ("--shard 1/2", "shard 1/2 is there twice"),
        ("--shard 2/3", "'1.json' is one of 2 shards, but '2.json' is one of 3"),
        ("", "'2.json' is no shard"),
        ("--shard 2/2 --level full", "--level is quick in one and full in the other"),
        ("--shard 2/2 --filter '*.n1'", "--filter is"),
        ("--shard 2/2 --triton 3.6", "--triton is none in one and 3.6"),
        ("--shard 2/2 --require bounded", "--require is"),
        ("--shard 2/2 --no-skips", "--no-skips is"),
        ("--shard 2/2 --backend ./faulty.so", "the list of backends is cpu in one"),
        ("--shard 2/2 --waiver-file w.toml", "waiver 1 is none in one"),
    ]:
        samebits(f"{SMALL} {flags} --report 2.json")
        assert message in refusal("report merge 1.json 2.json -o all.json")

    second = json.dumps(report(f"{SMALL} --shard 2/2 --threads 3", to="2.json"))
    for change, message in [
        (lambda r: r["summary"].update(complete=False), "'2.json' is incomplete"),
        (lambda r: r["environment"].update(version="9.0.0"), "the version of samebits is"),
        (lambda r: r["environment"]["backends"][0].update(device="x"), "the device of cpu is"),
        (lambda r: r["cases"].pop(), "it is missing from the shards"),
        (lambda r: r["cases"].append(r["cases"][0]), "it is doubled in the shards"),
        (lambda r: r["cases"].append({**r["cases"][0], "id": "ks.new"}), "has no such case"),
    ]:
        changed = json.loads(second)
        change(changed)
        save("2.json", changed)
        assert message in refusal("report merge 1.json 2.json -o all.json")
    assert "1 of the 2 shards is missing: 2" in refusal("report merge 1.json -o all.json")
    assert not Path("all.json").exists()

    elsewhere = json.loads(second)
    elsewhere["environment"]["cpu"] = "another"
    save("2.json", elsewhere)
    assert "hosts differ" in samebits("report merge 1.json 2.json -o all.json").stdout


@pytest.mark.parametrize("text", ["0/2", "3/2", "2", "1/", "a/b", "1/2/3", "1/99999999999"])
def test_a_bad_shard_is_refused(text):
    assert "--shard must be I/N, with I from 1 to N" in refusal(f"run --shard {text}")
