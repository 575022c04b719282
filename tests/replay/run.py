"""Runs the programs, and records their results or compares them with a recording.

    python run.py record RECORDING PROGRAMS...      on a GPU
    python run.py compare RECORDING PROGRAMS...     wherever "cuda" works

A program is a public function of one integer, which varies its seeds and sizes. It returns named
results. A tensor must have the recorded bits, unless its name ends in "~": that one has passed
through matrix products or sums, and need only be close. Anything else must print the same. Both of
PyTorch's generators must end in their recorded states.
"""

import argparse
import fnmatch
import hashlib
import importlib.util
import inspect
import json
import sys
import warnings
from pathlib import Path

import torch

SAMPLES = 24


def programs(path):
    spec = importlib.util.spec_from_file_location(f"programs_{path.stem}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return {
        f"{path.stem}.{name}": function
        for name, function in vars(module).items()
        if inspect.isfunction(function) and function.__module__ == spec.name and name[0] != "_"
    }


def described(name, result):
    if not isinstance(result, torch.Tensor):
        return {"text": str(result)}
    flat = result.detach().cpu().contiguous().flatten()
    if name.endswith("~"):
        samples = flat[:: max(1, len(flat) // SAMPLES)][:SAMPLES]
        return {"close": samples.double().tolist(), "eps": torch.finfo(flat.dtype).eps}
    bits = flat.view(torch.uint8).numpy().tobytes() if len(flat) else b""
    return {
        "type": f"{str(flat.dtype).removeprefix('torch.')}{list(result.shape)}",
        "sha256": hashlib.sha256(bits).hexdigest()[:24],
        "first": str(flat[:3].tolist()),
    }


def results(program, variant):
    torch.backends.cudnn.allow_tf32 = False
    torch.manual_seed(1000 + variant)
    found = {name: described(name, result) for name, result in program(variant).items()}
    seed, offset = torch.cuda.get_rng_state().view(torch.int64).tolist()
    found["cuda generator"] = {"seed": seed, "offset": offset}
    return found | {"cpu generator": described("", torch.rand(4))}


def agrees(got, recorded):
    if "close" not in recorded:
        return got == recorded
    allowed = max(2e-3, 8 * recorded["eps"]) * max(map(abs, recorded["close"]))
    return all(abs(a - b) <= allowed for a, b in zip(got["close"], recorded["close"], strict=True))


def differences(name, program, recording):
    """The results that differ, each as it is and as it was recorded."""
    got = results(program, recording["source"]["variant"])
    return {
        key: (got[key], recorded)
        for key, recorded in recording[name].items()
        if not agrees(got[key], recorded)
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("recording", type=Path)
    parser.add_argument("programs", type=Path, nargs="+")
    parser.add_argument("--variant", type=int, default=0, help="when recording")
    parser.add_argument("--only", default="*", help="a pattern of programs")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    found = {name: each for path in options.programs for name, each in programs(path).items()}
    chosen = {name: found[name] for name in fnmatch.filter(found, options.only)}
    if options.action == "record":
        gpu, variant = torch.cuda.get_device_name(), options.variant
        entries = {"source": {"gpu": gpu, "torch": torch.__version__, "variant": variant}}
        entries |= {name: results(program, variant) for name, program in chosen.items()}
        lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        options.recording.write_text("{" + ",\n".join(lines) + "\n}\n")
        return 0
    recording, agreeing = json.loads(options.recording.read_text()), 0
    for name, program in chosen.items():
        wrong = differences(name, program, recording)
        print(name, f"differs in {', '.join(wrong)}" if wrong else "agrees", flush=True)
        agreeing += not wrong
    print(f"{agreeing} of {len(chosen)} programs agree")
    return 0 if 0 < agreeing == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
