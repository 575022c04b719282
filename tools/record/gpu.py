"""The card. PyTorch provides its memory to every system."""

import ctypes
import functools
import shutil
import subprocess
from collections.abc import Callable
from typing import Any

import torch

from record.system import Unavailable
from record.vectors import Entry, describe


class Gpu:
    def __init__(self) -> None:
        if torch.version.cuda is None or not torch.cuda.is_available():
            raise Unavailable("PyTorch finds no NVIDIA GPU")
        torch.zeros(1, device="cuda")  # Makes the context, which the driver's calls rely on.
        self.properties = torch.cuda.get_device_properties(0)
        self.capability: int = 10 * self.properties.major + self.properties.minor
        self.generator = torch.cuda.default_generators[0]
        self.size = {
            "sm-count": self.properties.multi_processor_count,
            "threads-per-sm": self.properties.max_threads_per_multi_processor,
        }
        self.source = {"gpu": str(self.properties.name)}
        if shutil.which("nvidia-smi"):
            query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
            self.source["driver"] = subprocess.check_output(query, text=True).split()[0]

    def seed(self, params: Entry) -> None:
        self.generator.manual_seed(int(params.get("seed", 0)))
        self.generator.set_offset(int(params.get("offset", 0)))


def poisoned(count: int, dtype: str) -> Any:
    """A flat tensor in which an element that is never written shows."""
    element = getattr(torch, dtype)
    if count == 0:
        return torch.empty(0, dtype=element, device="cuda")
    raw = torch.full((count * element.itemsize,), 0xA5, dtype=torch.uint8, device="cuda")
    return raw.view(element)


def fields_of(values: Any, params: Entry) -> Entry:
    """Describes a tensor in row-major order, or the slice of it that `params` names."""
    if "slice" in params:
        begin, end = map(int, params["slice"].split(":"))
        values = values.reshape(-1)[begin:end]
    flat = torch.empty(values.numel(), dtype=values.dtype, device=values.device)
    flat.view(values.shape).copy_(values)
    raw = flat.view(torch.uint8).cpu().numpy()
    return describe(raw.data, str(values.dtype).removeprefix("torch."), values.element_size())


@functools.cache
def library(name: str) -> Callable[..., None]:
    """Calls a C library's functions by name, and raises where one returns an error."""
    try:
        functions = ctypes.CDLL(name)
    except OSError as error:
        raise Unavailable(f"{name} cannot be loaded") from error

    def call(function: str, *arguments: object) -> None:
        if status := getattr(functions, function)(*arguments):
            raise RuntimeError(f"{function} returned {status}")

    return call
