"""What PyTorch's samplers draw from its default generator. The largest cases need 40 GB.

The installed release is asked the cases that name it or none. The others are replayed.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from record.backends import backend_module
from record.gpu import Gpu, fields_of
from record.releases.torch_replay import replay
from record.releases.torch_trace import release_of
from record.system import Answer, System
from record.vectors import Entry, Question


def repeated(numbers: list[float | str], shape: list[int]) -> torch.Tensor:
    """An input that has the numbers over and over, in row-major order."""
    once = torch.tensor([*map(float, numbers)], dtype=torch.float64, device="cuda")
    if len(numbers) in (1, shape[-1]):
        return once
    return once.repeat(math.prod(shape) // len(numbers) + 1)[: math.prod(shape)].view(shape)


def draw(recipe: str, params: Entry, inputs: Entry) -> Any:
    shape = [int(size) for size in str(params.get("shape", params["count"])).split(",")]
    default = "int64" if recipe in ("torch.randint", "torch.randperm") else "float32"
    dtype = getattr(torch, params.get("dtype", default))
    if "strides" in params:
        strides = [int(stride) for stride in str(params["strides"]).split(",")]
        x = torch.empty_strided(shape, strides, dtype=dtype, device="cuda")
    else:
        x = torch.empty(shape, dtype=dtype, device="cuda")
    read = [*shape[:-1], int(params.get("categories", shape[-1]))]
    tensors = {name: repeated(numbers, read) for name, numbers in inputs.items()}
    return backend_module("torch_calls").draw(recipe, params, x, **tensors)


class TorchStreams(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        self._gpu = Gpu()
        self._source = self._gpu.source | {"torch": str(torch.__version__)}
        self._release = release_of(torch.__version__)
        self._kernels = kernels

    def _replayed(self, question: Question) -> Answer:
        values, trace = replay(self._kernels, question)
        fields = fields_of(values, question.fields["params"])
        if not question.fields["recipe"].startswith("torch.func."):  # They have no generator.
            fields["next_offset"] = str(trace["next_offset"])
        return Answer(fields, self._gpu.source | {"torch": trace["version"]})

    def answer(self, question: Question) -> Answer:
        recipe, params = question.fields["recipe"], question.fields["params"]
        if params.get("torch", self._release) != self._release:
            return self._replayed(question)
        state = question.fields.get("state_before")
        generator = self._gpu.generator
        torch.cuda.empty_cache()
        try:
            self._gpu.seed(params)
            if state:
                generator.set_state(torch.tensor(list(bytes.fromhex(state)), dtype=torch.uint8))
            values = draw(recipe, params, question.fields.get("inputs", {}))
        except torch.cuda.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError):
            torch.cuda.synchronize()  # Raises in turn if the GPU failed, which is no refusal.
            return Answer({"refused": True}, self._source)
        layout = backend_module("torch_calls").CALLS[recipe].layout.split()
        size = {name: value for name, value in self._gpu.size.items() if name in layout}
        fields = {"params": params | size | {"torch": self._release}, **fields_of(values, params)}
        fields["next_offset"] = str(generator.get_offset())
        if state:
            fields["state_after"] = bytes(generator.get_state().tolist()).hex()
        return Answer(fields, self._source)
