import os
import threading
import warnings
from collections.abc import Iterable

from spirel import _native
from spirel._compiler import Source, checked, options
from spirel._native import DeviceArray, Function


class Program:
    """A module that is compiled for one device. Each host function is an attribute of it.

    Its weights are uploaded once. Its other globals keep their values from call to call.
    """

    __module__ = "spirel"

    def __init__(self, functions: Iterable[Function]) -> None:
        vars(self).update((function.name, function) for function in functions)

    def __getattr__(self, name: str) -> Function:
        raise AttributeError(f"there is no host function @{name}", name=name, obj=self)

    def __repr__(self) -> str:
        return f"<spirel.Program: {', '.join(vars(self))}>"


def load(
    source: Source,
    device: int | str | None = None,
    *,
    target: str | os.PathLike[str] | None = None,
    optimize: bool = True,
    fast_math: bool = False,
) -> Program:
    """Compiles `source` once, or takes what `spirel compile --emit program` has written.

    `device` is what `--device` takes: a number, "opencl", "opencl:N" or "interpreter". By default
    it is Vulkan's device 0, or with a warning the interpreter on a machine that has none. Kernels
    are compiled for that device, unless `target` or the module names a target.
    """
    return Program(_open(device).load(checked(source), options(target, optimize, fast_math)))


def upload(array: object, device: int | str | None = None) -> DeviceArray:
    """Copies an array to `device`, where calls can then use it with no copy."""
    return _open(device).upload(array)


# Programs on one device share it, so that an array can go from one to another.
_devices: dict[str, _native.Device] = {}
_devices_lock = threading.Lock()


def _open(device: int | str | None) -> _native.Device:
    name = "0" if device is None else str(device)
    with _devices_lock:
        if name not in _devices or _devices[name].is_lost:
            opened = _native.Device(None if device is None else name)
            if device is None and opened.is_interpreter:
                warnings.warn("running in the interpreter: there is no Vulkan device", stacklevel=3)
                return opened
            _devices[name] = opened
        return _devices[name]
