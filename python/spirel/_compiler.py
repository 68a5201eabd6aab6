import json
import os
from collections.abc import Sequence
from typing import Any, TypeAlias

from spirel import _native
from spirel._error import Error

Source: TypeAlias = str | bytes | os.PathLike[str]


class Binary:
    """A SPIR-V binary. `bytes(binary)` is the `.spv` file.

    `reflection` has all that a host needs to launch its kernels, as `--reflect` writes it.
    """

    __module__ = "spirel"

    reflection: dict[str, Any]

    def __init__(self, code: bytes, reflection: dict[str, Any]) -> None:
        self._code = code
        self.reflection = reflection

    def __bytes__(self) -> bytes:
        return self._code

    def __repr__(self) -> str:
        names = ", ".join(kernel["entry_point"] for kernel in self.reflection["kernels"])
        return f"<spirel.Binary of {len(self._code)} bytes: {names}>"


def compile(
    source: Source,
    target: str | os.PathLike[str] | None = None,
    *,
    kernel: str | None = None,
    workgroup_size: Sequence[int] | None = None,
    optimize: bool = True,
    fast_math: bool = False,
) -> Binary:
    """Compiles the kernels of `source` to one binary.

    The options are the flags of `spirel compile`: `target` is a name such as "vulkan1.3" or the
    JSON file of a device, and `workgroup_size` has one to three numbers.
    """
    settings = options(target, optimize, fast_math, kernel, workgroup_size)
    code, reflection = _native.compile(checked(source), settings)
    return Binary(code, json.loads(reflection))


def opt(source: Source, pipeline: str) -> str:
    """Runs passes on `source`, given as for `spirel opt --pass-pipeline`, and returns its text."""
    return _native.opt(checked(source), _text(pipeline, "a pipeline"))


def checked(source: Source) -> Source:
    if isinstance(source, bytes | os.PathLike):
        return source
    return _text(source, "a source that is neither bytes nor a Path")


def options(
    target: str | os.PathLike[str] | None,
    optimize: bool,
    fast_math: bool,
    kernel: str | None = None,
    workgroup_size: Sequence[int] | None = None,
) -> dict[str, object]:
    """The settings of a compiler, as the native module takes them."""
    if isinstance(target, os.PathLike):
        target = os.fspath(target)
    return {
        "target": None if target is None else _text(target, "a target"),
        "kernel": None if kernel is None else _text(kernel, "a kernel's name"),
        "workgroup_size": None if workgroup_size is None else _triple(workgroup_size),
        "optimize": bool(optimize),
        "fast_math": bool(fast_math),
    }


def _text(given: object, subject: str) -> str:
    if not isinstance(given, str):
        raise Error("argument", f"{subject} must be a str, but is of type {type(given).__name__}")
    # A lone surrogate has no UTF-8. It becomes `?`, which the parser then has its say on.
    return given if given.isascii() else given.encode(errors="replace").decode()


def _triple(sizes: Sequence[int]) -> list[int]:
    is_valid = (
        isinstance(sizes, Sequence)
        and 1 <= len(sizes) <= 3
        and all(isinstance(size, int) and 0 < size < 2**31 for size in sizes)
    )
    if not is_valid:
        raise Error("argument", f"a workgroup size is 1 to 3 positive numbers, not {sizes!r}")
    return [*sizes, 1, 1][:3]
