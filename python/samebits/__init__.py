"""The very bits that GPU random kernels produce, on any CPU.

`samebits.triton` and `samebits.torch` have the calls of Triton and PyTorch, under their own names.
`Recipe` and `generate` reach every stream by the name that the command line uses.
"""

# First, so that a C++ library newer than the system's, such as conda's, is the one that is loaded.
import numpy as _numpy  # noqa: F401

from samebits import _public, curand

# These two stay out of __all__, where they would hide the real packages.
from samebits import torch as torch
from samebits import triton as triton
from samebits._arrays import BFloat16Array
from samebits._core import __version__
from samebits._elementwise import conj
from samebits._identify import Identification, identify
from samebits._program import get_include
from samebits._recipes import (
    Distribution,
    Gpu,
    ParameterInfo,
    Recipe,
    RecipeInfo,
    generate,
    gpus,
    recipes,
)

__all__ = [
    "BFloat16Array",
    "Distribution",
    "Gpu",
    "Identification",
    "ParameterInfo",
    "Recipe",
    "RecipeInfo",
    "__version__",
    "conj",
    "curand",
    "generate",
    "get_include",
    "gpus",
    "identify",
    "recipes",
]

_public.adopt(__name__)
