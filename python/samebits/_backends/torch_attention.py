"""Recovers the dropout mask of scaled_dot_product_attention, which PyTorch does not return."""

import math
import warnings
from contextlib import nullcontext
from typing import Any

import torch

from .base import Unsupported


def attention_backends(names: str) -> Any:
    """A context that enables only the backends that are named."""
    if names == "auto":
        return nullcontext()
    if not hasattr(torch.nn, "attention"):  # Before 2.3.
        enabled = (name in names for name in ("flash", "math", "efficient"))
        return torch.backends.cuda.sdp_kernel(*enabled)
    members = [name if name == "math" else f"{name}_attention" for name in names.split(",")]
    backends = [getattr(torch.nn.attention.SDPBackend, name.upper()) for name in members]
    return torch.nn.attention.sdpa_kernel(backends)


def attention_mask(
    x: torch.Tensor,
    p: float,
    capability: float = 0,
    backend: str = "auto",
    head_size: int = 128,
    value_head_size: int = 0,
    key_heads: int = 0,
    enable_gqa: int = 0,
    requires_grad: int = 0,
    mask_rank: int = 0,
    *,
    is_causal: bool = False,
    generator: torch.Generator | None = None,
) -> torch.Tensor:
    """Which of the weights, shaped like `x`, attention keeps. Equal keys get equal weights, and
    values that are a piece of the identity matrix pass some columns of them on to the output."""
    if capability and not (
        x.is_cuda
        and torch.version.cuda
        and torch.cuda.get_device_capability(x.device) == divmod(round(10 * capability), 10)
    ):
        raise Unsupported("it is for a GPU of another architecture")
    *heads, queries, keys = (1, *x.shape) if x.ndim == 1 else x.shape
    kv_heads = [*heads[:-1], key_heads] if key_heads else heads
    step = value_head_size or head_size
    query = x.new_zeros((*heads, queries, head_size), requires_grad=bool(requires_grad))
    key, value = x.new_zeros((*kv_heads, keys, head_size)), x.new_zeros((*kv_heads, keys, step))
    bias = x.new_zeros(x.shape[-mask_rank:]) if mask_rank else None
    call = (query, key, value, bias, p, is_causal)
    grouped: dict[str, Any] = {"enable_gqa": True} if enable_gqa else {}
    default = torch if x.device.type == "cpu" else getattr(torch, x.device.type)
    state = default.get_rng_state()
    kept = x.new_empty((*heads, queries, keys), dtype=torch.bool)
    with attention_backends(backend), warnings.catch_warnings(action="ignore"):
        try:
            torch._fused_sdp_choice(*call, **grouped)
        except RuntimeError as error:
            raise Unsupported(
                "PyTorch does not give this call to that attention backend"
            ) from error
        for first in range(0, keys, step):
            value.zero_()[..., first:, :].diagonal(0, -2, -1).fill_(1)
            default.set_rng_state(state)
            out = torch.nn.functional.scaled_dot_product_attention(*call, **grouped)
            kept[..., first : first + step] = out[..., : keys - first] > 0
    return kept.view(torch.uint8).view(x.shape)


def backend_mask(
    backend: str, x: torch.Tensor, p: float, capability: float = 0, *, generator: None
) -> torch.Tensor:
    """The mask of one backend, all of which want four dimensions."""
    *heads, queries, keys = x[None].shape
    matrices = x if x.ndim == 4 else x.view(1, math.prod(heads), queries, keys)
    return attention_mask(matrices, p, capability, backend).view(x.shape)


def is_available(backend: str, device: torch.device) -> bool:
    """Whether the device has that backend, and its mask there is known."""
    if device.type != "cuda" or not torch.version.cuda or not hasattr(torch.nn, "attention"):
        return False
    major, minor = torch.cuda.get_device_capability(device)
    if backend == "cudnn":
        return (major, minor) == (9, 0) and torch.__version__ >= "2.11"
    return backend != "flash" or major >= 8
