"""Puts the questions of the vector files to the real systems on this machine's GPU, writes the
answers as new files, and says of each case whether it agrees with the recorded answer.

The exit status is 0 if all that was recorded agrees, 1 if a case differs or fails, and 2 if the
arguments are wrong, a system that was named is absent, or nothing could be recorded.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from record import vectors
from record.releases.kernels import compile_release
from record.releases.torch_trace import trace_release
from record.system import SYSTEMS, Answer, NoAnswer, Unavailable, ask, no_answer
from record.vectors import Entry, Question, VectorFile
from record.verdict import STATUSES, Verdict, judge

Results = list[tuple[Question, Verdict]]


def parse(argv: Sequence[str], systems: Mapping[str, str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "./dev record", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="default: all the committed files")
    add("--system", action="append", choices=systems, help="only this one; may be repeated")
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("samebits-recording"),
        metavar="FOLDER",
        help="where the new files go (default: %(default)s)",
    )
    add("--jobs", type=int, default=1, metavar="N", help="systems to ask at once (default: 1)")
    add = parser.add_argument_group("releases other than the installed ones").add_argument
    add("--kernels", type=Path, metavar="FOLDER", help="their compiled kernels")
    add(
        "--compile",
        type=int,
        metavar="CAPABILITY",
        help="only add the importable Triton, or PyTorch with --system torch, to --kernels, "
        "for a capability such as 90",
    )
    add(
        "--compare-math",
        metavar="RELEASE",
        help="only compare the float32 maths of all in --kernels with this one's",
    )
    arguments = parser.parse_args(argv)
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if arguments.kernels is None and (arguments.compile or arguments.compare_math):
        parser.error("--compile and --compare-math need --kernels")
    return arguments


def prepare_output(files: Sequence[VectorFile], folder: Path) -> None:
    """Refuses before any work is done."""
    for name, count in Counter(file.path.name for file in files).items():
        if count > 1:
            raise ValueError(f"{count} of the files are named {name}; record them one by one")
        if os.path.lexists(folder / name):
            raise ValueError(f"{folder / name} exists and is never replaced; give another --output")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ValueError(f"cannot write in {folder}: {error.strerror}") from None


def ask_all(
    questions: Sequence[Question], systems: Mapping[str, str], arguments: argparse.Namespace
) -> list[Answer | NoAnswer]:
    by_system = defaultdict(list)
    for question in questions:
        by_system[question.system].append(question)

    def replies_of(name: str) -> list[Answer | NoAnswer]:
        print(f"asking {name} {len(by_system[name])} questions", file=sys.stderr, flush=True)
        return ask(systems[name], by_system[name], arguments.kernels)

    with ThreadPoolExecutor(arguments.jobs) as pool:
        pending = {name: pool.submit(replies_of, name) for name in by_system}
    replies = {name: iter(future.result()) for name, future in pending.items()}
    return [next(replies[question.system]) for question in questions]


def create(path: Path, text: str) -> None:
    """Leaves no part of a file behind, which would stand in the next attempt's way."""
    output = path.open("x", encoding="utf-8", newline="\n")
    try:
        with output:
            output.write(text)
    except OSError as error:
        path.unlink()
        raise ValueError(f"cannot write {path}: {error.strerror}") from None


def write(file: VectorFile, answers: Sequence[tuple[Question, Entry, Answer]], path: Path) -> str:
    """Only what was answered here goes in, so that the file's source is true of every case."""
    sections: dict[str, list[Entry]] = defaultdict(list)
    origins: dict[str, dict[str, None]] = defaultdict(dict)
    for question, recorded, answer in answers:
        entry = {**question.fields, **answer.fields}
        order = [name for name in {**recorded, **entry} if name in entry]  # For a short diff.
        sections[question.section].append({name: entry[name] for name in order})
        for name, value in answer.source.items():
            origins[name][value] = None
    source = {name: ", ".join(values) for name, values in origins.items()}
    create(path, vectors.text_of(file.document, source, sections))
    return f"wrote {path}: " + "; ".join(f"{name} {value}" for name, value in source.items())


