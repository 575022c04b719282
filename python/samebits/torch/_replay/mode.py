"""Entering and leaving a replay."""

import contextlib
import copyreg
import warnings
from collections.abc import Iterable, Iterator
from unittest import mock

import torch

from samebits.torch._replay import autocast, device, disguise, draws, layers, machine, private
from samebits.torch._replay.private import Patch


def apply(stack: contextlib.ExitStack, patches: Iterable[Patch]) -> None:
    for target, name, value in patches:
        stack.enter_context(mock.patch.object(target, name, value, create=True))


def _install(stack: contextlib.ExitStack) -> None:
    """What does not depend on the machine, and so is shared by nested replays."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        device.register()
        library = stack.enter_context(private.library("aten"))
        for part in disguise, draws, layers, autocast:
            part.register(library)
    apply(stack, [*autocast.patches(), private.around_trunc_normal(draws.trunc_normal_)])
    reducers = {machine.CpuGenerator: lambda each: (machine.Generator, *each.__reduce__()[1:])}
    stack.enter_context(mock.patch.dict(copyreg.dispatch_table, reducers))


@contextlib.contextmanager
def replaying(gpu: str, release: str | None, devices: int) -> Iterator[None]:
    imagined = machine.Machine(gpu, release, devices)
    with contextlib.ExitStack() as stack:
        if not machine.machines:
            _install(stack)
        machine.machines.append(imagined)
        stack.callback(machine.machines.pop)
        stack.enter_context(layers.keeping_attention_order())
        apply(stack, disguise.patches(imagined))
        for seed in private.earlier_seedings():
            seed()
        yield
