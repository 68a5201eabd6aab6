from typing import Any

import pytest

import spirel

torch = pytest.importorskip("torch")
pytest.importorskip("torch_mlir")
nn = torch.nn


@pytest.fixture(autouse=True)
def fresh(vulkan: int) -> None:
    torch.compiler.reset()
    torch.manual_seed(0)


def agree(compiled: Any, model: Any, *arguments: Any) -> None:
    with torch.no_grad():
        torch.testing.assert_close(compiled(*arguments), model(*arguments), rtol=1e-3, atol=1e-4)


def test_weights_are_uploaded_once_until_they_change(monkeypatch: pytest.MonkeyPatch) -> None:
    from spirel import _torch

    uploads = []

    def upload(array: Any, device: int | None) -> spirel.DeviceArray:
        uploads.append(array.shape)
        return spirel.upload(array, device)

    monkeypatch.setattr(_torch, "upload", upload)
    model = nn.Sequential(nn.Linear(8, 4), nn.BatchNorm1d(4), nn.GELU()).eval()
    compiled = torch.compile(model, backend="spirel")
    # The third has another shape, and so another program.
    for batch in 3, 3, 5:
        agree(compiled, model, torch.randn(batch, 8))
    assert sorted(uploads) == [(4,)] * 5 + [(4, 8)]

    with torch.no_grad():
        model[0].weight.mul_(2)
    agree(compiled, model, torch.randn(5, 8))
    assert uploads[6:] == [(4, 8)]


def test_results_keep_their_types() -> None:
    def function(x: Any, same: Any, pixels: Any, brain: Any) -> Any:
        return (x - 2 * same).argmax(dim=0), x > 0, pixels + 200, brain * 2

    x = torch.randn(3, 4).T
    arguments = x, x, torch.arange(4, dtype=torch.uint8), torch.ones(2, dtype=torch.bfloat16)
    agree(torch.compile(function, backend="spirel"), function, *arguments)


@pytest.mark.parametrize("norm_first", [False, True])
def test_the_fast_path_of_an_encoder_layer_is_compiled(norm_first: bool) -> None:
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True, norm_first=norm_first).eval()
    causal = nn.Transformer.generate_square_subsequent_mask(5)
    agree(torch.compile(layer, backend="spirel"), layer, torch.randn(2, 5, 8), causal)


@pytest.mark.parametrize("need_weights", [False, True])
def test_the_fast_path_of_attention_is_compiled(need_weights: bool) -> None:
    layer = nn.MultiheadAttention(8, 2, batch_first=True).eval()
    x = torch.randn(2, 5, 8)
    padding = torch.arange(5) >= torch.tensor([[5], [3]])
    agree(torch.compile(layer, backend="spirel"), layer, x, x, x, padding, need_weights)


@pytest.mark.parametrize(
    ("function", "op"),
    [(lambda x: torch.special.bessel_j0(x) + 1, "bessel_j0"), (lambda x: x.mul_(2), "mul_")],
)
def test_what_cannot_be_compiled_is_named(function: Any, op: str) -> None:
    with pytest.raises(spirel.Error, match=f"^cannot compile aten.*{op}"):
        torch.compile(function, backend="spirel")(torch.randn(4))
