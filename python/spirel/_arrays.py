"""The slow way in, for an array that the native module cannot read where it lies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spirel._error import Error


def pack(given: object, subject: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """A view of `given` with plain numbers, and those in row-major order and native byte order.

    The two are one object if no copy is needed. Errors call it `subject`.
    """
    view = _as_numpy(given, subject)
    if view.dtype.kind == "c":
        part = np.dtype(f"f{view.dtype.itemsize // 2}").newbyteorder(view.dtype.byteorder)
        view = view[..., np.newaxis].view(part)
    elif view.dtype.name.startswith(("bfloat", "float8")):
        # NumPy has no such floats of its own, so they travel as their bits.
        view = view.view(f"u{view.dtype.itemsize}")
    if view.dtype.kind not in "biuf":
        raise Error("argument", f"{subject} cannot hold {view.dtype}")
    return view, view.astype(view.dtype.newbyteorder("="), order="C", copy=False)


def _as_numpy(given: Any, subject: str) -> NDArray[Any]:
    if isinstance(given, np.ndarray):
        return given
    if isinstance(given, np.generic | memoryview):
        return np.asarray(given)
    if not hasattr(given, "__dlpack__"):
        raise Error("argument", f"{subject} cannot be this {type(given).__name__}; give an array")
    try:
        return np.from_dlpack(given)
    except (BufferError, RuntimeError, TypeError, ValueError) as refusal:
        raise Error("argument", f"{subject} cannot be read by DLPack: {refusal}") from refusal
