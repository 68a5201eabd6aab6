"""Exports a model of the zoo through torch-mlir, with its arguments and PyTorch's results."""

from __future__ import annotations

import warnings
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import zoo
from torch_mlir import fx

# Of a number's size plus the typical size in its tensor. Integers must be equal.
TOLERANCE = {"float32": 1e-3, "float16": 3e-2}


def export(build: Callable[[], zoo.Case], folder: Path) -> None:
    """Fills `folder` with model.mlir, argK.npy and expectedK.npy, unless it has them."""
    source = folder / "model.mlir"
    if source.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(zlib.crc32(build.__name__.encode()))
    case = build()
    with torch.no_grad():
        results = case.module.eval()(*case.args)
    save(folder, "arg", case.args)
    save(folder, "expected", results if isinstance(results, tuple) else (results,))

    shapes = torch.export.ShapesCollection()
    for tensor, dimensions in zip(case.args, case.dynamic, strict=False):
        shapes[tensor] = dimensions
    with warnings.catch_warnings(action="ignore"):
        linalg = fx.export_and_import(
            case.module, *case.args, output_type="linalg-on-tensors", dynamic_shapes=shapes
        )
    unfinished = folder / "model.part"
    with unfinished.open("w") as file:
        linalg.operation.print(file=file)
    unfinished.rename(source)


def save(folder: Path, stem: str, tensors: tuple[torch.Tensor, ...]) -> None:
    for number, tensor in enumerate(tensors):
        np.save(folder / f"{stem}{number}.npy", tensor.contiguous().numpy())


def numbered(folder: Path, stem: str) -> list[Path]:
    count = len(list(folder.glob(f"{stem}*.npy")))
    return [folder / f"{stem}{number}.npy" for number in range(count)]


def has_right_results(model: Path, results: Path) -> bool:
    for number, path in enumerate(numbered(model, "expected")):
        expected = np.load(path)
        got = np.load(results / f"result{number}.npy")
        exact = expected.astype(np.float64)
        allowed = TOLERANCE.get(expected.dtype.name, 0) * (abs(exact) + np.sqrt(np.mean(exact**2)))
        if got.shape != expected.shape or not (abs(got - exact) <= allowed).all():
            return False
    return True
