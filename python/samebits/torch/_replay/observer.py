"""Logs the draws of any accelerator, from around its kernels."""

import contextlib
import hashlib
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

import torch
from torch import Tensor

from samebits._arrays import dtype_name
from samebits.torch import _traces
from samebits.torch._replay import device, draws, layers, machine, mode, private
from samebits.torch._replay.refusal import calling_line


def _digest(*tensors: Tensor) -> str:
    digest = hashlib.sha256()
    for tensor in tensors:
        values = torch.empty(tensor.numel(), dtype=tensor.dtype, device="cpu")
        values.view(tensor.shape).copy_(tensor.detach())
        digest.update(values.view(torch.uint8).numpy().data)
    return digest.hexdigest()[:16]


def _state(generator: torch.Generator | None, where: torch.device) -> tuple[int, int | None, bytes]:
    """The seed, the offset if the generator is Philox's, and all of the state."""
    if generator is not None:
        generator = machine.cuda_generator(generator) or generator
    module = torch.get_device_module(where.type)
    state = (generator.get_state() if generator else module.get_rng_state(where)).numpy()
    if state.size == 16:
        seed, offset = state.view("uint64").tolist()
        return seed, offset, state.tobytes()
    return (generator or module).initial_seed(), None, state.tobytes()


def _child_name() -> str:
    """One that is the same from run to run."""
    if (name := multiprocessing.current_process().name) != "MainProcess":
        return name
    return os.getenv("RANK") or os.getenv("PYTEST_XDIST_WORKER") or "child"


class _Observer:
    def __init__(self, out: TextIO, accelerator: str, owner: int) -> None:
        self._out, self._accelerator, self._owner = out, accelerator, owner
        self._thread = threading.local()

    def around(self, name: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
        def observed(*args: Any, **kwargs: Any) -> Any:
            # An operator may be built on others, and a compiler times kernels on random inputs.
            is_inner = vars(self._thread).get("is_drawing") or private.is_compiling()
            if is_inner or private.is_capturing():
                return kernel(*args, **kwargs)
            self._thread.is_drawing = True
            try:
                return self._observe(name, kernel, args, kwargs)
            finally:
                self._thread.is_drawing = False

        return observed

    def _observe(self, name: str, kernel: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        tensors = [each for each in (*args, *kwargs.values()) if isinstance(each, Tensor)]
        places = (kwargs.get("device"), *(each.device for each in tensors))
        shown = (machine.shown(each) for each in places if each)
        where = next((each for each in shown if each.type == self._accelerator), None)
        if where is None:
            return kernel(*args, **kwargs)
        generator = draws.generator_apart(args, kwargs)[0]
        read = [each for each in args[name.endswith("_") :] if isinstance(each, Tensor)]
        is_mask, is_attention = "dropout" in name, "attention" in name
        is_of_inputs = read and not (is_mask or is_attention or name.endswith("_like"))
        inputs = _digest(*read) if is_of_inputs else None
        seed, offset, state = _state(generator, where)
        result = kernel(*args, **kwargs)
        if _state(generator, where)[2] == state:
            return result
        outputs = result if isinstance(result, tuple) else (result,)
        if is_attention:  # A fused kernel never stores its mask.
            like, shape, digest = args[0], [*args[0].shape[:-1], args[1].shape[-2]], None
            name += f"(dropout_p={next(each for each in args if isinstance(each, float))})"
        else:
            like, shape, digest = outputs[0], list(outputs[0].shape), _digest(outputs[is_mask])
        if name == "randint" and args[:2] == (-(2**63), 2**63 - 1):
            name = _traces.GRAPH_SEEDS
        dtype = dtype_name(like.dtype)
        process = "main" if os.getpid() == self._owner else _child_name()
        index = torch.accelerator.current_device_index() if where.index is None else where.index
        call = process, index, name, shape, dtype
        draw = _traces.Draw(*call, seed, offset, digest, inputs, calling_line())
        _traces.append(self._out, draw)
        return result


def _random_operators() -> Iterator[private.Operator]:
    for op in private.aten_operators().values():
        is_composite = private.has_kernel(op, "CompositeImplicitAutograd")
        if torch.Tag.nondeterministic_seeded in op.tags and not is_composite:
            yield op
    if machine.machines:
        yield from (layers.mask_operator(backend).default for backend in layers.FUSED)


@contextlib.contextmanager
def observing(file: str | os.PathLike[str], is_child: bool = False) -> Iterator[None]:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if accelerator is None:
        raise ValueError("there is no accelerator to trace: name a GPU to replay")
    keys = {private.key_of(accelerator.type), *([device.KEY] if machine.machines else [])}
    source = {"torch": str(torch.__version__), "device": accelerator.type}
    if machine.machines:
        source |= {"gpu": machine.current().gpu, "replayed": machine.current().release}
    with contextlib.ExitStack() as stack:
        if not is_child:
            _traces.create(file, source)
            stack.enter_context(mode.inherited("_SAMEBITS_TRACE", file=str(Path(file).absolute())))
        out = stack.enter_context(Path(file).open("a", buffering=1, encoding="utf-8"))
        observer = _Observer(out, accelerator.type, 0 if is_child else os.getpid())
        libraries = {
            name: stack.enter_context(private.library(name)) for name in ("aten", "samebits")
        }
        with mode.overriding():
            for op in _random_operators():
                for key in keys:
                    with contextlib.suppress(RuntimeError):  # The device has no such kernel.
                        kernel = observer.around(
                            op.overloadpacket.__name__, private.kernel(op, key)
                        )
                        private.implement(libraries[op.namespace], op, kernel, key)
        trunc_normal = private.around_trunc_normal(lambda x: observer.around("trunc_normal_", x))
        mode.apply(stack, [trunc_normal])
        yield
