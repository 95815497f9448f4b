"""Prints pytorch.jsonl: what PyTorch computes, in float64, for the cases that pytorch_test.go checks.

Tensors are filled by formula and compared by a weighted sum, so each case takes one short line.
"""

import json
import math
import warnings

import torch
import torch.nn.functional as F
from torch import nn
from torch.optim import lr_scheduler as schedules
from torchvision.ops import sigmoid_focal_loss
from torchvision.transforms import InterpolationMode, functional as pictures
from torchvision.transforms._functional_tensor import _hsv2rgb, _rgb2hsv

warnings.simplefilter("ignore")
torch.set_default_dtype(torch.float64)
BATCH, STEPS = 3, 20


def fill(name, shape):
    i = torch.arange(math.prod(shape), dtype=torch.float64)
    values = torch.sin(sum(name.encode()) + 0.37 * i * i).reshape(shape)
    return values + 1.5 if name.endswith("running_var") else values


def digest(tensor):
    return float((tensor.detach() * fill("digest", tensor.shape)).sum())


def layer(source, shape, function):
    """The loss is the sum of the result times a probe, averaged over the batch."""
    module = function if isinstance(function, nn.Module) else nn.Module()
    weights = {k: v for k, v in module.state_dict().items() if not k.endswith("num_batches_tracked")}
    for name, weight in weights.items():
        weight.copy_(fill(name, weight.shape))
    x = fill("x", [BATCH, *shape]).requires_grad_()
    module.eval()
    y = function(x)
    want = {"y": digest(y)}
    module.train()
    loss = (function(x) * fill("probe", y.shape)).sum() / BATCH
    loss.backward()
    want |= {"loss": float(loss), "x'": digest(x.grad)}
    want |= {name + "'": digest(p.grad) for name, p in module.named_parameters()}
    want |= {name: digest(w) for name, w in weights.items() if "running" in name}
    shapes = {name: list(w.shape) for name, w in weights.items()} | {"x": shape, "y": list(y.shape[1:])}
    print(json.dumps({"layer": source, "shapes": shapes, "want": want}))


def optimizer(source, make, schedule=lambda o: schedules.ConstantLR(o, 1), clip=lambda w: None, penalty=lambda w: 0, constrain=lambda w: w):
    """An epoch is 4 steps."""
    w = fill("w", [2, 2]).requires_grad_()
    stepper = make([w])
    scheduler = schedule(stepper)
    for _ in range(STEPS):
        stepper.zero_grad()
        (torch.sin(w * fill("x", [BATCH, 2, 2])).sum((1, 2)).mean() + penalty(w)).backward()
        clip(w)
        stepper.step()
        scheduler.step()
        w.data = constrain(w.data)
    print(json.dumps({"optimizer": source, "want": {"w": digest(w)}}))


def one_by_one(function):
    """The function takes one example."""
    return lambda x: torch.stack([function(example) for example in x])


def ctc(labels, **options):
    return one_by_one(lambda x: F.ctc_loss(x.log_softmax(1), torch.tensor(labels, dtype=int), [len(x)], [len(labels)], **options))


def turn_hue(x, turn):
    """torchvision's adjust_hue, less its conversion to float32."""
    hue, saturation, value = _rgb2hsv(x).unbind(1)
    return _hsv2rgb(torch.stack([(hue + turn) % 1, saturation, value], 1))


def sgd(w):
    return torch.optim.SGD(w, 0.1)


def unpool(*window):
    def function(x):
        pooled, indices = F.max_pool2d(x, *window, return_indices=True)
        return F.max_unpool2d(pooled.detach(), indices, *window, output_size=x.shape[2:]) * x
    return function


def padded(margins, module):
    module.register_forward_pre_hook(lambda _, args: F.pad(args[0], margins))
    return module


def each(loss):
    """A loss of x's first row for its second."""
    return lambda x: loss(x[:, 0], x[:, 1]).reshape(BATCH, -1).mean(1)


def calling(module, call):
    """The module, applied by call(forward, x)."""
    forward = module.forward
    module.forward = lambda x: call(forward, x)
    return module


def recurrent(kind, *sizes, **options):
    return calling(kind(*sizes, batch_first=True, **options), lambda forward, x: forward(x)[0])


