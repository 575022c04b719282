"""Has the GPU do what torch_trace.py saw another release of PyTorch ask of it."""

import functools
import json
from ctypes import addressof, byref, c_void_p, create_string_buffer
from pathlib import Path
from typing import Any

import numpy as np
import torch

from record.gpu import library, poisoned
from record.releases.torch_trace import BASE, MANIFEST, key_of
from record.system import Unavailable
from record.vectors import Entry, Question

MAX_DYNAMIC_SHARED_BYTES = 8  # In CUfunction_attribute.


@functools.cache
def traces_in(folder: Path) -> dict[str, Entry]:
    traces: dict[str, Entry] = json.loads((folder / MANIFEST).read_text())
    return traces


@functools.cache
def module_of(image: Path) -> c_void_p:
    module = c_void_p()
    library("libcuda.so.1")("cuModuleLoadData", byref(module), image.read_bytes())
    return module


def memory_like_traced(size: int) -> Any:
    """At a multiple of 2^32, as BASE is, so that only the high halves of pointers move: an int
    whose padding holds what is left of a pointer looks like one, and must keep its value."""
    memory = poisoned(size + 2**32, "uint8")
    return memory[-memory.data_ptr() % 2**32 :][:size]


def relocated(argument: bytes, memory: Any) -> bytes:
    """With each aligned word that points into the traced memory pointing into `memory`."""
    words = np.frombuffer(argument, np.uint64, len(argument) // 8)
    is_pointer = (words >= BASE) & (words <= BASE + len(memory))
    moved = np.where(is_pointer, words - np.uint64(BASE) + np.uint64(memory.data_ptr()), words)
    return moved.tobytes() + argument[words.nbytes :]


def launch(step: Entry, folder: Path, memory: Any) -> None:
    call, function = library("libcuda.so.1"), c_void_p()
    call(
        "cuModuleGetFunction",
        byref(function),
        module_of(folder / step["image"]),
        step["kernel"].encode(),
    )
    call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_BYTES, step["shape"][-1])
    buffers = [
        create_string_buffer(relocated(bytes.fromhex(each), memory)) for each in step["arguments"]
    ]
    pointers = (c_void_p * len(buffers))(*map(addressof, buffers))
    call("cuLaunchKernel", function, *step["shape"], None, pointers, None)


def replay(kernels: Path | None, question: Question) -> tuple[Any, Entry]:
    """The tensor that the question's release draws, and its trace."""
    folder = kernels and kernels / f"torch-{question.fields['params']['torch']}"
    if not folder or not folder.is_dir():
        raise Unavailable("it is of a PyTorch release that is neither installed nor in --kernels")
    trace = traces_in(folder).get(key_of(question))
    if trace is None:
        raise Unavailable("--kernels has no trace of it")
    memory = memory_like_traced(trace["memory"])
    for step in trace["steps"]:
        if "kernel" in step:
            launch(step, folder, memory)
        elif "bytes" in step:
            data = torch.tensor(np.frombuffer(bytes.fromhex(step["bytes"]), np.uint8))
            memory[step["to"] :][: len(data)] = data
        else:
            memory[step["to"] :][: step["size"]] = memory[step["from"] :][: step["size"]]
    elements = memory[trace["start"] :].view(getattr(torch, trace["dtype"]))
    return elements.as_strided(trace["shape"], trace["strides"]), trace
