"""Makes one report of the specimens in tests/data, which real kernels gave on real GPUs.

python3 tools/make_specimen_report.py -o docs/reports/specimens.html
"""

import argparse
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]

# Each name takes the place of "file" as its cases' backend.
SPECIMENS = {
    "FlagGems cauchy": [
        "audit tests/data/flaggems_cauchy_first_call.npy tests/data/flaggems_cauchy_second_call.npy"
        " --distribution cauchy",
        "check tests/data/cauchy_unknown_block.npy flaggems.cauchy --seed 7",
    ],
    "FlagGems resolve_conj": [
        "check tests/data/conj_flaggems_output.npy conj --input tests/data/conj_input.npy",
    ],
    "PyTorch randn": [
        "check tests/data/torch_randn_latent.npy torch.normal --seed 1234 --gpu h200",
        "audit tests/data/torch_randn_latent.npy --distribution normal",
    ],
}


def report_of(program: Path, command: str) -> Any:
    finished = subprocess.run(
        [program, *command.split(), "--report", "-"], cwd=ROOT, stdout=subprocess.PIPE, check=False
    )
    if finished.returncode not in (0, 1):
        raise SystemExit(f"samebits {command} could not be run")
    report = json.loads(finished.stdout)
    for case in report["cases"]:
        if "command" in case:
            case["command"] = f"samebits {command}"
    return report


def joined_report(program: Path) -> Any:
    named = [
        (name, report_of(program, command))
        for name, commands in SPECIMENS.items()
        for command in commands
    ]
    first = named[0][1]
    return first | {
        "environment": first["environment"]
        | {"command_line": "tools/make_specimen_report.py", "backends": []},
        "summary": {
            "problems": [],
            "notes": [
                f"{name}: {note}"
                for name, each in named
                for note in each["summary"].get("notes", [])
            ],
            "seconds": sum(each["summary"]["seconds"] for _, each in named),
        },
        "cases": [case | {"backend": name} for name, each in named for case in each["cases"]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="samebits")
    parser.add_argument("-o", "--output", required=True)
    arguments = parser.parse_args()
    program = Path(shutil.which(arguments.program) or arguments.program).absolute()
    subprocess.run(
        [program, "report", "convert", "-", "-o", arguments.output],
        input=json.dumps(joined_report(program)).encode(),
        check=True,
    )


if __name__ == "__main__":
    main()
