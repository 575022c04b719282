"""Entering and leaving a replay."""

import contextlib
import json
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from samebits.torch._replay import (
    autocast,
    device,
    disguise,
    draws,
    extensions,
    inductor,
    layers,
    layouts,
    legacy,
    machine,
    parallel,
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
def inherited(variable: str, **arguments: Any) -> Iterator[None]:
    """Tells startup/sitecustomize.py what another Python is to enter, if this process starts it."""
    folders = [str(Path(__file__).with_name("startup")), *filter(None, [os.getenv("PYTHONPATH")])]
    ours = {"PYTHONPATH": os.pathsep.join(folders), variable: json.dumps(arguments)}
    ours["_SAMEBITS_VISIBLE_DEVICES"] = repr(os.getenv("CUDA_VISIBLE_DEVICES"))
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
        autocast.register()
        library = stack.enter_context(private.library("aten"))
        for part in disguise, draws, layers:
            part.register(library)
        apply(stack, extensions.patches(stack.enter_context(contextlib.ExitStack())))
    apply(
        stack, [*autocast.patches(), *layers.patches(), *legacy.patches(stack), *parallel.patches()]
    )
    apply(stack, [private.around_trunc_normal(draws.trunc_normal_)])
    apply(stack, [private.convolution_patch(layouts.suits_cudnn)])
    apply(stack, private.compiler_patches(inductor.backend, machine.shown, machine.stand_in))


@contextlib.contextmanager
def replaying(gpu: str, release: str | None, devices: int) -> Iterator[None]:
    imagined = machine.Machine(gpu, release, devices)
    with contextlib.ExitStack() as stack:
        private.forget_compiled()
        stack.callback(private.forget_compiled)
        if not machine.machines:
            _install(stack)
        machine.machines.append(imagined)
        stack.callback(machine.machines.pop)
        stack.enter_context(
            inherited("_SAMEBITS_REPLAY", gpu=gpu, torch=imagined.release, devices=devices)
        )
        stack.enter_context(layers.keeping_attention_order())
        apply(stack, disguise.patches(imagined))
        private.run_earlier_seedings(devices)
        yield
