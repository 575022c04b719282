"""One piece of memory, seen as a tensor of the CPU or of the stand-in device."""

from torch import Tensor

from samebits import _core
from samebits.torch._replay import private
from samebits.torch._replay.refusal import refusal

# `lent` has a bit for each, and one for the CPU.
MAX_DEVICES = 63


def _mend(tensor: Tensor, alias: Tensor | None, index: int) -> Tensor:
    if alias is not None:
        return alias.conj() if tensor.is_conj() else alias
    if tensor.is_nested or tensor.is_sparse:
        return private.rebuilt(tensor, lambda part: moved(part, index))
    raise refusal(f"a tensor of {tensor.layout} and {tensor.dtype}", "DLPack cannot describe it")


_relabeller = _core.Relabeller(Tensor, _mend)
moved, lent = _relabeller.moved, _relabeller.lent
