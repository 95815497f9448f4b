"""Prints edges.jsonl: what PyTorch gives, forward and backward, for each function of the library at awkward arguments.

The first line is the examples. A row's x is the start of each, in the row's shape. Its gradient is that of
the sum of the results, weighted 1, 2, 3 and so on. "?" stands where PyTorch has no answer to hold netc to:
where its float32 and its float64 disagree, and for a gradient that is NaN or that comes from a NaN.
"""

import json
import math
import warnings

import torch
import torch.nn.functional as F
from torch import nn
from torchvision.ops import sigmoid_focal_loss
from torchvision.transforms import functional as pictures

warnings.simplefilter("ignore")
inf, nan = math.inf, math.nan

EXAMPLES = torch.tensor([
    [0, 0, 0, 0], [0, 2, 0, 1], [0, -1, 1, 0], [1, 1, 1, 1], [1, 0, 1, -1], [-1, 3, 3, -1], [0.5, -1.5, 0.5, 0.25],
    [-2.5, 2, -2.5, -3], [3, 0.5, -3, 3], [-3, -3, 6, 6], [6, 3, 1, 6], [1e-20, 1, -1e-20, 0],
    [20, -20, 1, 0.5], [-100, 100, -100, 1], [100, 7, 99, 100], [1796248576, 60, 1, 0], [-1e6, 0.1, 1e6, 1],
    [1e30, 1, 1e30, -1e30], [-1e30, -2, 0, 1], [inf, 1, 0, 2], [-inf, 1, 0, 2], [2, inf, inf, 1], [-2, -inf, 1, 0],
    [nan, 1, 0, 2], [1, nan, 2, 0],
], dtype=torch.float32)


def evaluate(function, example):
    x = example.clone().requires_grad_()
    y = function(x).to(x.dtype).flatten()
    if y.requires_grad:
        y.backward(torch.arange(1, len(y) + 1, dtype=x.dtype))
    return y.detach().float(), (torch.zeros_like(x) if x.grad is None else x.grad).float().flatten()


def spell(single, double, known):
    known = known & torch.isclose(single, double, 5e-6, 2e-7, equal_nan=True)
    return " ".join(f"{value:.7g}" if is_known else "?" for value, is_known in zip(double.tolist(), known.tolist()))


# The examples at which PyTorch's answer is an accident of its own arithmetic.
ACCIDENTS = {
    "clamp(x[0], x[1], x[1] + 2)": [[2, inf]],  # it gives neither of two equal bounds the gradient
    "cumsum(x)": [[-1e6, 0.1]],  # it adds float32 in float64
    "lppool(x, 2, 2)": [[1e-20, 1]],  # the squares are denormal, which training flushes
    "kl_divergence(log_softmax(x), [0.5, 0, 0.5, 0])": [[-2, -inf]],  # it multiplies a target of 0 by infinity
    "triplet_loss(x[0], x[1], [0, 1])": [[1796248576, 60]],  # the margin is lost in rounding
}


def row(source, shape, function):
    accidents = torch.tensor(ACCIDENTS.get(source, [])).reshape(-1, 2)
    values, gradients = [], []
    for example in EXAMPLES:
        x = example[:math.prod(shape)].reshape(shape)
        (y, dx), (y64, dx64) = evaluate(function, x), evaluate(function, x.double())
        is_meant = ~(example[:2] == accidents).all(1).any()
        values.append(spell(y, y64, is_meant))
        gradients.append(spell(dx, dx64, is_meant & ~dx.isnan() & ~x.isnan().any() & ~y.isnan().any()))
    print(json.dumps({"source": source, "shape": shape, "y": ", ".join(values), "dx": ", ".join(gradients)}))


def unary(source, function):
    row(source, [], function)


def binary(source, function):
    row(source, [2], lambda x: function(x[0], x[1]))


def halves(source, function):
    row(source, [2, 2], lambda x: function(x[0], x[1]))


def vector(source, function):
    row(source, [4], function)


def signal(source, function):
    """One channel of four steps."""
    row(source, [1, 4], lambda x: function(x[None]))


def half(x, *shape):
    """The weights that init: 0.5 gives."""
    return x.new_full(shape, 0.5)


def module(make, call=lambda layer, x: layer(x)):
    """A module whose matrices are 0.5 and whose biases are 0."""
    def function(x):
        layer = make().to(x.dtype)
        for name, weight in layer.named_parameters():
            if weight.dim() > 1 or "bias" in name:
                nn.init.constant_(weight, 0.5 if weight.dim() > 1 else 0)
        return call(layer, x)
    return function


def first(layer, x):
    return layer(x)[0]


def attend(x, mask):
    """Hidden keys are left out, since a share of 0 would not silence what they hold."""
    keys = [x[allowed] for allowed in torch.tensor(mask).bool()]
    return torch.stack([(k * 0.5).softmax(0) @ k for k in keys])


