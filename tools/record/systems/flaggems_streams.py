"""What the package flag_gems draws, through its own functions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl

from record.backends import backend_module
from record.gpu import Gpu, fields_of, poisoned
from record.releases.torch_trace import release_of
from record.system import Answer, System, Unavailable
from record.systems.torch_streams import repeated
from record.vectors import Entry, Question, as_hex

GPU = Gpu()  # First, because importing flag_gems without one fails obscurely.

import flag_gems  # noqa: E402
from flag_gems.utils.random_utils import philox_backend_seed_offset, uniform  # noqa: E402

calls = backend_module("flaggems_calls")
DEFAULT_BLOCK = 1024

uniform_to_cauchy = backend_module("triton_kernels").uniform_to_cauchy


@triton.jit(do_not_specialize=["seed", "offset"])
def restated_cauchy(
    out: tl.tensor,
    count: tl.tensor,
    seed: tl.tensor,
    offset: tl.tensor,
    median: tl.tensor,
    sigma: tl.tensor,
    block: tl.constexpr,
) -> None:
    """For the releases that have no cauchy_."""
    lane = tl.arange(0, block)
    uniforms = uniform(seed, offset, tl.program_id(0) * block + lane)
    for j in tl.static_range(4):
        i = (tl.program_id(0) * 4 + j) * block + lane
        tl.store(out + i, uniform_to_cauchy(uniforms[j], median, sigma), mask=i < count)


@triton.jit(do_not_specialize=["seed", "philox_offset", "offset"])
def call_uniform(
    out: tl.tensor, seed: tl.tensor, philox_offset: tl.tensor, offset: tl.tensor
) -> None:
    uniforms = uniform(seed, philox_offset, offset + tl.program_id(0))
    for j in tl.static_range(4):
        tl.store(out + 4 * tl.program_id(0) + j, uniforms[j])


def draw(recipe: str, params: Entry, inputs: Entry, x: Any) -> Any:
    shape = [int(size) for size in str(params.get("shape", params["count"])).split(",")]
    read = [*shape[:-1], int(params.get("categories", shape[-1]))]
    tensors = {name: repeated(numbers, read) for name, numbers in inputs.items()}
    tuned = {"block": DEFAULT_BLOCK} if recipe == "flaggems.cauchy" else {}
    return calls.draw(recipe, tuned | params, x.view(shape), **tensors)


def draw_restated_cauchy(params: Entry, x: Any) -> Any:
    count, block = x.numel(), params.get("block", DEFAULT_BLOCK)
    state = philox_backend_seed_offset(triton.cdiv(count, 4))
    law = float(params.get("median", 0)), float(params.get("sigma", 1))
    restated_cauchy[(triton.cdiv(count, 4 * block),)](x, count, *state, *law, block)
    return x


def helper_fields(params: Entry) -> Entry:
    out = poisoned(params["count"], "float32")
    integers = [int(params[name]) for name in ("seed", "philox-offset", "offset")]
    call_uniform[(params["count"] // 4,)](out, *integers)
    return {"type": "float32", "elements": as_hex(out.cpu().numpy().view("u4"), 4)}


class FlagGemsStreams(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        self._source = GPU.source | {
            "triton": triton.__version__,
            "flag_gems": flag_gems.__version__,
        }

    def answer(self, question: Question) -> Answer:
        recipe, params = question.fields.get("recipe"), question.fields["params"]
        if recipe is None:
            return Answer(helper_fields(params), self._source)
        source = self._source
        if params.get("flaggems", flag_gems.__version__) != flag_gems.__version__:
            raise Unavailable(f"FlagGems {params['flaggems']} is not installed")
        x = poisoned(params["count"], params.get("dtype", "float32"))
        GPU.seed(params)
        if recipe == "flaggems.cauchy" and not hasattr(flag_gems, "cauchy_"):
            values = draw_restated_cauchy(params, x)
            source = source | {"kernel": "a restatement of FlagGems' cauchy_kernel"}
        elif hasattr(flag_gems, calls.CALLS[recipe].name):
            values = draw(recipe, params, question.fields.get("inputs", {}), x)
        else:
            raise Unavailable(f"this release has no {calls.CALLS[recipe].name}")
        next_offset = str(GPU.generator.get_offset())
        fields = fields_of(values, params) | {"next_offset": next_offset}
        found = GPU.size if "sm-count" in params else {}
        if recipe == "flaggems.randperm":  # Its keys are PyTorch's.
            found = found | {"torch": release_of(torch.__version__)}
        if found:
            fields["params"] = params | found
        return Answer(fields, source)
