"""Other libraries' operators, and `torch.distributed`, on the stand-in device."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import torch
from torch import distributed

from samebits.torch._replay import device, private
from samebits.torch._replay.private import Patch
from samebits.torch._replay.refusal import refuser


def _cuda_kernel(name: str, *args: Any, **kwargs: Any) -> Any:
    return private.kernel(name, "CUDA")(*args, **kwargs)


def patches(stack: contextlib.ExitStack) -> Iterator[Patch]:
    """A CUDA kernel in Python serves the stand-in too, and comes before a default one."""
    implement = torch.library.Library.impl

    def mirror(name: str) -> None:
        if not name.startswith("aten::"):
            library = stack.enter_context(private.library(name.partition("::")[0]))
            private.implement(library, name, functools.partial(_cuda_kernel, name), device.KEY)

    def implement_both(
        self: Any, op_name: Any, fn: Any, dispatch_key: str = "", **how: Any
    ) -> None:
        implement(self, op_name, fn, dispatch_key, **how)
        if (dispatch_key or self.dispatch_key) == "CUDA":
            name = op_name if isinstance(op_name, str) else op_name.name()
            mirror(f"{self.ns}::{name.rpartition('::')[2]}")

    for name in private.python_kernels("CUDA"):
        mirror(name)
    yield torch.library.Library, "impl", implement_both
    if distributed.is_available():
        refuse = refuser(
            "torch.distributed", "replay each rank's work in a process without a group"
        )
        for module in distributed, distributed.distributed_c10d, distributed.device_mesh:
            yield module, "init_process_group", refuse