def turned(x):
    """Each step is a complex number, which is turned by as many radians as its position."""
    angles = x.new_tensor([[0], [1]])
    return x * angles.cos() + torch.stack([-x[:, 1], x[:, 0]], 1) * angles.sin()


class StraightSign(torch.autograd.Function):
    forward = staticmethod(lambda _, x: x.sign())
    backward = staticmethod(lambda _, gradient: gradient)


def clipped(clip):
    def function(x):
        w = torch.zeros_like(x, requires_grad=True)
        w.grad = x.detach().clone()
        clip(w)
        return w.grad
    return function


print(json.dumps({"x": ", ".join(" ".join(f"{value:.9g}" for value in example) for example in EXAMPLES.tolist())}))

for name in "abs floor ceil trunc round sqrt exp log tanh sigmoid erf sin cos atan log1p asin acos sinh cosh asinh acosh atanh".split():
    unary(f"{name}(x)", getattr(torch, name))
for name in "relu relu6 leaky_relu elu hardtanh hardsigmoid hardswish softsign softplus mish silu gelu".split():
    unary(f"{name}(x)", getattr(F, name))
unary("identity(x)", nn.Identity())
unary("sign(stop_gradient(x))", torch.sign)
unary("straight_through(x, sign)", StraightSign.apply)
unary('gelu(x, approximate: "tanh")', nn.GELU("tanh"))
unary("prelu(x)", lambda x: F.prelu(x, x.new_tensor([0.25])))
unary("clamp(x, -1, 3)", lambda x: x.clamp(-1, 3))
unary("maximum(x, 0)", lambda x: x.maximum(x.new_zeros(())))
unary("minimum(1, x)", lambda x: x.minimum(x.new_ones(())))
unary("float(is_missing(x))", torch.isnan)
unary("fill_missing(x, 5)", lambda x: x.nan_to_num(5, inf, -inf) if x.isnan() else x)
for exponent in (0, 2, 3, -1, -2, 0.5, -0.5, 1.5, -1.5, 101):
    unary(f"x ** {exponent}", lambda x: x ** exponent)
for base in (0, 1, 2):
    unary(f"{base} ** x", lambda x: torch.pow(x.new_tensor(base), x))
for divisor in (7, -60, 2, 0.1):
    unary(f"x % {divisor}", lambda x: x % torch.tensor(divisor, dtype=torch.float32).item())

binary("x[0] / x[1]", torch.div)
binary("x[0] % x[1]", torch.remainder)
binary("fmod(x[0], x[1])", torch.fmod)
binary("power(x[0], x[1])", torch.pow)
binary("relu(x[0]) ** x[1]", lambda a, b: a.relu() ** b)
binary("power(x[0] * x[1], 2)", lambda a, b: (a * b) ** 2)
binary("max(x[0], x[1])", torch.maximum)
binary("min(x[0], x[1])", torch.minimum)
binary("where(x[0] > 0, x[0], x[1])", lambda a, b: torch.where(a > 0, a, b))
row("clamp(x[0], x[1], x[1] + 2)", [2], lambda x: x[0].clamp(x[1], x[1] + 2))