def attention(call):
    return calling(nn.MultiheadAttention(6, 2, batch_first=True), lambda forward, x: call(forward, x)[0])


def encoder(**options):
    return nn.TransformerEncoderLayer(6, 3, 7, 0.0, batch_first=True, **options)


def sinusoids(x):
    angles = torch.arange(5.0)[:, None] / 10000 ** (torch.arange(0.0, 6, 2) / 6)
    return x + torch.stack([angles.sin(), angles.cos()], 2).flatten(1)


NONE, IMAGE, SIGNAL, SEQUENCE = {"reduction": "none"}, [4, 7, 6], [4, 9], [5, 6]
LATER = torch.ones(5, 5, dtype=torch.bool).triu(1)

layer("relu(x)", [7], F.relu)
layer("relu6(9 * x)", [7], lambda x: F.relu6(9 * x))
layer("leaky_relu(x, 0.2)", [7], nn.LeakyReLU(0.2))
layer("silu(x) + softplus(x) * tanh(x)", [7], lambda x: F.silu(x) + F.softplus(x) * x.tanh())
layer("gelu(x)", [7], F.gelu)
layer('gelu(x, approximate: "tanh")', [7], nn.GELU("tanh"))
layer("softmax(x)", [3, 4], nn.Softmax(-1))
layer("log_softmax(x, axis: 0)", [3, 4], nn.LogSoftmax(1))
layer("x ** 5 + (x + 2) ** -1.3 + 2 ** x + x % 0.375", [7], lambda x: x**5 + (x + 2) ** -1.3 + 2**x + x % 0.375)
layer("x[1:, ::-2][-1] * x[0, 1]", [3, 5], lambda x: x[:, -1].flip(1)[:, ::2] * x[:, 0, 1:2])
layer("transpose(x, 2, 0, 1) |> flatten(1)", [2, 3, 4], lambda x: x.permute(0, 3, 1, 2).flatten(2))
layer("concat(split(x, 2, axis: 1)[::-1], x, axis: 1)", [3, 4], lambda x: torch.cat([x[..., 2:], x[..., :2], x], 2))
layer("max(x, axis: 1) - min(x) + variance(x, 1)", [3, 4],
      lambda x: x.amax(2) - x.amin((1, 2))[:, None] + x.var(2, correction=0))
layer("matmul(x, transpose(x))", [2, 3, 4], lambda x: x @ x.mT)
layer("dense(x, 5)", [5], nn.Linear(5, 5))
layer("dense(x, 2, bias: false)", [3, 4, 5], nn.Linear(5, 2, bias=False))
layer("dense(x, 3, weight_norm: true)", [5], nn.utils.weight_norm(nn.Linear(5, 3)))
layer("conv(x, 3, 3)", IMAGE, nn.Conv2d(4, 3, 3))
layer("conv(x, 6, [3, 2], stride: [2, 1], pad: [2, 1], dilation: 2, groups: 2)", IMAGE,
      nn.Conv2d(4, 6, (3, 2), (2, 1), (2, 1), 2, 2))
layer('conv(x, 2, 4, pad: "same")', IMAGE, nn.Conv2d(4, 2, 4, padding="same"))
layer('conv(x, 2, 3, stride: 2, pad: "same")', IMAGE, padded((0, 1, 1, 1), nn.Conv2d(4, 2, 3, 2)))
layer("conv(x, 2, 2, pad: [[0, 1], [2, 0]])", IMAGE, padded((2, 0, 0, 1), nn.Conv2d(4, 2, 2)))
for mode in ("reflect", "replicate", "circular"):
    layer(f'conv(x, 2, 3, pad: [2, 5], pad_mode: "{mode}")', IMAGE, nn.Conv2d(4, 2, 3, padding=(2, 5), padding_mode=mode))
layer("conv(x, 3, 3, stride: 2, pad: 1, weight_norm: true)", SIGNAL, nn.utils.weight_norm(nn.Conv1d(4, 3, 3, 2, 1)))
layer("depthwise_conv(x, 3, pad: 1, multiplier: 2)", IMAGE, nn.Conv2d(4, 8, 3, padding=1, groups=4))
layer("conv_transpose(x, 6, [3, 2], stride: 2, pad: [1, 0], output_pad: 1, dilation: [1, 2], groups: 2)", IMAGE,
      nn.ConvTranspose2d(4, 6, (3, 2), 2, (1, 0), 1, 2, dilation=(1, 2)))
