"""Assertions for tests of random kernels. They need no pytest, but `pytest --samebits-report FILE`
collects them in a report."""

from samebits import _public
from samebits._core import Unsupported
from samebits.testing._checks import assert_conj, assert_same_bits
from samebits.testing._reproducers import Call
from samebits.testing._sound import assert_sound

__all__ = ["Call", "Unsupported", "assert_conj", "assert_same_bits", "assert_sound"]

_public.adopt(__name__)
