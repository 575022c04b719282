"""Where CUDA lays a result out otherwise than the CPU. A later draw follows its input's strides."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from samebits.torch._replay import private

# The result that is row-major on a GPU, whatever the input is.
_ROW_MAJOR = {"_linalg_svd": 2, "linalg_eig": 1} | dict.fromkeys(
    """channel_shuffle max_unpool2d max_unpool3d pixel_shuffle pixel_unshuffle reflection_pad2d
    reflection_pad3d replication_pad2d replication_pad3d""".split(),
    0,
)


def suits_cudnn(x: Tensor) -> bool:
    return bool(torch.backends.cudnn.enabled and x.dtype != torch.float64)


def _row_major(out: Tensor, *_: Any) -> Tensor:
    return out.contiguous()


def _convolution(out: Tensor, x: Tensor, *args: Any) -> Tensor:
    """Only cuDNN keeps the channels last."""
    _, _, stride, _, _, _, output_padding, *_ = args
    has_wide_padding = any(pad >= step for pad, step in zip(output_padding, stride, strict=False))
    return out if suits_cudnn(x) and not has_wide_padding else out.contiguous()


def _batch_norm(out: Tensor, x: Tensor, weight: Tensor | None, bias: Tensor | None, *_: Any) -> Any:
    """cuDNN lays it out as the CPU does, and PyTorch's own kernel like the input."""
    has_wide_weights = weight is not None and bias is not None and weight.element_size() > 2
    if (
        has_wide_weights
        and x.ndim > 2
        and x.dtype != torch.bfloat16
        and torch.backends.cudnn.enabled
    ):
        return out
    like = torch.empty_like(x)
    return out if like.stride() == out.stride() else like.copy_(out)


_BY_CALL: dict[str, Callable[..., Tensor]] = {
    "convolution": _convolution,
    "native_batch_norm": _batch_norm,
}


def as_on_cuda(name: str, op: private.Operator) -> Callable[..., Any]:
    """`op` on the CPU's tensors."""
    call = private.dispatcher(op)
    if name not in _ROW_MAJOR and name not in _BY_CALL:
        return call
    position = _ROW_MAJOR.get(name, 0)
    lay_out: Callable[..., Tensor] = _BY_CALL.get(name, _row_major)

    def laid_out(*args: Any, **kwargs: Any) -> Any:
        result = call(*args, **kwargs)
        if isinstance(result, Tensor):
            return lay_out(result, *args)
        return (*result[:position], lay_out(result[position], *args), *result[position + 1 :])

    return laid_out
