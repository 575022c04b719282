"""Runs the command as a pipeline would. Each report that comes back has passed the schema."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from jsonschema import Draft202012Validator

from samebits._program import PROGRAM

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "schema/report.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)
FIXTURE = ROOT / "tests/data/report-format-1.json"


def words(command):
    return [PROGRAM, *(shlex.split(command) if isinstance(command, str) else command)]


def environment(fault=""):
    """Hides any GPU, so that the tests mean the same on every machine."""
    return {**os.environ, "CUDA_VISIBLE_DEVICES": "", "FAULT": fault}


def samebits(command, status=0, fault=""):
    done = subprocess.run(
        words(command), env=environment(fault), capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == status, done.stdout[-2000:] + done.stderr
    return done


def checked(*arguments):
    """The one case of `samebits check`, whatever its verdict."""
    command = words(["check", *arguments, "--report", "-"])
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert done.stdout, done.stderr
    return valid(done.stdout)["cases"][0]


def refusal(command):
    done = samebits(command, status=2)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    return done.stderr


def valid(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    parsed = json.loads(text, parse_constant=refuse)
    VALIDATOR.validate(parsed)
    return parsed


def load(path):
    return valid(Path(path).read_bytes())


def save(path, contents):
    Path(path).write_text(json.dumps(contents))


def report(command, status=0, fault="", to="report.json"):
    """Also holds the reader to giving back the very bytes that were written."""
    samebits([*words(command)[1:], "--report", to], status, fault)
    assert samebits(["report", "convert", to, "-o", "-"]).stdout == Path(to).read_text()
    return load(to)


def without_times(value):
    if isinstance(value, list):
        return [without_times(item) for item in value]
    if isinstance(value, dict):
        return {k: without_times(v) for k, v in value.items() if k not in ("seconds", "started")}
    return value


def statuses(parsed):
    return {case["id"]: case["status"] for case in parsed["cases"]}