vector("sum(x)", torch.sum)
vector("mean(x)", torch.mean)
vector("variance(x)", lambda x: x.var(correction=0))
vector("amax(x)", torch.amax)
vector("min(x)", torch.amin)
vector("greatest(x)", lambda x: x.max(0).values)
vector("float(argmax(x))", torch.argmax)
vector("is_max(x)", lambda x: F.one_hot(x.argmax(), 4))
vector("top_indices(x, 2)", lambda x: x.sort(descending=True, stable=True).indices[:2])
vector("cumsum(x)", lambda x: x.cumsum(0))
vector("softmax(x)", lambda x: x.softmax(0))
vector("log_softmax(x)", lambda x: x.log_softmax(0))
vector("euclidean_norm(x)", torch.linalg.vector_norm)
vector("l2_normalise(x)", lambda x: F.normalize(x, dim=0))
vector("z_score(x)", lambda x: F.layer_norm(x, [4]))
vector("layernorm(x)", lambda x: F.layer_norm(x, [4]))
vector("l1(x, 0.5)", lambda x: 0.5 * x.abs().sum())
vector("l2(x, 0.5)", lambda x: 0.5 * x.square().sum())
vector("clip_norm([stop_gradient(x)], 2)[0]", clipped(lambda w: nn.utils.clip_grad_norm_(w, 2)))
vector("clip_value([stop_gradient(x)], 1)[0]", clipped(lambda w: nn.utils.clip_grad_value_(w, 1)))
vector("rms_norm(x)", lambda x: F.rms_norm(x, [4], eps=2**-23))
row("gated_feed_forward(x, 1, init: 0.5)", [1], lambda x: F.silu(x / 2) * (x / 2) / 2)
vector("dense(x, 1, init: 0.5)", lambda x: F.linear(x, half(x, 1, 4)))
vector("project(x, [[1, 0, 2, -1]])", lambda x: F.linear(x, x.new_tensor([[1, 0, 2, -1]])))
vector("take(x, [-1, 0, 0])", lambda x: x[[-1, 0, 0]])
vector("take_along(x, [1, 1], 0)", lambda x: x.take_along_dim(torch.tensor([1, 1])))
vector("put_along(x[:3], [1], x[3:], 0)", lambda x: x[:3].scatter(0, torch.tensor([1]), x[3:]))
vector('put_along(x[:3], [0], x[3:], 0, "max")', lambda x: x[:3].scatter_reduce(0, torch.tensor([0]), x[3:], "amax"))
vector("gather(x, as_class([2, 0], 4), 0)", lambda x: x.gather(0, torch.tensor([2, 0])))
vector("scatter_add(x, as_class([1, 0, 1, 0], 2), 0)", lambda x: x.new_zeros(2).scatter_add(0, torch.tensor([1, 0, 1, 0]), x))
vector("rows(x, as_class([3, 0], 4))", lambda x: x[[3, 0]])
vector("strided(x, 0, [2], [2])", lambda x: x.as_strided([2], [2]))
vector("concat(split(x, 2)[::-1]) |> slice(0, 1) |> extend([1], [-1])", lambda x: F.pad(x.roll(2)[1:], [1, -1]))
vector("broadcast(x[:2], 1, 2, 2) |> squeeze |> transpose |> flatten", lambda x: x[:2].expand(2, 2).T)
unary("x * one_hot(as_class(1, 2))", lambda x: x * F.one_hot(torch.tensor(1), 2))
unary("x * embedding(as_class(1, 2), 1, init: 0.5)", lambda x: x * F.embedding(torch.tensor(1), half(x, 2, 1)))
unary("dropout(x, 0)", lambda x: F.dropout(x, 0))
signal("channel_dropout(x, 0)", lambda x: F.dropout1d(x, 0))

row("matmul(x, x)", [2, 2], lambda x: x @ x)
row("max_norm(x, 1)", [2, 2], lambda x: x / torch.linalg.vector_norm(x, dim=1, keepdim=True).clamp(min=1))
row("groupnorm(x, 1)", [2, 2], lambda x: F.group_norm(x[None], 1))
row("batchnorm(x, frozen: true)", [2], lambda x: F.batch_norm(x[None], x.new_zeros(2), x.new_ones(2)))
row("local_response_norm(x, 2)", [2, 1], lambda x: F.local_response_norm(x[None], 2))
row("rbf_features(x, 1, init: 0.5)", [2], lambda x: (-(x - 0.5).square().sum() / 2).exp())
row("rotary(x, interleaved: true)", [2, 2], turned)
row("sinusoidal_positions(x)", [1, 2], lambda x: x + x.new_tensor([0, 1]))
row("learned_positions(x, init: 0.5)", [1, 2], lambda x: x + 0.5)

signal("conv(x, 1, 2, init: 0.5)", lambda x: F.conv1d(x, half(x, 1, 1, 2)))
signal("depthwise_conv(x, 2, stride: 2, init: 0.5)", lambda x: F.conv1d(x, half(x, 1, 1, 2), stride=2))
signal("causal_conv(x, 1, 2, init: 0.5)", lambda x: F.conv1d(F.pad(x, [1, 0]), half(x, 1, 1, 2)))
row("conv_transpose(x, 1, 2, init: 0.5)", [1, 2], lambda x: F.conv_transpose1d(x, half(x, 1, 1, 2)))
row('pad(x, 1, "reflect")', [1, 2], lambda x: F.pad(x, [1, 1], "reflect"))
signal("maxpool(x, 3, stride: 2, pad: 1)", lambda x: F.max_pool1d(x, 3, 2, 1))
signal("avgpool(x, 2)", lambda x: F.avg_pool1d(x, 2))
signal("lppool(x, 2, 2)", lambda x: F.lp_pool1d(x, 2, 2))
signal("global_maxpool(x)", lambda x: F.adaptive_max_pool1d(x, 1))
signal("global_avgpool(x)", lambda x: F.adaptive_avg_pool1d(x, 1))
signal("global_lppool(x, 4)", lambda x: F.lp_pool1d(x, 4, 4))
signal("max_unpool(maxpool(x, 2), x, 2)", lambda x: F.max_unpool1d(*F.max_pool1d(x, 2, return_indices=True), 2))
row("upsample(x, 2)", [1, 2], lambda x: F.interpolate(x[None], scale_factor=2))
row('upsample(x, 2, "linear")[:, 1:-1]', [1, 3], lambda x: F.interpolate(x[None], scale_factor=2, mode="linear")[..., 1:-1])
row('upsample(x, 2, "linear", align_corners: true)[:, 1:-1]', [1, 3],
    lambda x: F.interpolate(x[None], scale_factor=2, mode="linear", align_corners=True)[..., 1:-1])

