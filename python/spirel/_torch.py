"""The backend of `torch.compile(model, backend="spirel")`. PyTorch finds it by an entry point."""

import re
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import torch
from torch.export.graph_signature import OutputKind
from torch.utils.weak import WeakTensorKeyDictionary

from spirel._error import Error
from spirel._fused import DECOMPOSITIONS
from spirel._native import DeviceArray, Function
from spirel._program import load, upload

# Those that NumPy lacks travel as their bits.
_BITS = {
    torch.bfloat16: torch.uint16,
    torch.float8_e4m3fn: torch.uint8,
    torch.float8_e5m2: torch.uint8,
}
_OPTIONS = ("device", "target", "optimize", "fast_math")


def backend(
    graph: Any, examples: Sequence[Any], options: dict[str, Any] | None = None
) -> Callable[..., tuple[Any, ...]]:
    """`options` are keywords of `spirel.load`."""
    settings = options or {}
    if unknown := sorted(settings.keys() - _OPTIONS):
        raise Error("argument", f"there is no option {unknown[0]}, only {', '.join(_OPTIONS)}")
    weights = [_is_weight(example) for example in examples]
    # Dynamo passes what varies, sizes too, as arguments. Each set of those is compiled once.
    variants: dict[Hashable, _Compiled] = {}
    lock = threading.Lock()

    def forward(*arguments: Any) -> tuple[Any, ...]:
        key = tuple(map(_variant, arguments))
        with lock:
            if key not in variants:
                variants[key] = _compile(graph, arguments, settings)
            inputs = [
                _resident(argument, settings.get("device")) if is_weight else _numbers(argument)
                for argument, is_weight in zip(arguments, weights, strict=True)
                if isinstance(argument, torch.Tensor)
            ]
        return variants[key].call(inputs)

    return forward


class _Result(NamedTuple):
    """Stands for an output that the program computes."""

    dtype: Any


class _Compiled(NamedTuple):
    main: Function
    outputs: list[Any]

    def call(self, inputs: list[Any]) -> tuple[Any, ...]:
        returned = self.main(*inputs)
        arrays = iter(returned if isinstance(returned, tuple) else [returned])
        return tuple(
            _tensor(next(arrays), output.dtype) if isinstance(output, _Result) else output
            for output in self.outputs
        )


def _is_weight(example: Any) -> bool:
    # Dynamo marks the buffers of modules, which are otherwise plain tensors.
    return isinstance(example, torch.nn.Parameter) or hasattr(example, "_dynamo_static_input_type")


def _variant(argument: Any) -> Hashable:
    if isinstance(argument, torch.Tensor):
        return argument.dtype, argument.shape
    return type(argument).__name__, argument


def _numbers(tensor: Any) -> Any:
    """A NumPy view of `tensor`."""
    if tensor.device.type != "cpu":
        raise Error("argument", f"spirel takes tensors on the CPU, not on {tensor.device}")
    return tensor.detach().view(_BITS.get(tensor.dtype, tensor.dtype)).numpy(force=True)


def _tensor(array: Any, dtype: Any) -> Any:
    tensor = torch.from_numpy(array)
    # MLIR's integers have no sign, and its complex numbers come as a last axis.
    return torch.view_as_complex(tensor) if dtype.is_complex else tensor.view(dtype)


# For each weight and device, its state when it was uploaded, and its copy there.
_uploads = WeakTensorKeyDictionary()


def _resident(weight: Any, device: int | str | None) -> DeviceArray:
    """The copy of `weight` on `device`, which is made again once PyTorch has changed it."""
    version = 0 if weight.is_inference() else weight._version
    state = (version, weight.data_ptr(), weight.dtype, weight.shape, weight.stride())
    copies: dict[Any, tuple[Any, DeviceArray]] = _uploads.setdefault(weight, {})
    if device not in copies or copies[device][0] != state:
        copies[device] = state, upload(_numbers(weight), device)
    return copies[device][1]


def _compile(graph: Any, arguments: Sequence[Any], settings: dict[str, Any]) -> _Compiled:
    outputs: list[Any] = []

    def on_tensors(_: Any, *tensors: Any) -> tuple[Any, ...]:
        given = iter(tensors)
        values = graph(*(next(given) if torch.is_tensor(it) else it for it in arguments))
        outputs[:] = [_Result(it.dtype) if torch.is_tensor(it) else it for it in values]
        return tuple(it for it in values if torch.is_tensor(it))

    model = type("Graph", (torch.nn.Module,), {"forward": on_tensors})()
    # Export would take one tensor that is given twice for one argument.
    examples = tuple(it.detach() for it in arguments if torch.is_tensor(it))
    with torch.no_grad():
        text = _to_linalg(model, examples)
    return _Compiled(load(text, **settings).main, outputs)


def _to_linalg(model: Any, examples: tuple[Any, ...]) -> str:
    try:
        from torch_mlir import fx, ir
        from torch_mlir.dialects import torch as torch_dialect
        from torch_mlir.extras.fx_decomp_util import get_decomposition_table
        from torch_mlir.extras.fx_importer import FxImporter
    except ImportError as missing:
        raise Error("unsupported", "the backend spirel needs torch-mlir") from missing

    # torch-mlir's exceptions leave out its diagnostics, which are what names the op.
    diagnostics: list[str] = []

    def keep(diagnostic: Any) -> bool:
        diagnostics.extend(str(part.message) for part in [diagnostic, *diagnostic.notes])
        return True

    context = ir.Context()
    torch_dialect.register_dialect(context)
    # A handler in Python cannot be called from MLIR's threads while this one holds the lock.
    context.enable_multithreading(False)
    try:
        with context.attach_diagnostic_handler(keep):
            exported = torch.export.export(model, examples)
            functional = exported.run_decompositions(get_decomposition_table() | DECOMPOSITIONS)
            _refuse_mutation(functional, exported)
            module = fx.export_and_import(
                functional,
                output_type="linalg-on-tensors",
                fx_importer=FxImporter(context=context),
                decomposition_table={},
            )
    except Error:
        raise
    except Exception as failure:
        raise Error("unsupported", _explain("\n".join([*diagnostics, str(failure)]))) from failure
    return str(module.operation.get_asm())


def _refuse_mutation(functional: Any, exported: Any) -> None:
    specs = functional.graph_signature.output_specs
    if all(spec.kind == OutputKind.USER_OUTPUT for spec in specs):
        return
    schemas = (getattr(node.target, "_schema", None) for node in exported.graph.nodes)
    names = sorted({schema.name for schema in schemas if schema and schema.is_mutable})
    culprit = ", ".join(names) or "a module in training mode"
    raise Error("unsupported", f"cannot compile {culprit}: it changes an input or a weight")


def _explain(report: str) -> str:
    """Puts the op first, which torch-mlir names somewhere in a long report."""
    unknown = re.search(r'name = "torch\.([\w.]+)"', report)
    named = unknown or re.search(r"\b((?:aten|prims)(?:\.|::)[\w.]+)", report)
    if named:
        return f"cannot compile {named[1]}: torch-mlir does not lower it to linalg"
    return f"cannot compile this graph: {report.strip()}"