layer("conv_transpose(x, 2, 2, stride: 3)", SIGNAL, nn.ConvTranspose1d(4, 2, 2, 3))
layer('conv_transpose(x, 2, 4, stride: 2, pad: "same")', SIGNAL, nn.ConvTranspose1d(4, 2, 4, 2, 1))
layer("pad(x, [[1, 2]], value: 3)", SIGNAL, nn.ConstantPad1d((1, 2), 3))
layer("maxpool(x, 2)", IMAGE, nn.MaxPool2d(2))
layer("maxpool(x, 3, stride: 2, pad: 1, dilation: [2, 1], ceil_mode: true)", IMAGE, nn.MaxPool2d(3, 2, 1, (2, 1), ceil_mode=True))
layer("maxpool(x, 2, pad: 1, ceil_mode: true)", SIGNAL, nn.MaxPool1d(2, 2, 1, ceil_mode=True))
for ceil in (False, True):
    for count in (False, True):
        layer(f"avgpool(x, 3, stride: 2, pad: 1, ceil_mode: {ceil}, count_pad: {count})".lower(), IMAGE,
              nn.AvgPool2d(3, 2, 1, ceil, count))
layer("lppool(x, 2, 3, stride: 2)", IMAGE, nn.LPPool2d(2, 3, 2))
layer("lppool(x + 2, 1.5, 2, ceil_mode: true)", SIGNAL, lambda x: F.lp_pool1d(x + 2, 1.5, 2, ceil_mode=True))
layer("global_avgpool(x) + global_maxpool(x) * global_lppool(x, 4)", IMAGE,
      lambda x: x.mean((2, 3)) + x.amax((2, 3)) * x.flatten(2).norm(4, 2))
layer("max_unpool(stop_gradient(maxpool(x, 2)), x, 2) * x", IMAGE, unpool(2))
layer("max_unpool(stop_gradient(maxpool(x, 3, 2, 1)), x, 3, 2, 1) * x", IMAGE, unpool(3, 2, 1))
layer("upsample(x, [2, 3])", IMAGE, nn.Upsample(scale_factor=(2, 3)))
layer('upsample(x, [2, 3], "bilinear")', IMAGE, nn.Upsample(scale_factor=(2, 3), mode="bilinear"))
layer('upsample(x, 4, "bilinear", align_corners: true)', IMAGE, nn.Upsample(scale_factor=4, mode="bilinear", align_corners=True))
layer("batchnorm(x)", [5], nn.BatchNorm1d(5))
layer("batchnorm(x, momentum: 0.3)", IMAGE, nn.BatchNorm2d(4, momentum=0.3))
layer("layernorm(x, axes: 2)", IMAGE, nn.LayerNorm([7, 6]))
layer("groupnorm(x, 2)", IMAGE, nn.GroupNorm(2, 4))
layer("local_response_norm(x, 4, alpha: 0.5, k: 2)", IMAGE, nn.LocalResponseNorm(4, 0.5, k=2))
layer("mse(x[0], x[1])", [2, 5], each(nn.MSELoss(**NONE)))
layer("mae(x[0], x[1])", [2, 5], each(nn.L1Loss(**NONE)))
layer("logistic_loss(x[0], abs(x[1]))", [2, 5], each(lambda z, t: F.binary_cross_entropy_with_logits(z, t.abs(), **NONE)))
layer("logistic_loss(x[0], sign(stop_gradient(x[1])))", [2, 5], each(lambda z, t: F.soft_margin_loss(z, t.sign().detach(), **NONE)))
layer("binary_cross_entropy(sigmoid(x)[0], abs(x[1]))", [2, 5], each(lambda z, t: F.binary_cross_entropy(z.sigmoid(), t.abs(), **NONE)))
layer("binary_cross_entropy(softmax(x[0]), abs(x[1]))", [2, 5], each(lambda z, t: F.binary_cross_entropy(z.softmax(1), t.abs(), **NONE)))
layer("cross_entropy(x[0], softmax(x[1]))", [2, 5], each(lambda z, t: F.cross_entropy(z, t.softmax(1), **NONE)))
CLASSES = torch.arange(BATCH * 2).reshape(BATCH, 2) % 5
layer("cross_entropy(x, label)", [2, 5], lambda x: F.cross_entropy(x.mT, CLASSES, **NONE).mean(1))
layer("cross_entropy(x, label, axis: 0)", [5, 2], lambda x: F.cross_entropy(x, CLASSES, **NONE).mean(1))
layer("nll_loss(log(softmax(x)), label)", [2, 5], lambda x: F.cross_entropy(x.mT, CLASSES, **NONE).mean(1))
layer("rnn(x, 3)", SEQUENCE, recurrent(nn.RNN, 6, 3))
layer("rnn(x, 3, layers: 2, bias: false, activation: relu)", SEQUENCE, recurrent(nn.RNN, 6, 3, 2, nonlinearity="relu", bias=False))
layer("lstm(x, 4)[-1]", SEQUENCE, calling(recurrent(nn.LSTM, 6, 4), lambda forward, x: forward(x)[:, -1]))
layer("lstm(x, 2)", [1, 3], recurrent(nn.LSTM, 3, 2))
layer("lstm(x, 3, layers: 2, bidirectional: true)", SEQUENCE, recurrent(nn.LSTM, 6, 3, 2, bidirectional=True))
layer("gru(x, 4, stream: true)", SEQUENCE, recurrent(nn.GRU, 6, 4))
layer("gru(x, 3, layers: 2, bidirectional: true)", SEQUENCE, recurrent(nn.GRU, 6, 3, 2, bidirectional=True))
layer("attention(x, 2)", SEQUENCE, attention(lambda forward, x: forward(x, x, x)))
layer("attention(x[:2], 2, memory: x[1:], padding: x[1:, 0] > 0.9)", SEQUENCE,
      attention(lambda forward, x: forward(x[:, :2], x[:, 1:], x[:, 1:], x[:, 1:, 0] > 0.9)))