row("rnn(x, 1, bias: false, init: 0.5)", [2, 1], module(lambda: nn.RNN(1, 1, bias=False), first))
row("lstm(x, 1, bias: false, init: 0.5)", [2, 1], module(lambda: nn.LSTM(1, 1, bias=False), first))
row("gru(x, 1, bias: false, init: 0.5)", [2, 1], module(lambda: nn.GRU(1, 1, bias=False), first))
row("attention(x, 1, init: 0.5)", [2, 1], module(lambda: nn.MultiheadAttention(1, 1), lambda layer, x: layer(x, x, x)[0]))
row("encoder(x, 1, 2, init: 0.5)", [1, 2], module(lambda: nn.TransformerEncoderLayer(2, 1, 2, 0.0)))
for mask, options in [
    ([[1, 0], [1, 1]], "causal: true"),
    ([[0, 1], [0, 1]], "padding: [1, 0]"),
    ([[0, 0], [0, 1]], "causal: true, bias: log(float([0, 1]))"),
    ([[0, 0], [0, 1]], "causal: true, padding: [1, 0], bias: [1e30, -1e30]"),
]:
    row(f"attend([[0.5], [0.5]], x, x, {options})", [2, 1], lambda x: attend(x[:, 0], mask))

CLASS = torch.tensor(0)
halves("mse(x[0], x[1])", F.mse_loss)
halves("mae(x[0], x[1])", F.l1_loss)
vector("cross_entropy(x, as_class(0, 4))", lambda x: F.cross_entropy(x, CLASS))
vector("cross_entropy(x, [0.5, 0, 0.5, 0])", lambda x: F.cross_entropy(x, x.new_tensor([0.5, 0, 0.5, 0])))
vector("cross_entropy(x, as_class(x[0] * 0, 4), class_weights: [1, 1, 1, 1])", lambda x: F.cross_entropy(x, CLASS, x.new_ones(4)))
vector("nll_loss(log_softmax(x), as_class(0, 4))", lambda x: F.nll_loss(x.log_softmax(0), CLASS))
vector("kl_divergence(log_softmax(x), [0.5, 0, 0.5, 0])", lambda x: F.kl_div(x.log_softmax(0), x.new_tensor([0.5, 0, 0.5, 0]), reduction="sum"))
for target in (0, 0.25, 1):
    unary(f"logistic_loss(x, {target})", lambda x: F.binary_cross_entropy_with_logits(x, x.new_tensor(target)))
    unary(f"binary_cross_entropy(clamp(x, 0, 1), {target})",
          lambda x: x if x.isnan() else F.binary_cross_entropy(x.clamp(0, 1), x.new_tensor(target)))
halves("huber_loss(x[0], x[1], 2)", lambda a, b: F.huber_loss(a, b, delta=2))
binary("quantile_loss(x[0], x[1], 0.9)", lambda a, b: torch.maximum(0.9 * (b - a), -0.1 * (b - a)))
unary("focal_loss(x, 1)", lambda x: sigmoid_focal_loss(x, x.new_tensor(1)))
vector("focal_cross_entropy(x, as_class(0, 4))", lambda x: (1 - x.softmax(0)[0]) ** 2 * F.cross_entropy(x, CLASS))
row("ctc_loss(clamp(x, -5, 5), as_class([1], 2))", [2, 2], lambda x: F.ctc_loss(x.clamp(-5, 5).log_softmax(1), torch.tensor([1]), [2], [1]))
unary("decide(x, 0.5)", lambda x: x > 0.5)
row("rotate(x, 90)", [1, 2, 2], lambda x: x.rot90(1, [1, 2]))
row("grayscale(x)", [3, 1, 1], pictures.rgb_to_grayscale)
for name in "adjust_brightness", "adjust_contrast", "adjust_saturation":
    row(f"{name}(x, 0.5)", [3, 1, 1], lambda x: getattr(pictures, name)(x, 0.5))
halves("cosine_similarity(x[0], x[1])", lambda a, b: F.cosine_similarity(a, b, 0))
halves("triplet_loss(x[0], x[1], [0, 1])", lambda a, b: F.triplet_margin_loss(a, b, a.new_tensor([0, 1])))
for same in (0, 1):
    halves(f"contrastive_loss(x[0], x[1], {same})",
           lambda a, b: (same * (a - b).norm() ** 2 + (1 - same) * (1 - (a - b).norm()).relu() ** 2) / 2)
binary("gaussian_kl(x[0], x[1])", lambda centre, log_variance: (centre ** 2 + log_variance.exp() - log_variance - 1) / 2)
