from typing import Any

from samebits._arrays import Array

__version__: str

# arrays.cpp

def as_bfloat16(bits: object) -> Any: ...
def as_array(array: object, name: str) -> Array: ...
