"""Runs `samebits run` as a user does, and reads its report."""

import json
import subprocess
from dataclasses import dataclass
from functools import cached_property

from samebits._program import PROGRAM, environment


@dataclass
class Run:
    status: int
    out: str
    err: str

    @cached_property
    def report(self):
        return json.loads(self.out)

    @cached_property
    def cases(self):
        return {case["id"]: case for case in self.report["cases"]}

    @property
    def verdicts(self):
        """Each case's status, with the cause if it has one."""
        return {
            name: " ".join(filter(None, (case["status"], case.get("cause"))))
            for name, case in self.cases.items()
        }


def samebits(*words, cwd=None, **variables):
    finished = subprocess.run(
        [PROGRAM, *words], env=environment() | variables, cwd=cwd, capture_output=True, text=True
    )
    return Run(finished.returncode, finished.stdout, finished.stderr)


def run(flags, *filters, **surroundings):
    words = [word for pattern in filters for word in ("--filter", pattern)]
    return samebits("run", *flags.split(), *words, "--report", "-", **surroundings)
