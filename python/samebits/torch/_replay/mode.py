"""Entering and leaving a replay."""

import contextlib
import copyreg
import json
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

from samebits.torch._replay import (
    autocast,
    device,
    disguise,
    draws,
    inductor,
    layers,
    machine,
    private,
)
from samebits.torch._replay.private import Patch


def apply(stack: contextlib.ExitStack, patches: Iterable[Patch]) -> None:
    for target, name, value in patches:
        stack.enter_context(mock.patch.object(target, name, value, create=True))


@contextlib.contextmanager
def overriding() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        yield


@contextlib.contextmanager
def _inherited(gpu: machine.Machine) -> Iterator[None]:
    """What makes another Python replay too, if this process starts it."""
    folders = [str(Path(__file__).with_name("startup")), *filter(None, [os.getenv("PYTHONPATH")])]
    arguments = {"gpu": gpu.gpu, "torch": gpu.release, "devices": len(gpu.generators)}
    ours = {"PYTHONPATH": os.pathsep.join(folders), "SAMEBITS_REPLAY": json.dumps(arguments)}
    before = {name: os.environ[name] for name in ours if name in os.environ}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            os.environ.pop(name, None)
        os.environ.update(before)


def _install(stack: contextlib.ExitStack) -> None:
    """What does not depend on the machine, and so is shared by nested replays."""
    with overriding():
        device.register()
        library = stack.enter_context(private.library("aten"))
        for part in disguise, draws, layers, autocast:
            part.register(library)
    apply(stack, [*autocast.patches(), private.around_trunc_normal(draws.trunc_normal_)])
    apply(stack, private.compiler_patches(inductor.backend, disguise.shown, device.stand_in))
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
        stack.enter_context(_inherited(imagined))
        stack.enter_context(layers.keeping_attention_order())
        apply(stack, disguise.patches(imagined))
        private.forget_compiled()
        stack.callback(private.forget_compiled)
        for seed in private.earlier_seedings():
            seed()
        yield