layer("attention(x, 2, causal: true, padding: [0, 1, 0, 0, 1])", SEQUENCE,
      attention(lambda forward, x: forward(x, x, x, torch.tensor([[0, 1, 0, 0, 1]] * BATCH).bool(), attn_mask=LATER)))
layer("encoder(x, heads: 3, hidden: 7, activation: gelu)", SEQUENCE, encoder(activation="gelu"))
layer("encoder(x, 3, 7, norm_first: true, causal: true)", SEQUENCE,
      calling(encoder(norm_first=True), lambda forward, x: forward(x, LATER)))
layer("sinusoidal_positions(x)", SEQUENCE, sinusoids)
layer("learned_positions(x, 8)", SEQUENCE, calling(nn.Embedding(8, 6), lambda forward, x: x + forward(torch.arange(5))))
layer("embedding(label, 3, rows: 7) * x", [2, 3], calling(nn.Embedding(7, 3), lambda forward, x: forward(CLASSES) * x))

layer("huber_loss(x[0], x[1], 0.7)", [2, 6], one_by_one(lambda x: F.huber_loss(x[0], x[1], delta=0.7)))
layer("quantile_loss(x[:, :2], x[:, 2], [0.1, 0.8])", [4, 3],
      one_by_one(lambda x: ((x[:, 2:] - x[:, :2]) * (torch.tensor([0.1, 0.8]) - (x[:, 2:] < x[:, :2]).double())).mean()))
for options, alpha, gamma in ("", 0.25, 2), (", alpha: none, gamma: 0.5", -1, 0.5), (", alpha: 0.9, gamma: 0", 0.9, 0):
    layer(f"focal_loss(3 * x, [0, 1, 0.3]{options})", [3],
          one_by_one(lambda x: sigmoid_focal_loss(3 * x, torch.tensor([0, 1, 0.3]), alpha, gamma, "mean")))
layer("focal_cross_entropy(x, label, 1.5)", [2, 5], lambda x: (
    (1 - x.softmax(2).gather(2, CLASSES[..., None])[..., 0]) ** 1.5 * F.cross_entropy(x.mT, CLASSES, reduction="none")).mean(1))
