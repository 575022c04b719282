"""The commands, flags and choices, as the program itself tells them."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator

from listing import Thing
from samebits._program import PROGRAM

# What each of these refuses, it answers with its choices.
CHOICES = {
    "list": "list ?",
    "--level": "run --level ?",
    "--require": "run --require ?",
    "--backend": "run --backend ?",
    "--target": "run --target ?",
    "--calls": f"audit {os.devnull} --distribution normal --calls ?",
    "--dtype": f"audit {os.devnull} --distribution normal --dtype ?",
}


def said(*words: str) -> str:
    done = subprocess.run([PROGRAM, *words], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def choices_in(refusal: str) -> list[str]:
    found = re.search(r"choose (?:from )?(.*)", refusal)
    if not found:
        raise ValueError(f"this names no choices: {refusal}")
    return [each for each in re.split(", | or ", found[1]) if " " not in each]


def entries_of(help_text: str) -> Iterator[tuple[str, str, str]]:
    """The heading that each entry is under, its first column, and the words that explain it."""
    heading = ""
    for line in re.sub(r"\n {12,}", "  ", help_text).splitlines():
        if line[:1].strip():
            heading = line.split()[0].rstrip(":").lower()
        elif entry := re.match(r" +((?:-\w, +)?\S+(?: \S+)*)(.*)", line):
            yield heading, entry[1], " ".join(entry[2].split())


def shaped(line: str, is_required: bool, repeats: bool) -> Thing:
    """What may be repeated serves for once, and what is optional for what was required."""
    needs = [" (required)"] if is_required else ["", " (required)"]
    return Thing.of(line + more + need for more in [" ..."] * repeats + [""] for need in needs)


def commands(say: Callable[..., str] = said, *words: str) -> Iterator[Thing]:
    command, help_text = " ".join(["samebits", *words]), say(*words, "--help")
    yield Thing(command)
    usage = help_text.partition("[OPTIONS]")[2].partition("\n")[0]
    for place, word in enumerate((each for each in usage.split() if not each.isupper()), 1):
        yield shaped(f"{command} ARGUMENT{place}", word[0] != "[", "..." in word)
    for heading, entry, meaning in entries_of(help_text):
        if flag := re.match(r"(-[\w-]+(?:, *-[\w-]+)*)( \S+)?", entry):
            # A parameter is required only by some recipe or distribution.
            is_required = "(required)" in meaning and heading != "parameters"
            for name in re.split(", *", flag[1]):
                line = f"{command} {name}{' VALUE' if flag[2] else ''}"
                yield shaped(line, is_required, "may be repeated" in meaning)
                # Those of parameters are listed with their recipes and distributions.
                default = re.search(r"\(default: ([\w.-]+)[,)]", meaning)
                if default and heading != "parameters":
                    yield Thing(f"{command} {name} defaults to {default[1]}")
        elif heading == "subcommands":
            yield from commands(say, *words, entry.split()[0])
        elif heading in ("exit", "environment"):
            yield Thing(f"{command}, {heading} {entry}")


def choices() -> Iterator[Thing]:
    for name, command in CHOICES.items():
        yield from (Thing(f"{name} {each}") for each in choices_in(said(*command.split())))
    formats = said("run", "--report", "report.unheard").partition(";")[2]
    yield from (Thing(f"--report FILE{each}") for each in re.findall(r"\.\w+", formats))
