"""torch.compile. Inductor's front end makes the graphs, and so numbers their random operators.
They are then interpreted, with Inductor's streams."""

import collections
import functools
import itertools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx

import samebits
from samebits._recipes import torch_from
from samebits.torch._replay import draws, kernels, machine, private
from samebits.torch._replay.refusal import refusal, refuser

# Inductor decomposes these into CUDA's math functions, so each keeps to its recipe. The values are
# the recipe's names for the operator's parameters.
_FORMULAS = {
    "cauchy": ("median", "sigma"),
    "exponential": ("rate",),
    "geometric": ("p",),
    "log_normal": ("mean", "std"),
}

# The generator's state and the operator's number, by the seed that they gave. A backward graph may
# draw from a forward graph's seeds again.
_origins: collections.OrderedDict[int, dict[str, int]] = collections.OrderedDict()
_MAX_ORIGINS = 2**16


def _seeds(count: int, where: torch.device) -> Tensor:
    if where.type == "cpu":
        raise refusal("torch.compile", "one graph draws on the CPU and uses the GPU")
    seeds = torch.empty(count, dtype=torch.int64, device=where)
    stream = draws.stream_of(None, seeds)
    state = {"seed": stream.initial_seed(), "offset": stream.get_offset()}
    for op, seed in enumerate(torch.randint(-(2**63), 2**63 - 1, (count,), out=seeds).tolist()):
        _origins[seed] = state | {"op": op}
        _origins.move_to_end(seed)
    while len(_origins) > _MAX_ORIGINS:
        _origins.popitem(last=False)
    return seeds


def _draw(recipe: str, seed: Tensor, out: Tensor, **parameters: Any) -> Tensor:
    parameters |= _origins[int(seed)] | {"torch": machine.current().release}
    with draws.refusing(f"{recipe} under torch.compile"):
        samebits.generate(f"torch.compile.{recipe}", out=out, **parameters)
    return out.to(seed.device)


def _random(size: list[int], seed: Tensor, mode: str, **_: Any) -> Tensor:
    return _draw(mode, seed, torch.empty(size, dtype=torch.float32, device="cpu"))


def _randint(low: int, high: int, size: list[int], seed: Tensor) -> Tensor:
    out = torch.empty(size, dtype=torch.int64, device="cpu")
    return _draw("randint", seed, out, low=low, high=high)


def _formula(like: Tensor, seed: Tensor, recipe: str, parameters: list[float]) -> Tensor:
    named = dict(zip(_FORMULAS[recipe], parameters, strict=False))
    return _draw(recipe, seed, torch.empty_like(like, device="cpu"), **named)


_aligned = refuser("torch.compile", "its option align_random_eager is not followed")
_PRIMITIVES: dict[str, Callable[..., Any]] = {
    "prims.inductor_seeds.default": _seeds,
    "prims.inductor_lookup_seed.default": lambda seeds, index: seeds[index],
    "prims.inductor_random.default": _random,
    "prims.inductor_randint.default": _randint,
    "prims.inductor_rand_eager_offset.default": _aligned,
    "prims.inductor_rand_eager_offsets.default": _aligned,
    "samebits.formula.default": _formula,
}


class _Interpreter(fx.Interpreter):  # type: ignore[misc]
    """A kernel does not round to 16 bits between its operators, and that can decide a mask. So
    pointwise work on a draw also keeps its unrounded value."""

    def __init__(self, module: fx.GraphModule) -> None:
        super().__init__(module)
        self.extra_traceback = False
        self._unrounded: dict[fx.Node, Tensor] = {}

    def run_node(self, node: fx.Node) -> Any:
        if primitive := _PRIMITIVES.get(str(node.target)):
            args, kwargs = self.fetch_args_kwargs_from_env(node)
            value = primitive(*args, **kwargs)
            if primitive is _random:
                self._unrounded[node] = value
            return value
        if not (_is_fused(node) and self._unrounded.keys() & node.all_input_nodes):
            return super().run_node(node)
        args, kwargs = fx.node.map_arg(
            (node.args, node.kwargs), lambda each: self._unrounded.get(each, self.env[each])
        )
        dtype = node.meta["val"].dtype
        if dtype not in kernels.SIXTEEN_BITS:
            return node.target(*args, **kwargs)
        is_cast = node.target is torch.ops.prims.convert_element_type.default
        self._unrounded[node] = args[0] if is_cast else node.target(*args, **kwargs)
        return self._unrounded[node].to(dtype)


