"""Trains a small classifier, and exports it as classifier.mlir, with points.npy to try it on.

It needs torch and torch-mlir. The model tells which of three spirals a point of the plane lies on.
"""

import math

import numpy as np
import torch
from torch import nn
from torch_mlir import fx

ARMS = 3


def spirals(radii: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """A point on each arm at each radius, and the number of its arm."""
    arms = torch.arange(ARMS).repeat_interleave(len(radii))
    radii = radii.repeat(ARMS)
    angles = 2 * math.pi * arms / ARMS + 3 * radii
    return torch.stack([radii * angles.cos(), radii * angles.sin()], dim=1), arms


torch.manual_seed(0)
scores = nn.Sequential(
    nn.Linear(2, 16), nn.ReLU(), nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, ARMS)
)
optimizer = torch.optim.Adam(scores.parameters(), lr=0.02)
points, arms = spirals(torch.linspace(0.1, 1, 50))
for _ in range(100):
    optimizer.zero_grad()
    nn.functional.cross_entropy(scores(points), arms, label_smoothing=0.1).backward()
    optimizer.step()

model = nn.Sequential(scores, nn.Softmax(dim=1)).eval()
points, _ = spirals(torch.tensor([0.5]))
np.save("points.npy", points.numpy())
print(model(points))

any_batch = ({0: torch.export.Dim("batch")},)
module = fx.export_and_import(
    model, points, output_type="linalg-on-tensors", dynamic_shapes=any_batch
)
with open("classifier.mlir", "w") as file:
    module.operation.print(file=file)