layer("ctc_loss(x, as_class([1, 1, 3, 2], 4))", [8, 4], ctc([1, 1, 3, 2]))
layer("ctc_loss(x, as_class([0, 2, 3, 3], 4), blank: 3)", [5, 4], ctc([0, 2], blank=3))
layer("ctc_loss(x, as_class([0, 0], 4))", [3, 4], ctc([]))
layer("ctc_loss(x, as_class([1, 1], 4), zero_infinity: true)", [2, 4], ctc([1, 1], zero_infinity=True))
layer("rotate(x, 33)", [2, 6, 9], lambda x: pictures.rotate(x, 33))
layer('rotate(x, -110, "linear")', [2, 7, 4], lambda x: pictures.rotate(x, -110, InterpolationMode.BILINEAR))
for name, amount in ("brightness", 1.4), ("contrast", 1.4), ("saturation", 0.6):
    layer(f"adjust_{name}(sigmoid(3 * x), {amount})", [3, 4, 5], lambda x: getattr(pictures, "adjust_" + name)((3 * x).sigmoid(), amount))
for turn in 0.3, -0.45:
    layer(f"adjust_hue(sigmoid(3 * x), {turn})", [3, 4, 5], lambda x: turn_hue((3 * x).sigmoid(), turn))

optimizer("sgd(rate: 0.1, weight_decay: 0.2)", lambda w: torch.optim.SGD(w, 0.1, weight_decay=0.2))
optimizer("sgd(0.1, momentum: 0.5)", lambda w: torch.optim.SGD(w, 0.1, 0.5))
optimizer("momentum(rate: 0.1)", lambda w: torch.optim.SGD(w, 0.1, 0.9))
optimizer("nesterov(rate: 0.1, momentum: 0.8)", lambda w: torch.optim.SGD(w, 0.1, 0.8, nesterov=True))
optimizer("adam", torch.optim.Adam)
optimizer("adam(rate: 0.1, beta1: 0, epsilon: 0.01, weight_decay: 0.1)", lambda w: torch.optim.Adam(w, 0.1, (0.0, 0.999), 0.01, 0.1))
optimizer("adamw(rate: 0.1, weight_decay: 0.3)", lambda w: torch.optim.AdamW(w, 0.1, weight_decay=0.3))
optimizer("adamw", torch.optim.AdamW)
optimizer("adagrad", torch.optim.Adagrad)
optimizer("adagrad(rate: 0.2, weight_decay: 0.1)", lambda w: torch.optim.Adagrad(w, 0.2, weight_decay=0.1))
optimizer("rmsprop", torch.optim.RMSprop)
optimizer("rmsprop(alpha: 0.9, momentum: 0.5, weight_decay: 0.1)", lambda w: torch.optim.RMSprop(w, alpha=0.9, momentum=0.5, weight_decay=0.1))
optimizer("sgd(0.1), schedule: inverse_sqrt_decay", sgd, lambda o: schedules.LambdaLR(o, lambda done: (done + 1) ** -0.5))
optimizer("sgd(0.1), schedule: step_decay(2, 0.5)", sgd, lambda o: schedules.StepLR(o, 8, 0.5))
optimizer("sgd(0.1), schedule: cosine_decay(0.2), epochs: 5", sgd, lambda o: schedules.CosineAnnealingLR(o, STEPS, 0.02))
optimizer("sgd(0.1), schedule: warm_up(2, 0.25)", sgd, lambda o: schedules.LinearLR(o, 0.25, total_iters=8))
optimizer("sgd(0.1), gradients: clip_norm(0.3)", sgd, clip=lambda w: nn.utils.clip_grad_norm_(w, 0.3))
optimizer("sgd(0.1), gradients: clip_value(0.2)", sgd, clip=lambda w: nn.utils.clip_grad_value_(w, 0.2))
optimizer("sgd(0.1), penalty: l1(0.1)", sgd, penalty=lambda w: 0.1 * w.abs().sum())
optimizer("sgd(0.1), penalty: l2(0.1)", sgd, penalty=lambda w: 0.1 * w.square().sum())
optimizer("sgd(0.1), constraint: max_norm(0.9)", sgd, constrain=lambda w: w * (0.9 / w.norm(dim=1, keepdim=True)).clamp(max=1))
