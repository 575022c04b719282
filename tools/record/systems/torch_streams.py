"""What PyTorch's samplers draw from its default generator. The largest cases need 40 GB."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from record.backends import backend_module
from record.gpu import Gpu, fields_of
from record.system import Answer, System
from record.vectors import Entry, Question


def draw(recipe: str, params: Entry) -> Any:
    shape = [int(size) for size in str(params.get("shape", params["count"])).split(",")]
    dtype = getattr(torch, params.get("dtype", "int64" if recipe == "torch.randint" else "float32"))
    if "strides" in params:
        strides = [int(stride) for stride in str(params["strides"]).split(",")]
        x = torch.empty_strided(shape, strides, dtype=dtype, device="cuda")
    else:
        x = torch.empty(shape, dtype=dtype, device="cuda")
    return backend_module("torch_calls").draw(recipe, params, x)


class TorchStreams(System):
    def __init__(self, questions: Sequence[Question], kernels: Path | None) -> None:
        self._gpu = Gpu()
        self._source = self._gpu.source | {"torch": str(torch.__version__)}

    def answer(self, question: Question) -> Answer:
        recipe, params = question.fields["recipe"], question.fields["params"]
        state = question.fields.get("state_before")
        generator = self._gpu.generator
        torch.cuda.empty_cache()
        try:
            self._gpu.seed(params)
            if state:
                generator.set_state(torch.tensor(list(bytes.fromhex(state)), dtype=torch.uint8))
            values = draw(recipe, params)
        except torch.cuda.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError):
            torch.cuda.synchronize()  # Raises in turn if the GPU failed, which is no refusal.
            return Answer({"refused": True}, self._source)
        size = {
            "sm-count": self._gpu.properties.multi_processor_count,
            "threads-per-sm": self._gpu.properties.max_threads_per_multi_processor,
        }
        fields = {"params": params | size, **fields_of(values, params)}
        fields["next_offset"] = str(generator.get_offset())
        if state:
            fields["state_after"] = bytes(generator.get_state().tolist()).hex()
        return Answer(fields, self._source)
