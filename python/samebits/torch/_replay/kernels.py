"""Runs an operator of the stand-in device with the CPU's kernel."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Number
from typing import Any

import torch
from torch import Tensor

from samebits.torch._replay import machine, private
from samebits.torch._replay.memory import lent, moved
from samebits.torch._replay.private import Operator
from samebits.torch._replay.refusal import refusal

Kernel = Callable[..., Any]

CPU = torch.device("cpu")
SIXTEEN_BITS = torch.float16, torch.bfloat16

# On a GPU too, they take tensors from several devices. Only the first two may write to the CPU.
_INTO_CPU = "copy_", "fill_"
_MIXING = _INTO_CPU + tuple(
    "_ctc_loss _ctc_loss_backward _index_put_impl_ _unsafe_index index index_put_".split()
)


def mapped(value: Any, change: Callable[[Tensor], Tensor]) -> Any:
    """`value`, with `change` applied to the tensors in its lists and tuples."""
    if isinstance(value, tuple | list):
        return type(value)(mapped(each, change) for each in value)
    return change(value) if isinstance(value, Tensor) else value


def cast(value: Any, dtypes: Sequence[torch.dtype], to: torch.dtype) -> Any:
    """Converts the tensors in `value` that have one of `dtypes`."""
    return mapped(value, lambda x: x.to(to) if x.dtype in dtypes else x)


def _apart(op: object, places: Iterable[object]) -> RuntimeError:
    names = " and ".join(sorted(map(str, places)))
    return RuntimeError(f"Expected all tensors to be on the same device, but {op} got {names}")


def require_together(op: object, values: Iterable[Any]) -> None:
    """For an operator that has no kernel here. Scalars and integers may be on the CPU."""
    flat = (x for each in values for x in (each if isinstance(each, list) else [each]))
    tensors = (x for x in flat if isinstance(x, Tensor) and x.ndim > 0 and x.dtype != torch.int64)
    if len(places := {each.device for each in tensors}) > 1:
        raise _apart(op, places)


def _require_one_device(op: Operator, devices: int, first: Any) -> None:
    """`devices` is as `lent` gives it. `first` is the argument that takes the result, if any."""
    name = op.overloadpacket.__name__
    is_into_cpu = isinstance(first, Tensor) and first.is_cpu and name not in _INTO_CPU
    if is_into_cpu or (devices.bit_count() > 1 and name not in _MIXING):
        gpus = [f"cuda:{i}" for i in range(devices.bit_length()) if devices & 2 << i]
        raise _apart(op, [*gpus, "cpu"] if is_into_cpu or devices & 1 else gpus)


def _has_number(op: Operator, args: Any) -> bool:
    """ATen had wrapped it as a tensor, and another overload takes it as it is."""
    parameters = zip(private.schema(op).arguments, args, strict=False)
    return any(isinstance(x, Number) and str(each.type) == "Tensor" for each, x in parameters)


def _retried(op: Operator, error: RuntimeError, args: Any, kwargs: dict[str, Any]) -> Any:
    """A call that fails on the CPU and need not on a GPU."""
    if _has_number(op, args):
        return op.overloadpacket(*args, **kwargs)
    if not isinstance(error, NotImplementedError):
        raise error
    narrow = [x.dtype for x in args if isinstance(x, Tensor) and x.dtype in SIXTEEN_BITS]
    if not narrow or private.schema(op).is_mutable or not private.has_kernel(op, "CPU"):
        raise refusal(op, f"the CPU has no such kernel ({str(error).split('. ')[0]})") from None
    return cast(op(*cast(args, narrow, torch.float32), **kwargs), [torch.float32], narrow[0])


def _run(op: Operator, call: Kernel, args: Any, kwargs: dict[str, Any]) -> Any:
    if torch.is_autocast_enabled("cpu"):
        with private.without_autocast():
            return _run(op, call, args, kwargs)
    try:
        return call(*args, **kwargs)
    except RuntimeError as error:
        return _retried(op, error, args, kwargs)


def _lent_keywords(kwargs: dict[str, Any]) -> dict[str, Any]:
    return dict(zip(kwargs, lent(list(kwargs.values()))[0], strict=True))


def _signed_like(alias: Any, value: Any) -> Any:
    """DLPack has no place for a lazy negation, which a few operators take as it is."""
    is_lost = isinstance(value, Tensor) and value.is_neg() and not alias.is_neg()
    return private.negated(alias) if is_lost else alias


def _overlapping(args: Any, given: Any) -> list[Any]:
    """Aliases that share a storage where their tensors share the first's, so that the kernel sees
    whether it would read what it writes."""
    first = args[0]
    memory = moved(first.new_empty(0, dtype=torch.uint8).set_(first.untyped_storage()), -1)

    def view(x: Tensor) -> Tensor:
        place = memory.untyped_storage(), x.storage_offset(), x.shape, x.stride()
        alias = memory.new_empty(0, dtype=x.dtype).set_(*place)
        return alias.conj() if x.is_conj() else alias

    return [
        view(x) if private.are_aliases(first, x) else y for x, y in zip(args, given, strict=True)
    ]


def _functional(op: Operator, call: Kernel) -> Kernel:
    follows_first = "index" in op.name()
    takes_negations = private.has_kernel(op, "Negative")
    arguments = private.schema(op).arguments
    has_named_tensors = any(each.kwarg_only and "Tensor" in str(each.type) for each in arguments)

    def kernel(*args: Any, **kwargs: Any) -> Any:
        given, devices = lent(args)
        if devices & (devices - 1) or (follows_first and given[0] is args[0]):
            _require_one_device(op, devices, args[0] if follows_first else None)
        if takes_negations:
            given = tuple(map(_signed_like, given, args))
        index = devices.bit_length() - 2
        if kwargs.get("device") and (index := machine.cuda_index(kwargs["device"])) >= 0:
            kwargs["device"], kwargs["pin_memory"] = CPU, None
        if has_named_tensors:
            kwargs = _lent_keywords(kwargs)
        result = _run(op, call, given, kwargs)
        return result if index < 0 else moved(result, index)

    return kernel


def _in_place(op: Operator, call: Kernel) -> Kernel:
    takes_negations = private.has_kernel(op, "Negative")

    def kernel(*args: Any, **kwargs: Any) -> Any:
        first, (given, devices) = args[0], lent(args)
        if devices & (devices - 1) or given[0] is first:
            _require_one_device(op, devices, first)
        for other in args[1:]:
            if private.are_aliases(first, other):
                given = _overlapping(args, given)
                break
        if takes_negations:
            given = tuple(map(_signed_like, given, args))
        if kwargs:
            kwargs = _lent_keywords(kwargs)
        result = _run(op, call, given, kwargs)
        if first.is_sparse:  # It has new indices and values.
            torch.ops.aten.copy_sparse_to_sparse_(first, moved(result, first.get_device()))
        return first

    return kernel


def _writing(op: Operator, call: Kernel) -> Kernel:
    """For `out`, and other arguments that the kernel may resize. Lent memory cannot grow, so such a
    call fails, and is made again on copies."""
    schema = private.schema(op)
    written = {x.name for x in schema.arguments if x.alias_info and x.alias_info.is_write}
    names = [each.name for each in schema.arguments]
    outs = [each.name for each in schema.arguments if each.is_out]

    def attempt(values: dict[str, Any], count: int, copied: set[str]) -> tuple[Any, int]:
        aliases, devices = lent(list(values.values()))
        _require_one_device(op, devices, values[outs[0]] if outs else None)
        given = {
            name: alias.clone() if name in copied else _signed_like(alias, value)
            for (name, value), alias in zip(values.items(), aliases, strict=True)
        }
        pairs = list(given.items())
        result = _run(op, call, [each for _, each in pairs[:count]], dict(pairs[count:]))
        for name in filter(lambda name: isinstance(values.get(name), Tensor), written):
            if given[name].shape != values[name].shape:
                values[name].resize_(given[name].numel())
                values[name].as_strided_(given[name].shape, given[name].stride())
            if name in copied:
                values[name].copy_(given[name])
        return result, devices.bit_length() - 2

    def kernel(*args: Any, **kwargs: Any) -> Any:
        values = dict(zip(names, args, strict=False)) | kwargs
        tensors = {name for name in written if isinstance(values.get(name), Tensor)}
        # A failed resize leaves an alias larger than its memory, so _retried must not get one.
        copied = {x for x in tensors if not values[x].numel() or _has_number(op, args)}
        # Nor could the kernel see that an out overlaps an input.
        copied |= {
            x for x in tensors & {*outs} if any(private.are_aliases(values[x], y) for y in args)
        }
        try:
            result, index = attempt(values, len(args), copied)
        except RuntimeError:
            if op.namespace != "aten":  # Its failure may have left effects.
                raise
            result, index = attempt(values, len(args), tensors)
        if not outs or result is None:
            return moved(result, index)
        return values[outs[0]] if len(outs) == 1 else tuple(values[name] for name in outs)

    return kernel


def on_cpu(op: Operator, call: Kernel | None = None) -> Kernel:
    """The kernel that runs `op`, or in its place `call`, on the CPU."""
    schema = private.schema(op)
    if not schema.is_mutable:
        kind = _functional
    elif schema.returns and schema.returns[0].alias_info and not schema.arguments[-1].is_out:
        kind = _in_place
    else:
        kind = _writing
    return kind(op, call or private.dispatcher(op))


def factory(op: Operator) -> Kernel:
    make = private.dispatcher(op)

    def kernel(*args: Any, device: torch.device, pin_memory: Any = None, **kwargs: Any) -> Any:
        return moved(make(*args, device=CPU, **kwargs), machine.cuda_index(device))

    return kernel
