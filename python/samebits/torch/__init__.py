"""What PyTorch draws on a CUDA device, bit for bit. Importing this does not import PyTorch."""

from samebits import _public
from samebits.torch._attention import attention_backend, attention_scale
from samebits.torch._generator import Generator
from samebits.torch._options import Options
from samebits.torch._programs import NotModelled, replay, trace

__all__ = [
    "Generator",
    "NotModelled",
    "Options",
    "attention_backend",
    "attention_scale",
    "replay",
    "trace",
]

_public.adopt(__name__)
