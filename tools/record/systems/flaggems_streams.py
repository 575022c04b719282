"""What the package flag_gems draws, through its own functions."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import triton
import triton.language as tl

from record.backends import backend_module
from record.gpu import Gpu, fields_of, poisoned
from record.system import Answer, System
from record.vectors import Entry, Question, as_hex

GPU = Gpu()  # First, because importing flag_gems without one fails obscurely.

import flag_gems  # noqa: E402
from flag_gems.utils.random_utils import philox_backend_seed_offset, uniform  # noqa: E402

KERNELS = {
    "flaggems.rand": ("rand", "rand_kernel"),
    "flaggems.uniform": ("uniform_", "uniform_kernel"),
    "flaggems.dropout": ("dropout", "dropout_forward_kernel"),
    "flaggems.cauchy": ("cauchy_", "cauchy_kernel"),
}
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


@contextlib.contextmanager
def block_of(recipe: str, params: Entry) -> Iterator[None]:
    """Overrules the package's choice of BLOCK if the case names one, and its autotuner always."""
    function, name = KERNELS[recipe]
    kernel = getattr(sys.modules[getattr(flag_gems, function).__module__], name)
    block = params.get("block", DEFAULT_BLOCK)
    with contextlib.ExitStack() as stack:
        if hasattr(kernel, "configs"):
            only = [triton.Config({"BLOCK": block})]
            stack.enter_context(mock.patch.object(kernel, "configs", only))
        elif "block" in params:
            stack.enter_context(mock.patch.dict(kernel.values, BLOCK=lambda _: block))
        yield


def reals(params: Entry, **defaults: float) -> list[float]:
    return [float(params.get(name, default)) for name, default in defaults.items()]


def draw(recipe: str, params: Entry, x: Any) -> Any:
    match recipe:
        case "flaggems.rand":
            return flag_gems.rand(x.shape, dtype=x.dtype, device=x.device)
        case "flaggems.uniform":
            return flag_gems.uniform_(x, *reals(params, low=0, high=1))
        case "flaggems.dropout":
            return flag_gems.dropout(x.fill_(1), *reals(params, p=0.5))[1].view(torch.uint8)
    return flag_gems.cauchy_(x, *reals(params, median=0, sigma=1))


def draw_restated_cauchy(params: Entry, x: Any) -> Any:
    count, block = x.numel(), params.get("block", DEFAULT_BLOCK)
    state = philox_backend_seed_offset(triton.cdiv(count, 4))
    law = reals(params, median=0, sigma=1)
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
        x = poisoned(params["count"], params.get("dtype", "float32"))
        GPU.seed(params)
        if recipe == "flaggems.cauchy" and not hasattr(flag_gems, "cauchy_"):
            values = draw_restated_cauchy(params, x)
            source = source | {"kernel": "a restatement of FlagGems' cauchy_kernel"}
        else:
            with block_of(recipe, params):
                values = draw(recipe, params, x)
        next_offset = str(GPU.generator.get_offset())
        return Answer(fields_of(values, params) | {"next_offset": next_offset}, source)
