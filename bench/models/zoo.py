"""The PyTorch models of the benchmark. Each @case builds one, after torch has been seeded."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


@dataclass
class Case:
    module: nn.Module
    args: tuple[Tensor, ...]
    dynamic: tuple[dict[int, Any], ...] = ()  # for each argument, its dynamic dimensions


def case(build: Callable[[], Case]) -> Callable[[], Case]:
    build.is_case = True  # type: ignore[attr-defined]
    return build


class Net(nn.Module):  # type: ignore[misc,unused-ignore]
    """A module from its layers and a function, which gets the module and then the arguments."""

    def __init__(self, function: Callable[..., Any], **layers: nn.Module) -> None:
        super().__init__()
        self.function = function
        for name, layer in layers.items():
            self.add_module(name, layer)

    def forward(self, *args: Tensor) -> Any:
        return self.function(self, *args)


def trained(norm: nn.Module) -> nn.Module:
    """Moves a normalization off its initial zeros and ones, which would hide mistakes."""
    for tensor in norm.state_dict().values():
        if tensor.is_floating_point():
            tensor.uniform_(0.5, 1.5) if tensor.any() else tensor.normal_(0, 0.2)
    return norm


def conv_bn(
    inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    nn.init.kaiming_normal_(conv.weight)
    return nn.Sequential(conv, trained(nn.BatchNorm2d(outputs)))


def heads(x: Tensor, count: int) -> Tensor:
    return x.unflatten(-1, (count, -1)).transpose(1, 2)


def gpt_block(width: int, count: int) -> Net:
    def forward(m: Net, x: Tensor) -> Tensor:
        q, k, v = (heads(part, count) for part in m.qkv(m.norm(x)).chunk(3, -1))
        future = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool).triu(1)
        weights = (q @ k.mT * (width // count) ** -0.5).masked_fill(future, -torch.inf).softmax(-1)
        x = x + m.out((weights @ v).transpose(1, 2).flatten(2))
        return x + m.mlp(x)

    mlp = nn.Sequential(
        trained(nn.LayerNorm(width)),
        nn.Linear(width, 4 * width),
        nn.GELU("tanh"),
        nn.Linear(4 * width, width),
    )
    norm = trained(nn.LayerNorm(width))
    return Net(
        forward, norm=norm, qkv=nn.Linear(width, 3 * width), out=nn.Linear(width, width), mlp=mlp
    )


@case
def matmul() -> Case:
    return Case(Net(lambda m, a, b: a @ b), (torch.randn(512, 512), torch.randn(512, 512)))


@case
def attention() -> Case:
    net = Net(lambda m, q, k, v: F.scaled_dot_product_attention(q, k, v))
    return Case(net, tuple(torch.randn(1, 8, 256, 64) for _ in range(3)))


@case
def mlp() -> Case:
    net = nn.Sequential(
        nn.Linear(784, 512),
        nn.ReLU(),
        nn.Linear(512, 512),
        nn.ReLU(),
        nn.Linear(512, 10),
        nn.LogSoftmax(-1),
    )
    return Case(net, (torch.randn(128, 784),))


@case
def half_mlp() -> Case:
    net = nn.Sequential(
        trained(nn.LayerNorm(256)), nn.Linear(256, 1024), nn.GELU(), nn.Linear(1024, 256)
    )
    return Case(net.half(), (torch.randn(128, 256).half(),))


@case
def cnn() -> Case:
    net = nn.Sequential(
        *(conv_bn(3, 32, 3), nn.ReLU(), nn.MaxPool2d(2)),
        *(conv_bn(32, 64, 3), nn.ReLU(), nn.AvgPool2d(2)),
        *(conv_bn(64, 64, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 10)),
    )
    return Case(net, (torch.randn(8, 3, 32, 32),))


@case
def mobilenet_block() -> Case:
    def forward(m: Net, x: Tensor) -> Tensor:
        y = F.hardswish(m.depthwise(F.relu6(m.expand(x))))
        return x + m.project(y * m.excite(y))

    excite = nn.Sequential(
        nn.AdaptiveAvgPool2d(1), nn.Conv2d(144, 36, 1), nn.ReLU(), nn.Conv2d(36, 144, 1)
    )
    net = Net(
        forward,
        expand=conv_bn(24, 144, 1),
        depthwise=conv_bn(144, 144, 3, groups=144),
        excite=excite.append(nn.Hardsigmoid()),
        project=conv_bn(144, 24, 1),
    )
    return Case(net, (torch.randn(2, 24, 56, 56),))


@case
def unet() -> Case:
    def forward(m: Net, x: Tensor) -> Tensor:
        top = F.relu(m.down1(x))
        middle = F.relu(m.down2(F.max_pool2d(top, 2)))
        y = F.leaky_relu(m.bottom(middle))
        y = F.relu(m.up2(torch.cat([m.transposed(y), middle], 1)))
        y = F.relu(m.up1(torch.cat([F.interpolate(y, scale_factor=2, mode="bilinear"), top], 1)))
        return m.head(y).sigmoid()

    net = Net(
        forward,
        down1=conv_bn(3, 16, 3),
        down2=conv_bn(16, 32, 3),
        bottom=conv_bn(32, 64, 3, stride=2),
        transposed=nn.ConvTranspose2d(64, 32, 2, stride=2),
        up2=conv_bn(64, 16, 3),
        up1=conv_bn(32, 16, 3),
        head=nn.Conv2d(16, 2, 1),
    )
    return Case(net, (torch.randn(1, 3, 64, 64),))


@case
def lstm() -> Case:
    net = Net(
        lambda m, x: m.head(m.lstm(x)[0]),
        lstm=nn.LSTM(128, 256, batch_first=True),
        head=nn.Linear(256, 32),
    )
    return Case(net, (torch.randn(16, 16, 128),))


@case
def encoder_layer() -> Case:
    net = nn.TransformerEncoderLayer(256, 8, 1024, activation="gelu", batch_first=True)
    return Case(net, (torch.randn(2, 64, 256),))


@case
def small_gpt() -> Case:
    def forward(m: Net, ids: Tensor) -> tuple[Tensor, Tensor]:
        logits = m.body(m.tokens(ids) + m.positions(torch.arange(ids.shape[1])))
        return logits, logits[:, -1].argmax(-1)

    body = nn.Sequential(
        gpt_block(128, 4), gpt_block(128, 4), nn.LayerNorm(128), nn.Linear(128, 1000, bias=False)
    )
    net = Net(forward, tokens=nn.Embedding(1000, 128), positions=nn.Embedding(256, 128), body=body)
    return Case(net, (torch.randint(1000, (2, 96)),))


@case
def llama_block() -> Case:
    def rope(x: Tensor) -> Tensor:
        angles = torch.outer(
            torch.arange(x.shape[2]).float(), 10000 ** -(torch.arange(0, 32, 2).float() / 32)
        )
        angles = torch.cat([angles, angles], -1)
        return x * angles.cos() + torch.cat([-x[..., 16:], x[..., :16]], -1) * angles.sin()

    def forward(m: Net, x: Tensor) -> Tensor:
        y = m.norm1(x)
        q, k, v = rope(heads(m.q(y), 8)), rope(heads(m.k(y), 2)), heads(m.v(y), 2)
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        x = x + m.out(y.transpose(1, 2).flatten(2))
        y = m.norm2(x)
        return x + m.down(F.silu(m.gate(y)) * m.up(y))

    widths = dict(q=256, k=64, v=64, out=256, gate=688, up=688)
    linears = {name: nn.Linear(256, width, bias=False) for name, width in widths.items()}
    linears["down"] = nn.Linear(688, 256, bias=False)
    net = Net(
        forward,
        norm1=trained(nn.RMSNorm(256, 1e-5)),
        norm2=trained(nn.RMSNorm(256, 1e-5)),
        **linears,
    )
    return Case(net, (torch.randn(1, 128, 256),))


@case
def dynamic_gpt() -> Case:
    """Only the length is dynamic: with the batch too, torch-mlir exports nn.Linear wrongly."""
    net = nn.Sequential(nn.Embedding(1000, 192), gpt_block(192, 6), nn.Linear(192, 50))
    return Case(
        net, (torch.randint(1000, (3, 61)),), dynamic=({1: torch.export.Dim("length", max=1024)},)
    )


@case
def dynamic_pooler() -> Case:
    def forward(m: Net, x: Tensor) -> Tensor:
        y = m.norm(x).mT
        weights = (torch.bmm(m.q(y).mT, m.k(y)) / 8).softmax(-1)
        return m.head((x + torch.bmm(weights, m.v(y).mT)).mean(1))

    convs = {name: nn.Conv1d(96, 96, 3, padding=1) for name in "qkv"}
    net = Net(forward, norm=trained(nn.LayerNorm(96)), head=nn.Linear(96, 32), **convs)
    batch, length = torch.export.Dim("batch", max=64), torch.export.Dim("length", max=1024)
    return Case(net, (torch.randn(5, 123, 96),), dynamic=({0: batch, 1: length},))


@case
def resnet18() -> Case:
    """timm's weights under timm's names. The package itself would bring torchvision along."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    def block(inputs: int, outputs: int) -> Net:
        def forward(m: Net, x: Tensor) -> Tensor:
            return F.relu(m.bn2(m.conv2(F.relu(m.bn1(m.conv1(x))))) + m.downsample(x))

        (conv1, bn1), (conv2, bn2) = (
            conv_bn(inputs, outputs, 3, outputs // inputs),
            conv_bn(outputs, outputs, 3),
        )
        downsample = nn.Identity() if inputs == outputs else conv_bn(inputs, outputs, 1, 2)
        return Net(forward, conv1=conv1, bn1=bn1, conv2=conv2, bn2=bn2, downsample=downsample)

    def forward(m: Net, x: Tensor) -> Tensor:
        x = F.max_pool2d(F.relu(m.bn1(m.conv1(x))), 3, 2, 1)
        return m.fc(F.adaptive_avg_pool2d(m.layer4(m.layer3(m.layer2(m.layer1(x)))), 1).flatten(1))

    widths = [(64, 64), (64, 128), (128, 256), (256, 512)]
    layers = {
        f"layer{k}": nn.Sequential(block(a, b), block(b, b)) for k, (a, b) in enumerate(widths, 1)
    }
    conv1, bn1 = conv_bn(3, 64, 7, 2)
    net = Net(forward, conv1=conv1, bn1=bn1, fc=nn.Linear(512, 1000), **layers)
    net.load_state_dict(load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")))
    return Case(net, (torch.randn(1, 3, 128, 128),))


@case
def minilm() -> Case:
    from transformers import AutoModel

    def forward(m: Net, ids: Tensor, mask: Tensor) -> Tensor:
        states = m.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        return F.normalize((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))

    net = Net(forward, bert=AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2"))
    for name, buffer in list(net.bert.embeddings.named_buffers()):
        net.bert.embeddings.register_buffer(
            name, buffer.contiguous()
        )  # torch-mlir finds only persistent buffers
    return Case(
        net,
        (
            torch.randint(1000, 30000, (2, 16)),
            (torch.arange(16) < torch.tensor([[16], [11]])).long(),
        ),
    )


@case
def distilgpt2() -> Case:
    from transformers import AutoModelForCausalLM

    gpt = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    net = Net(
        lambda m, ids: m.gpt(input_ids=ids, use_cache=False, logits_to_keep=1).logits, gpt=gpt
    )
    return Case(net, (torch.randint(50000, (1, 8)),))
