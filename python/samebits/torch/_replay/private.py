"""All that the replay uses of PyTorch's private API, under names of its own."""

import ctypes
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, ClassVar, TypeAlias
from unittest import mock

import torch
import torch._dynamo
import torch.utils._device
from torch._subclasses import fake_tensor
from torch._subclasses.fake_tensor import FakeTensor

# An overload in torch.ops.
Operator: TypeAlias = Any
# An object, the name of an attribute, and what to put there.
Patch: TypeAlias = tuple[Any, str, Any]

# These tables keep the functions that they find first, which must be PyTorch's own.
torch._dynamo.variables.TorchInGraphFunctionVariable._get_handlers()
torch._dynamo.trace_rules.get_torch_obj_rule_map()
torch.utils._device._device_constructors()

_raise_pending = ctypes.pythonapi.PyErr_Occurred
negated = torch._neg_view
without_autocast = torch._C._DisableAutocast
without_modes = torch._C._DisableTorchDispatch
attention_order = torch._C._get_sdp_priority_order
set_attention_order = torch._C._set_sdp_priority_order
TensorBase = torch._C.TensorBase
StorageBase = torch._C.StorageBase


class _Guard(torch._C._acc.DeviceGuard):  # type: ignore[misc]
    """Autograd calls it with a hook's exception still pending, which would abort the process."""

    pending: ClassVar[list[BaseException]] = []

    def type_(self) -> Any:
        try:
            _raise_pending()
        except BaseException as error:
            self.pending.append(error)
        return torch._C._autograd.DeviceType.PrivateUse1


def register_backend(name: str, module: object) -> None:
    """Takes the device type PrivateUse1 for the rest of the process."""
    if (taken := torch._C._get_privateuse1_backend_name()) != "privateuseone":
        raise RuntimeError(f"replay needs PyTorch's one spare device type, and {taken!r} has it")
    accelerator = torch._C._accelerator_getAccelerator()
    set_up = torch.utils.backend_registration._setup_privateuseone_for_python_backend
    set_up(name, module, device_guard=_Guard())
    torch._C._accelerator_getAccelerator = lambda: accelerator


def operator(name: str) -> Operator:
    """`name` is such as "add.Tensor"."""
    packet, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet), overload or "default")


@functools.cache
def aten_operators() -> dict[str, Operator]:
    names = (each.partition("::") for each in torch._C._dispatch_get_all_op_names())
    return {name: operator(name) for space, _, name in names if space == "aten"}


def has_kernel(op: Operator, key: str) -> bool:
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key))


def has_python_kernel(op: Operator, key: str) -> bool:
    return f"{op.name().replace('::', '/')}/{key}" in torch.library._impls


def python_kernels(key: str) -> list[str]:
    """The operators that have one for `key`."""
    entries = (each.split("/") for each in torch.library._impls)
    return [f"{space}::{name}" for space, name, other in entries if other == key]


def below(key: str, op: Operator, keys: Any) -> Callable[..., Any]:
    return functools.partial(op.redispatch, keys.remove(getattr(torch._C.DispatchKey, key)))


def are_aliases(first: torch.Tensor, second: Any) -> bool:
    return isinstance(second, torch.Tensor) and torch._C._is_alias_of(first, second)


def schema(op: Operator) -> Any:
    return op._schema


def dispatcher(op: Operator) -> Callable[..., Any]:
    """`op`, less one Python frame."""
    return op._op  # type: ignore[no-any-return]


def kernel(op: Operator, key: str) -> Callable[..., Any]:
    """What `op` runs for a dispatch key now, whatever is registered later."""
    keys = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))
    return functools.partial(torch.library.get_kernel(op, key).call_boxed, keys)


def library(namespace: str) -> Any:
    """A context, at whose end the kernels are taken back."""
    return torch.library._scoped_library(namespace, "IMPL")


def implement(library: torch.library.Library, op: Operator, function: Any, key: str) -> None:
    library.impl(op, never_compiled(function), key, allow_override=True)


def key_of(device_type: str) -> str:
    return str(torch._C._dispatch_key_for_device(device_type))


def is_compiling() -> bool:
    return torch._guards.TracingContext.try_get() is not None


def is_capturing() -> bool:
    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())


def rebuilt(tensor: torch.Tensor, move: Callable[[torch.Tensor], torch.Tensor]) -> torch.Tensor:
    """A nested or sparse tensor, from its dense parts."""
    if tensor.is_nested:
        layout = tensor._nested_tensor_size(), tensor._nested_tensor_strides()
        offsets = tensor._nested_tensor_storage_offsets()
        return torch._nested_view_from_buffer(move(tensor.values()), *layout, offsets)
    indices, values = move(tensor._indices()), move(tensor._values())
    where, is_coalesced = TensorBase.device.__get__(values), tensor.is_coalesced()
    return torch.ops.aten._sparse_coo_tensor_unsafe(
        indices, values, tensor.shape, dtype=values.dtype, device=where, is_coalesced=is_coalesced
    )


