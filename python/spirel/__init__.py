"""Compiles MLIR to SPIR-V, and runs it on Vulkan.

    program = spirel.load(Path("model.mlir"))
    y = program.main(x)

Wherever a source is wanted, a `str` is MLIR text, `bytes` are text or bytecode, and a `Path` is a
file. With torch and torch-mlir installed, `torch.compile(model, backend="spirel")` works too.
"""

from spirel._compiler import Binary, compile, opt
from spirel._error import Error, Location
from spirel._native import VERSION as _VERSION
from spirel._native import DeviceArray, Function
from spirel._program import Program, load, upload

__version__ = _VERSION
__all__ = [
    "Binary",
    "DeviceArray",
    "Error",
    "Function",
    "Location",
    "Program",
    "compile",
    "load",
    "opt",
    "upload",
]