def tally(results: Results) -> str:
    counts = Counter(verdict.status for _, verdict in results)
    return ", ".join(f"{status} {counts[status]}" for status in STATUSES if counts[status])


def conclude(results: Results, named: Sequence[str]) -> int:
    print()
    for system in dict.fromkeys(question.system for question, _ in results):
        own = [result for result in results if result[0].system == system]
        print(f"{system}: {tally(own)}")
        reasons = Counter(verdict.detail for _, verdict in own if verdict.status == "skipped")
        for reason, count in reasons.items():
            print(f"  skipped {count}: {reason}")
    print(f"{len(results)} cases: {tally(results)}")

    if any(verdict.status in ("differs", "failed") for _, verdict in results):
        return 1
    recorded = {question.system for question, verdict in results if verdict.status != "skipped"}
    absent = [name for name in named if name not in recorded]
    if absent or not recorded:
        raise ValueError(f"nothing was recorded from {', '.join(absent) or 'any system'}")
    return 0


def record(
    files: Sequence[VectorFile], systems: Mapping[str, str], arguments: argparse.Namespace
) -> int:
    named = arguments.system or []
    cases = [(file, question, entry) for file in files for question, entry in file.cases]
    for file, question, _ in cases:
        if question.system not in systems:
            raise ValueError(f"{file.path}: no real system draws {question}")
    cases = [case for case in cases if not named or case[1].system in named]
    if not cases:
        raise ValueError(f"the files have no case for {', '.join(named)}")
    files = [file for file in files if any(case[0] is file for case in cases)]
    prepare_output(files, arguments.output)

    replies = iter(ask_all([question for _, question, _ in cases], systems, arguments))
    results: Results = []
    # Printed last, so that a closed pipe costs no recording.
    lines, failures = [], []
    for file in files:
        answers = []
        for _, question, entry in (case for case in cases if case[0] is file):
            reply = next(replies)
            verdict = judge(question, entry, reply)
            results.append((question, verdict))
            if verdict.status != "skipped":
                detail = f": {verdict.detail}" if verdict.detail else ""
                lines.append(f"{verdict.status:8}{file.path.name}  {question}{detail}")
            if isinstance(reply, Answer):
                answers.append((question, entry, reply))
        if answers:
            try:
                lines.append(write(file, answers, arguments.output / file.path.name))
            except (ValueError, OSError) as error:
                failures.append(str(error))
    for line in lines:
        print(line)
    if failures:
        raise ValueError("; ".join(failures))
    return conclude(results, named)


def run(arguments: argparse.Namespace, systems: Mapping[str, str]) -> int:
    files = [vectors.read(path) for path in arguments.files or vectors.committed_paths()]
    if arguments.compile:
        questions = [question for file in files for question, _ in file.cases]
        add = trace_release if arguments.system == ["torch"] else compile_release
        add(arguments.kernels, arguments.compile, questions)
        return 0
    if arguments.kernels and not any(arguments.kernels.glob("*/*.json")):
        raise ValueError(f"{arguments.kernels} holds no kernels; fill it with --compile")
    if arguments.compare_math:
        from record.releases.compare_math import compare_math  # Imports CuPy.

        compare_math(arguments.kernels, arguments.compare_math)
        return 0
    return record(files, systems, arguments)


def main(argv: Sequence[str], systems: Mapping[str, str] = SYSTEMS) -> int:
    try:
        status = run(parse(argv, systems), systems)
        print(end="", flush=True)
        return status
    except (ValueError, OSError) as error:
        message = str(error)
    except (Unavailable, ModuleNotFoundError) as error:
        message = no_answer(error).reason
    try:
        print(end="", flush=True)
    except OSError:
        with contextlib.suppress(OSError):
            sys.stdout.close()  # Or Python would try again as it exits, and change the status.
    print(f"record: {message}", file=sys.stderr)
    return 2