def address_of(generator: torch.Generator) -> int:
    """A kernel gets another Python object for the same generator."""
    return int(generator._cdata)


def run_earlier_seedings(devices: int) -> None:
    """Those that PyTorch has put off until CUDA starts. They must not count as a use of it."""
    with mock.patch.object(torch.cuda, "_cached_device_count", devices):
        for seed, _ in filter(None, torch.cuda._lazy_seed_tracker.get_calls()):
            seed()


def engine_patch(around: Callable[..., AbstractContextManager[Any]]) -> Patch:
    """Runs each backward pass within `around(roots)`."""
    engine = torch.autograd.Variable._execution_engine

    class Engine:
        def __getattr__(self, name: str) -> Any:
            return getattr(engine, name)

        def run_backward(self, tensors: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                with around(tensors):
                    return engine.run_backward(tensors, *args, **kwargs)
            except (RuntimeError, SystemError):
                if _Guard.pending:
                    raise _Guard.pending.pop() from None
                raise

    return torch.autograd.Variable, "_execution_engine", Engine()


def attention_patches(takes: Callable[..., bool]) -> Iterator[Patch]:
    yield torch._C, "_is_flash_attention_available", lambda: True
    for backend, name in ("flash",) * 2, ("cudnn",) * 2, ("efficient", "mem_efficient"):
        yield torch._C, f"_can_use_{name}_attention", functools.partial(takes, backend)


def transfer_patches(broadcast: Any, scatter: Any, gather: Any) -> Iterator[Patch]:
    yield torch._C, "_broadcast_coalesced", broadcast
    yield torch.nn.parallel._functions, "_get_stream", lambda device: torch.cuda.current_stream()
    yield torch._C, "_scatter", scatter
    yield torch._C, "_gather", gather


def runtime_patches(machine: Any, generator_type: type, shown: Any) -> Iterator[Patch]:
    """The bindings beneath `torch.cuda` and `torch.accelerator`, whose Python runs as it is."""
    index_of, load = torch.cuda._get_device_index, torch.serialization._load

    def index_of_shown(device: Any, *args: Any, **kwargs: Any) -> Any:
        return index_of(shown(device) if type(device) is torch.device else device, *args, **kwargs)

    yield torch.cuda, "_get_device_index", index_of_shown
    # A pickled generator has this name, by which Dynamo also knows one.
    with_generators = mock.patch.object(torch._C, "Generator", generator_type)
    yield torch.serialization, "_load", with_generators(load)
    # As on the CPU, an optimiser takes one tensor at a time, which needs less fresh memory.
    yield sys.modules["torch.optim.optimizer"], "_foreach_supported_types", []
    yield torch.cuda, "_is_in_bad_fork", lambda: False
    yield torch.cuda, "_initialized", True
    yield torch.cuda, "_cached_device_count", None
    yield torch.cuda, "_device_count_nvml", lambda: -1
    yield torch.cuda, "_get_device_properties", lambda index: machine.properties
    yield torch.cuda, "_exchange_device", machine.exchange_device
    yield torch.cuda, "_maybe_exchange_device", machine.exchange_device
    # Dynamo holds a stream only weakly.
    stream = functools.cache(
        lambda id, index, _: torch.cuda.Stream(stream_id=id, device_index=index)
    )
    yield torch._C, "_accelerator_getAccelerator", lambda: torch.device("cuda")
    for name, binding in {
        "_cuda_getDeviceCount": lambda: machine.device_count,
        "_cuda_getDevice _accelerator_getDeviceIndex": machine.current_device,
        "_cuda_setDevice _accelerator_setDeviceIndex _accelerator_exchangeDevice "
        "_accelerator_maybeExchangeDevice": machine.exchange_device,
        "_cuda_getCurrentStream": machine.stream_key,
        "_cuda_getDefaultStream": lambda index: (0, *machine.stream_key(index)[1:]),
        "_cuda_setStream": machine.set_stream,
        "_accelerator_getStream": lambda index: stream(*machine.stream_key(index)),
        "_accelerator_setStream": torch.cuda.set_stream,
        "_cuda_memoryStats _accelerator_getDeviceStats": lambda index: {},
        "_cuda_isCurrentStreamCapturing _accelerator_isAllocatorInitialized": lambda: False,
        "_cuda_synchronize _accelerator_synchronizeDevice _cuda_emptyCache _cuda_ipc_collect "
        "_cuda_resetPeakMemoryStats _cuda_resetAccumulatedMemoryStats _accelerator_resetPeakStats "
        "_accelerator_resetAccumulatedStats _cuda_setMemoryFraction _cuda_sleep "
        "_cuda_clearCublasWorkspaces": lambda *_: None,
    }.items():
        yield from ((torch._C, each, binding) for each in name.split())
    yield torch.cuda.graphs, "_cuda_isCurrentStreamCapturing", lambda: False


def around_trunc_normal(wrap: Callable[[Any], Any]) -> Patch:
    """Libraries keep their own references to `nn.init.trunc_normal_`, which calls this."""
    return torch.nn.init, "_no_grad_trunc_normal_", wrap(torch.nn.init._no_grad_trunc_normal_)


def alias_factory(name: str, alias: Callable[..., Any]) -> None:
    """TorchScript knows a function by its identity."""
    torch.jit._builtins._register_builtin(alias, f"aten::{name}")


def never_compiled(function: Any) -> Any:
    """A kernel may be called from a part of a compiled function that Dynamo leaves to Python."""
    frames = torch._C._dynamo.eval_frame
    if code := getattr(getattr(function, "func", function), "__code__", None):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(code, frames._FrameExecStrategy(skip, skip))
    return function


forget_compiled = torch._dynamo.reset


def compiler_patches(backend: Any, shown: Any, stand_in: Any) -> Iterator[Patch]:
    """Fake tensors are disguised as real ones are, and `backend` wraps Inductor."""

    def placing(make: Any, keyword: str) -> Any:
        def place(*args: Any, **kwargs: Any) -> Any:
            if kwargs.get(keyword) is not None:
                kwargs[keyword] = stand_in(torch.device(kwargs[keyword]))
            # _make_wrapper_subclass takes a device as its eighth argument too.
            return make(*(stand_in(x) if type(x) is torch.device else x for x in args), **kwargs)

        return staticmethod(place)

    for name, keyword in ("subclass", "device_for_backend_keys"), ("wrapper_subclass", "device"):
        yield torch.Tensor, f"_make_{name}", placing(getattr(TensorBase, f"_make_{name}"), keyword)
    # Python reads fake_device, and C++ asks for prim.device.
    asks, dispatch = torch.ops.prim.device.default, FakeTensor.__torch_dispatch__.__func__
    handlers = fake_tensor._DISPATCH_META_HANDLERS

    def answer(cls: type, op: Operator, *args: Any, **kwargs: Any) -> Any:
        result = dispatch(cls, op, *args, **kwargs)
        return stand_in(result) if op is asks else result

    def place(fake: Any, device: torch.device) -> None:
        fake._fake_device = shown(stand_in(device))

    yield FakeTensor, "fake_device", property(lambda fake: fake._fake_device, place)
    yield FakeTensor, "__torch_dispatch__", classmethod(answer)
    ours = {asks: lambda args: stand_in(handlers[asks](args))}
    yield fake_tensor, "_DISPATCH_META_HANDLERS", handlers | ours
    wrapper = torch._TorchCompileInductorWrapper
    yield wrapper, "__call__", backend(wrapper.__call__)


def convolution_patch(suits_cudnn: Callable[[torch.Tensor], bool]) -> Patch:
    """A compiled graph numbers a mask's elements in the layout that a fake convolution gives."""
    determine = torch._C._conv_determine_backend_memory_format

    def layout(x: torch.Tensor, weight: torch.Tensor, backend: Any) -> Any:
        formats = map(torch._prims_common.suggest_memory_format, (x, weight))
        last = [each for each in formats if each != torch.contiguous_format]
        return last[0] if last and x.is_cuda and suits_cudnn(x) else determine(x, weight, backend)

    return torch._C, "_conv_determine_backend_memory_format", layout


def lowered(module: Any, inputs: Any, options: Any, amended: Any, finish: Any) -> Any:
    """Inductor up to its scheduler. `finish(graph, may_reorder)` makes each graph a function."""
    from torch._inductor import config, decomposition
    from torch._inductor.compile_fx import compile_fx
    from torch._inductor.fx_passes import post_grad

    def inner(graph: Any, inputs: Any, is_inference: bool = False, **_: Any) -> Any:
        post_grad.view_to_reshape(graph)
        if is_inference and config.reorder_for_locality:
            post_grad.reorder_for_locality(graph.graph)
        run = finish(graph, config.reorder_for_peak_memory)
        run._boxed_call = True
        return run

    # Padding is chosen by timing kernels, and the caches are for generated code.
    options = options | {"shape_padding": False, "fx_graph_cache": False}
    with config.patch(options), torch._functorch.config.patch(enable_autograd_cache=False):
        table = decomposition.select_decomp_table()
        # In place, since the patterns by which Inductor finds attention are traced with it too.
        with mock.patch.dict(table, amended(table)):
            return compile_fx(module, inputs, inner, options, table)
