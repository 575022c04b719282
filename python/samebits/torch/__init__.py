"""What PyTorch draws on a CUDA device, bit for bit. This module does not import PyTorch."""

from samebits import _public
from samebits.torch._attention import attention_backend, attention_scale
from samebits.torch._generator import Generator, Options

__all__ = ["Generator", "Options", "attention_backend", "attention_scale"]

_public.adopt(__name__)
