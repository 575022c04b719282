"""Work on several devices: DataParallel's transfers, and the device of a backward pass."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from samebits.torch._replay import machine, private


def _broadcast(tensors: list[Tensor], devices: list[int], _: int) -> list[list[Tensor]]:
    return [[each.detach().cuda(index) for each in tensors] for index in devices]


def _scatter(tensor: Tensor, devices: list[int], sizes: Any, dim: int, _: Any) -> list[Tensor]:
    chunks = tensor.split(sizes, dim) if sizes else tensor.chunk(len(devices), dim)
    return [chunk.cuda(index) for chunk, index in zip(chunks, devices, strict=False)]


def _gather(tensors: list[Tensor], dim: int, index: int) -> Tensor:
    return torch.cat([each.cpu() if index == -1 else each.cuda(index) for each in tensors], dim)


def _follow(gradients: Sequence[Tensor | None]) -> None:
    if first := [each for each in gradients if each is not None and each.is_cuda]:
        machine.current().exchange_device(first[0].get_device())


@contextlib.contextmanager
def _backward(roots: Sequence[Any]) -> Iterator[None]:
    """On a GPU each node runs on its device's thread. A backend in Python has only one such thread,
    so all run on the caller's, whose current device follows them."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(torch.autograd.set_multithreading_enabled(False))
        if len((gpu := machine.current()).generators) > 1:
            stack.callback(gpu.exchange_device, gpu.current_device())
            left = [each.grad_fn if isinstance(each, Tensor) else each.node for each in roots]
            seen = {None}
            while left:
                if (node := left.pop()) not in seen:
                    seen.add(node)
                    stack.enter_context(node.register_prehook(_follow))
                    left += (each for each, _ in node.next_functions)
        yield


def patches() -> Iterator[private.Patch]:
    yield private.engine_patch(_backward)
    yield from private.transfer_patches(_broadcast, _scatter, _gather)
