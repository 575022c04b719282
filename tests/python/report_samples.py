"""Reports for the tests of the writers: made by the program, or written out here."""

import json
import subprocess

import numpy as np

from reporting import PROGRAM, environment, load

# Markup of HTML, XML and Markdown, a shell's, a terminal's, and what reverses text.
HOSTILE = (
    "x</pre></code></details>]]><script>window.hacked=1</script><img src=x onerror=hacked=1>"
    '" onmouseover="hacked=1\' &amp; *a* _b_ ~~c~~ `d` [e](f) ![g](h) | $(i) www.example.org'
)
CONTROLS = "\n\n# j\r\x00\x1b[2J\x9b\u202e\uffff"
CONTROLS_SHOWN = r"\x0a\x0a# j\x0d\x00\x1b[2J\u009b\u202e\uffff"


def samebits(*words, cwd=None, fault=""):
    return subprocess.run(
        [PROGRAM, *map(str, words)],
        cwd=cwd,
        env=environment(fault),
        capture_output=True,
        check=False,
    )


def made(folder, *words, fault=""):
    """The JSON report of a command, which also leaves report.html in the folder."""
    finished = samebits(
        *words, "--report", "report.json", "--report", "report.html", cwd=folder, fault=fault
    )
    assert finished.returncode in (0, 1), finished.stderr
    return load(folder / "report.json")


def spoiled(folder, count, wrong):
    """The report of a check on a stream whose elements are wrong where wrong(indices) holds."""
    recipe = ["triton.randint", "--seed", 3]
    samebits("generate", *recipe, "--count", count, "-o", "values.npy", cwd=folder)
    values = np.load(folder / "values.npy")
    values[wrong(np.arange(count))] ^= 1
    np.save(folder / "values.npy", values)
    return made(folder, "check", "values.npy", *recipe)


def audited(folder, values, distribution):
    np.save(folder / "values.npy", values.astype(np.float32))
    return made(folder, "audit", "values.npy", "--distribution", distribution)


def case(name, status, **fields):
    result = {"id": name, "backend": "cpu", "layer": "recipe", "status": status, "seconds": 0.25}
    if status != "pass":
        result["reason"] = f"the reason of {name}"
    if status in ("fail", "waived"):
        result["cause"] = "wrong-block"
    if status not in ("pass", "skipped"):
        result["command"] = f"samebits run --filter {name}"
    return result | fields


def report(cases, **summary):
    names = ["version", "command_line", "system", "cpu", "vector_target", "compiler"]
    environment = {name: f"some {name}" for name in names}
    return {
        "format_version": 1,
        "environment": environment | {"started": "2026-01-02T03:04:05Z", "threads": 1, "gpu": None},
        "summary": {"problems": [], "seconds": 1.5} | summary,
        "cases": cases,
    }


def hostile_report(text):
    """With the text wherever a user's or a plug-in's words can be."""
    element = {"hex": text, "decimal": text}
    mismatch = {"index": "0", "operands": [element], "expected": element, "actual": element}
    shape = {"law": text, "count": 9, "band": 0.5, "gaps": [1], "quantiles": [[0, 0]]}
    shape |= {"landmarks": [[0, text]], "lowest": text, "highest": text}
    shared = {"backend": text, "layer": text, "reason": text, "pictures": {"shape": shape}}
    faulty = shared | {"cause": text, "command": text, "passes_with": text, "also_fits": [text]}
    faulty |= {"compared": 1, "mismatches": 1, "first_mismatches": [mismatch]}
    faulty |= {"other_faults": [{"cause": text, "reason": text}]}
    links = ["javascript:hacked=1", 'https://example.org/"><img src=x>', "https://example.org/?a&b"]
    cases = [case(text, status, **shared) for status in ("pass", "skipped")]
    cases += [case(text, status, **faulty) for status in ("fail", "fail", "error")]
    cases += [
        case(text, "waived", **faulty, waivers=[{"cause": text, "reason": text, "link": link}])
        for link in links
    ]
    result = report(cases, problems=[text], notes=[text])
    result["environment"] = dict.fromkeys(result["environment"], text) | {"threads": 1, "gpu": None}
    result["environment"]["backends"] = [{"name": text, "device": text, "versions": {text: text}}]
    return result


def converted(folder, source, extension):
    (folder / "source.json").write_text(json.dumps(source))
    path = folder / f"converted{extension}"
    finished = samebits("report", "convert", folder / "source.json", "-o", path)
    assert path.exists(), finished.stderr
    return path
