"""Adds to tests/data/attention_choices.json which attention backend the installed PyTorch picks.

With no argument it asks on this machine's GPU. With a compute capability such as 86 it needs none:
the release's own code then runs against the recorder's stand-in for CUDA's runtime.
"""

import json
import random
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parent.parent / "tests" / "data" / "attention_choices.json"
# A call's answer is LETTERS[8·choice + flash + 2·efficient + 4·cudnn]. The choice is the number of
# an SDPBackend, and the others are 1 where that backend could take the call. "-" is a refusal.
LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEF"
HEAD_SIZES = [1, 4, 6, 8, 12, 20, 32, 72, 136, 160, 200, 224, 232, 264, *[64, 128, 192, 256] * 4]


def calls(count: int) -> Iterator[dict[str, Any]]:
    """Both sides of every limit in any release, named as the parameters of torch.attention."""
    pick = random.Random(0).choice
    for _ in range(count):
        heads, queries = pick([1, 4, 8] * 8 + [65536]), pick([1, 2, 37, 64, 128])
        key_heads, size = pick([heads] * 6 + [1, max(heads // 2, 1)]), pick(HEAD_SIZES)
        batches = [] if pick(range(20)) == 0 else [pick([1, 2] * 8 + [65535, 65536])]
        mask_rank = pick([0] * 10 + [2, 3, 3 + len(batches)])
        yield {
            "dtype": pick(["float16", "bfloat16"] * 4 + ["float32", "float32", "float64"]),
            "shape": [*batches, heads, queries, pick([queries] * 3 + [1, 2, 37, 128])],
            "p": pick([0, 0.1, 0.25, 0.25]),
            "head-size": size,
            "value-head-size": pick([size] * 8 + [128, 128, 64, 20]),
            "key-heads": key_heads,
            "enable-gqa": int(key_heads != heads and (key_heads > 1 or pick([True, False]))),
            "causal": pick([0, 0, 0, 1]),
            "requires-grad": pick([0, 1]),
            "mask-rank": mask_rank,
            "mask-requires-grad": pick([0, 0, 0, 1]) if mask_rank else 0,
            "deterministic": pick([0] * 15 + [1]),
        }


def answer(call: dict[str, Any]) -> str:
    import torch

    def tensor(shape: list[int], requires_grad: int) -> torch.Tensor:
        matrix = torch.empty(shape[-2:], dtype=getattr(torch, call["dtype"]), device="cuda")
        return matrix.expand(shape).requires_grad_(bool(requires_grad))

    *batches, heads, queries, keys = call["shape"]
    size, rank, grad = call["head-size"], call["mask-rank"], call["requires-grad"]
    arguments = [
        tensor([*batches, heads, queries, size], grad),
        tensor([*batches, call["key-heads"], keys, size], grad),
        tensor([*batches, call["key-heads"], keys, call["value-head-size"]], grad),
        tensor(call["shape"][-rank:], call["mask-requires-grad"]) if rank else None,
        float(call["p"]),
        bool(call["causal"]),
    ]
    core: Any = torch._C
    grouped = {"enable_gqa": bool(call["enable-gqa"])} if torch.__version__ >= "2.5" else {}
    if call["enable-gqa"] and not grouped:
        return "-"
    core._set_deterministic_algorithms(bool(call["deterministic"]))
    number = 8 * core._VariableFunctions._fused_sdp_choice(*arguments, **grouped)
    for bit, name in enumerate(("flash", "mem_efficient", "cudnn")):
        if can_use := getattr(core, f"_can_use_{name}_attention", None):
            number += can_use(core._SDPAParams(*arguments, *grouped.values()), False) << bit
    return LETTERS[number]


def add_answers(device: str | None) -> None:
    """`device` stands for the GPU's name. Devices that answer alike share an entry."""
    import torch

    data = json.loads(DATA.read_text()) if DATA.exists() else {"answers": {}}
    asked = list(calls(1200))
    with warnings.catch_warnings(action="ignore"):
        letters = "".join(map(answer, asked))
    capability = ".".join(map(str, torch.cuda.get_device_capability()))
    source = [torch.__version__.split("+")[0], capability, device or torch.cuda.get_device_name()]
    answers = {key: [s for s in found if s != source] for key, found in data["answers"].items()}
    answers.setdefault(letters, []).append(source)
    rows = ",\n".join(json.dumps(list(call.values()), separators=(",", ":")) for call in asked)
    entries = ",\n".join(
        f'"{key}":\n{json.dumps(found)}' for key, found in answers.items() if found
    )
    DATA.write_text(
        f'{{"letters": "{LETTERS}", "names": {json.dumps(list(asked[0]))},\n'
        f'"calls": [\n{rows}],\n"answers": {{\n{entries}}}}}\n'
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            from record.releases.torch_trace import Tracer

            tracer = Tracer(Path(scratch), int(sys.argv[1]))
            tracer.set_size(132, 2048)
        add_answers("stand-in" if sys.argv[1:] else None)
