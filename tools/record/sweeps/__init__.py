"""The Triton kernels that evaluate the primitives and digest their sweeps."""

import triton

from record.system import Unavailable

if tuple(map(int, triton.__version__.split(".")[:2])) < (3, 6):
    raise Unavailable(f"the kernels need Triton 3.6 or later, not {triton.__version__}")