def _is_fused(node: fx.Node) -> bool:
    if not isinstance(node.meta.get("val"), Tensor) or not hasattr(node.target, "tags"):
        return False
    is_cast = node.target is torch.ops.prims.convert_element_type.default
    return is_cast or node.target.is_view or torch.Tag.pointwise in node.target.tags


def _moves_generator(node: fx.Node) -> bool:
    values = node.meta.get("val")
    first = values[0] if isinstance(values, tuple | list) and values else values
    is_random = torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ())
    is_random |= str(node.target) in ("prims.normal.default", "prims.uniform.default")
    return is_random and first.is_cuda


def _require_fixed_order(graph: fx.Graph) -> None:
    """To save memory, Inductor's scheduler may swap two draws unless one needs the other."""
    for first, second in itertools.pairwise(filter(_moves_generator, graph.nodes)):
        needs = {first}
        for node in graph.nodes:
            if needs.intersection(node.all_input_nodes):
                needs.add(node)
        if second not in needs:
            raise refusal(
                f"{first.target} and {second.target} in one compiled graph",
                "Inductor's scheduler chooses which draws first, unless torch.compile has "
                'options={"reorder_for_peak_memory": False}',
            )


def _interpreted(module: fx.GraphModule, may_reorder: bool) -> Callable[[list[Any]], Any]:
    if any(str(node.args[0]) in _PRIMITIVES for node in module.graph.nodes if node.args):
        raise refusal("a checkpoint under torch.compile", "its seeds are drawn twice")
    if may_reorder:
        _require_fixed_order(module.graph)
    return lambda arguments: _Interpreter(module).boxed_run(arguments)


@functools.cache
def _define_formula() -> torch.library.Library:
    library = torch.library.Library("samebits", "FRAGMENT")
    library.define("formula(Tensor like, Tensor seed, str recipe, float[] parameters) -> Tensor")
    library.impl("formula", lambda like, *_: torch.empty_like(like), "Meta")
    return library


def _decomposition(recipe: str, like: Tensor, *parameters: float, generator: None = None) -> Any:
    seed = torch.ops.prims.inductor_seed(like.device)
    return torch.ops.samebits.formula(like.detach(), seed, recipe, list(parameters))


def _amended(table: dict[Any, Any]) -> dict[Any, Any]:
    """The decompositions that take the place of those in Inductor's `table`."""
    to_copy = table[private.operator("_to_copy")]

    def copy(tensor: Tensor, *, device: torch.device | None = None, **kwargs: Any) -> Any:
        # It compares this device with the tensor's, which is disguised.
        return to_copy(tensor, device=device and machine.shown(device), **kwargs)

    ours: dict[Any, Any] = {
        private.operator(name): functools.partial(_decomposition, name) for name in _FORMULAS
    }
    ours |= {private.operator("_to_copy"): copy}
    return {op: each for op, each in ours.items() if op in table}


def _require_same_decompositions(nodes: list[fx.Node]) -> None:
    """These are eager kernels in 2.11, and Inductor's own draws by 2.16."""
    if machine.current().release == torch_from(str(torch.__version__)):
        return
    for name in (getattr(node.target, "__name__", node.target) for node in nodes):
        if name in ("normal", "normal_", "rrelu", "uniform_"):
            raise refusal(f"{name} under torch.compile", "it needs the replayed release installed")


def backend(original: Callable[..., Any]) -> Callable[..., Any]:
    def compile_graph(wrapper: Any, module: fx.GraphModule, inputs: Any, **kwargs: Any) -> Any:
        parts = (each for each in module.modules() if isinstance(each, fx.GraphModule))
        nodes = [node for part in parts for node in part.graph.nodes]
        values = (node.meta.get("example_value") for node in nodes)
        if not any(isinstance(each, Tensor) and each.is_cuda for each in values):
            return original(wrapper, module, inputs, **kwargs)
        _require_same_decompositions(nodes)
        _define_formula()
        return private.lowered(module, inputs, wrapper.config, _amended, _interpreted)

    return compile_graph
