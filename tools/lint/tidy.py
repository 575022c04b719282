"""Runs clang-tidy on sources, several at a time in one translation unit.

Usage: tidy.py CLANG_TIDY BUILD_FOLDER SOURCE...

Three quarters of a source's cost is parsing the standard headers, which a batch pays once. A batch
can only pass: one that does not is split until its sources stand alone, and their verdicts count.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from database import read_commands, write_commands

CONFIGURATION = Path(__file__).resolve().parents[2] / ".clang-tidy"
LARGEST_BATCH = 16
# The name that an unindented line declares.
DECLARED = re.compile(r"^(?!namespace|TEST|TYPED_|INSTANT)\w.*?(\w+)(?:[({[]| [={:]| final)", re.M)
# These include themselves, or change what later headers mean.
STANDS_ALONE = re.compile(r"^#\s*(define|undef)\b", re.M)


@dataclass
class Batch:
    options: tuple[str, ...]
    sources: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def batches_of(commands: dict[Path, tuple[str, ...]]) -> list[Batch]:
    """Joins sources that have the same options and declare different names."""
    batches: list[Batch] = []
    for source, options in commands.items():
        text = source.read_text()
        if STANDS_ALONE.search(text):
            batches.append(Batch((), [source]))
            continue
        names = set(DECLARED.findall(text))
        suitable = (
            each
            for each in batches
            if each.options == options
            and len(each.sources) < LARGEST_BATCH
            and each.names.isdisjoint(names)
        )
        if (batch := next(suitable, None)) is None:
            batches.append(batch := Batch(options))
        batch.sources.append(source)
        batch.names |= names
    return batches


@dataclass
class Tidy:
    program: str
    folder: Path

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self.program, "--quiet", f"--config-file={CONFIGURATION}", *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def passes_alone(self, source: Path) -> bool:
        result = self.run("-p", self.folder, source)
        if result.returncode != 0:
            print(result.stdout, end="", flush=True)
        return result.returncode == 0

    def passes(self, sources: list[Path], options: tuple[str, ...]) -> bool:
        if len(sources) == 1:
            return self.passes_alone(sources[0])
        folders = sorted({f"-iquote{source.parent}" for source in sources})
        # Joined, not included, since some checks look only at the main file.
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=sources[0].suffix) as joined:
            joined.write(b"".join(source.read_bytes() for source in sources))
            joined.flush()
            checks = "--checks=-readability-duplicate-include"
            result = self.run(checks, joined.name, "--", *options[1:], *folders)
        if result.returncode == 0:
            return True
        finding = result.stdout.partition("error: ")[2].partition("\n")[0]
        print(f"clang-tidy splits the batch of {sources[0]} after: {finding}", file=sys.stderr)
        half = len(sources) // 2
        return all([self.passes(sources[:half], options), self.passes(sources[half:], options)])


def main() -> int:
    build, *sources = (Path(argument).resolve() for argument in sys.argv[2:])
    tidy = Tidy(sys.argv[1], build / "lint")
    commands = read_commands(build)
    tidy.folder.mkdir(exist_ok=True)
    write_commands(tidy.folder, commands)

    batches = batches_of({source: commands[source] for source in sources if source in commands})
    # For a file outside the build, clang-tidy borrows the command of a neighbour. Without CUDA,
    # though, the files left out are those that need its headers.
    has_cuda = any(source.suffix == ".cu" for source in commands)
    for source in (each for each in sources if each not in commands):
        if has_cuda:
            batches.append(Batch((), [source]))
        else:
            print(f"clang-tidy skips {source}: not part of a build without CUDA", file=sys.stderr)

    batches.sort(key=lambda batch: -len(batch.sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda batch: tidy.passes(batch.sources, batch.options), batches))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
