"""Attention with the dropout mask, and the output's layout, of the backend that PyTorch picks."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.backends import cuda
from torch.nn import functional

from samebits.torch._attention import attention_backend, attention_scale
from samebits.torch._generator import Generator
from samebits.torch.aten._dropout import dropout

_IS_ENABLED = {
    "flash": cuda.flash_sdp_enabled,
    "efficient": cuda.mem_efficient_sdp_enabled,
    "math": cuda.math_sdp_enabled,
    "cudnn": cuda.cudnn_sdp_enabled,
}
BACKENDS = tuple(_IS_ENABLED)


class Attention:
    """One call of `scaled_dot_product_attention`."""

    def __init__(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        attn_mask: Tensor | None = None,
        dropout_p: float = 0.0,
        is_causal: bool = False,
        *,
        scale: float | None = None,
        enable_gqa: bool = False,
    ) -> None:
        if not query.dtype == key.dtype == value.dtype:
            raise ValueError("query, key and value must have the same dtype")
        if is_causal and attn_mask is not None:
            raise ValueError("attn_mask must not be set when is_causal is")
        self.query, self.key, self.value, self.mask = query, key, value, attn_mask
        self.p, self.is_causal, self.scale = dropout_p, is_causal, scale
        self.enable_gqa = enable_gqa

    def _suits_fused_kernels(self) -> bool:
        """What `attention_backend` takes for granted."""
        tensors = self.query, self.key, self.value
        if len({(each.ndim, *map(int, each.shape[:-3])) for each in tensors}) > 1:
            return False
        if self.query.ndim > 2 and self.key.shape[-3] != self.value.shape[-3]:
            return False
        if self.mask is not None and self.mask.stride(-1) != 1:
            return False
        return all(each.stride(-1) == 1 and each.numel() > 0 for each in tensors)

    def backend(self, among: Sequence[str] = BACKENDS, **machine: Any) -> str:
        """PyTorch's choice `among` the backends that are enabled."""
        enabled = [name for name in among if _IS_ENABLED[name]()]
        query, key, value, mask = self.query, self.key, self.value, self.mask
        if not (enabled and 3 <= query.ndim <= 4 and self._suits_fused_kernels()):
            if "math" not in enabled:
                raise ValueError("no enabled backend takes this attention")
            return "math"
        has_gradient = torch.is_grad_enabled() and any(x.requires_grad for x in (query, key, value))
        return attention_backend(
            self.p,
            [*map(int, query.shape[:-1]), int(key.shape[-2])],
            backend=",".join(enabled),
            dtype=query.dtype,
            head_size=int(query.shape[-1]),
            value_head_size=int(value.shape[-1]),
            key_heads=int(key.shape[-3]),
            enable_gqa=int(self.enable_gqa),
            causal=int(self.is_causal),
            requires_grad=int(has_gradient),
            mask_rank=0 if mask is None else mask.ndim,
            mask_requires_grad=int(mask is not None and mask.requires_grad),
            deterministic=int(torch.are_deterministic_algorithms_enabled()),
            **machine,
        )

    def dropping(self, drop: Callable[[Tensor], Tensor]) -> Tensor:
        """The output, with `drop` applied to the weights. It is computed in 32 bits or more."""
        wide = torch.promote_types(self.query.dtype, torch.float32)
        query, key, value = (each.to(wide) for each in (self.query, self.key, self.value))
        if self.enable_gqa and key.shape[-3] != query.shape[-3]:
            key = key.repeat_interleave(query.shape[-3] // key.shape[-3], -3)
            value = value.repeat_interleave(query.shape[-3] // value.shape[-3], -3)
        scale = query.shape[-1] ** -0.5 if self.scale is None else self.scale
        scores = (query * scale) @ key.mT
        if self.is_causal:
            scores = scores + scores.new_full(scores.shape[-2:], -math.inf).triu(1)
        if self.mask is None:
            weights = scores.softmax(-1)
        else:
            is_bool = self.mask.dtype == torch.bool
            scores = scores.where(self.mask, -math.inf) if is_bool else scores + self.mask
            is_hidden = scores.isneginf().all(-1, keepdim=True)
            weights = scores.masked_fill(is_hidden, 0).softmax(-1).masked_fill(is_hidden, 0)
        return (drop(weights) @ value).to(self.query.dtype)

    def keeping(self, backend: str, keep: Tensor) -> Tensor:
        """The output of a fused `backend` whose mask is `keep`."""
        factor = attention_scale(backend, self.p, self.query.dtype)
        return self.dropping(lambda weights: (weights * keep).mul_(factor))

    def laid_out(self, backend: str, out: Tensor) -> Tensor:
        """`out` with the backend's strides, on which the mask of a later dropout depends."""
        size, heads = out.shape[-1], out.ndim - 3
        if backend == "math":
            return out.contiguous()
        if backend == "flash" and size % 8:
            return functional.pad(out, (0, -size % 8)).contiguous()[..., :size]
        if backend == "efficient":
            order = [*range(heads), heads + 1, heads, heads + 2]
        else:
            order = list(torch.empty_like(self.query).dim_order())
        return out.permute(order).contiguous().permute(sorted(range(out.ndim), key=order.index))


def attention_mask(
    backend: str, query: Tensor, key: Tensor, p: float, *, generator: Generator, **machine: Any
) -> Tensor:
    """What a fused backend keeps of the weights."""
    size = *query.shape[:-1], key.shape[-2]
    call = machine if backend == "cudnn" else {}
    keep = generator.attention_mask(p, size, backend=backend, dtype=query.dtype, **call)
    return torch.from_dlpack(keep).to(query.device)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
    generator: Generator,
    capability: str | None = None,
) -> Tensor:
    """`capability`, such as "9.0", is needed where GPUs of the generator's size differ in it."""
    call = Attention(
        query, key, value, attn_mask, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa
    )
    backend = call.backend(gpu=generator.gpu, torch=generator.torch, capability=capability)
    if dropout_p == 0:
        out = call.dropping(lambda weights: weights)
    elif backend == "math":
        out = call.dropping(lambda weights: dropout(weights, dropout_p, True, generator=generator))
    else:
        keep = attention_mask(
            backend, query, key, dropout_p, generator=generator, capability=capability
        )
        out = call.keeping(backend, keep)
    return call.laid_out(backend, out)
