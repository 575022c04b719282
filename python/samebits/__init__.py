"""The very bits that GPU random kernels produce, on any CPU."""

from samebits._arrays import BFloat16Array
from samebits._core import __version__

__all__ = ["BFloat16Array", "__version__"]
