"""JAX's layers and training step. A layer is a function of a Pass and an input, with channels last."""

import functools
import math
import sys

import jax
import numpy
from jax import lax
from jax import numpy as jnp

from nets import RATE

VERSION = f"JAX {jax.__version__}"

EPSILON = 1e-5


class Pass:
    """Hands out weights and running statistics in the order of their use, and makes those that it lacks."""

    def __init__(self, weights, statistics, operand_type, key=None):
        self.weights, self.statistics = list(weights), list(statistics)
        self.weights_used = self.statistics_used = 0
        self.operand_type = operand_type
        self.key = key  # None in prediction

    def weight(self, *shape, fill=None):
        if self.weights_used == len(self.weights):
            bound = math.prod(shape[:-1]) ** -0.5
            drawn = numpy.random.default_rng(self.weights_used).uniform(-bound, bound, shape)
            self.weights.append(jnp.asarray(drawn if fill is None else numpy.full(shape, fill), jnp.float32))
        self.weights_used += 1
        return self.weights[self.weights_used - 1]

    def moments(self, x):
        """Returns the mean and variance that batch norm uses, and keeps their running averages."""
        index = self.statistics_used
        self.statistics_used += 1
        if index == len(self.statistics):
            self.statistics.append(jnp.stack([jnp.zeros(x.shape[-1]), jnp.ones(x.shape[-1])]))
        if self.key is None:
            return self.statistics[index]
        axes = range(x.ndim - 1)
        moments = x.mean(axes), x.var(axes)
        self.statistics[index] = 0.9 * self.statistics[index] + 0.1 * jnp.stack(moments)
        return moments

    def product(self, multiply, a, b):
        return multiply(a.astype(self.operand_type), b.astype(self.operand_type)).astype(jnp.float32)

    def rescale(self, x, mean, variance):
        width = x.shape[-1]
        return (x - mean) * lax.rsqrt(variance + EPSILON) * self.weight(width, fill=1) + self.weight(width, fill=0)


def layer(function):
    """Lets a function of a Pass, an input and settings be given its settings first."""
    return lambda *args, **named: lambda p, x: function(p, x, *args, **named)


relu = layer(lambda p, x: jax.nn.relu(x))
tanh = layer(lambda p, x: jnp.tanh(x))
flatten = layer(lambda p, x: x.reshape(len(x), -1))
global_avgpool = layer(lambda p, x: x.mean((1, 2)))
mean_over_time = layer(lambda p, x: x.mean(1))
add = layer(lambda p, x, left, right: left(p, x) + right(p, x))
batchnorm = layer(lambda p, x: p.rescale(x, *p.moments(x)))


@layer
def chain(p, x, *layers):
    for each in layers:
        x = each(p, x)
    return x


@layer
def dense(p, x, units):
    return p.product(jnp.matmul, x, p.weight(x.shape[-1], units)) + p.weight(units, fill=0)


@layer
def conv(p, x, channels, kernel, stride=1, pad=0, groups=1, bias=True):
    kernel, stride, pad = (size if isinstance(size, tuple) else (size, size) for size in (kernel, stride, pad))
    convolve = functools.partial(
        lax.conv_general_dilated,
        window_strides=stride,
        padding=list(zip(pad, pad)),
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
        feature_group_count=groups,
    )
    y = p.product(convolve, x, p.weight(*kernel, x.shape[-1] // groups, channels))
    return y + p.weight(channels, fill=0) if bias else y


@layer
def maxpool(p, x, kernel, stride, pad=0):
    padding = [(n, n) for n in (0, pad, pad, 0)]
    return lax.reduce_window(x, -math.inf, lax.max, (1, kernel, kernel, 1), (1, stride, stride, 1), padding)


@layer
def dropout(p, x, rate):
    if p.key is None:
        return x
    return jnp.where(jax.random.bernoulli(p.key, rate, x.shape), 0, x / (1 - rate))


@layer
def last_lstm_state(p, x, units):
    inputs = dense(4 * units)(p, x.swapaxes(0, 1)) + p.weight(4 * units, fill=0)  # two biases, as in PyTorch
    feedback = p.weight(units, 4 * units)

    def advance(state, from_input):
        output, cell = state
        admit, keep, candidate, show = jnp.split(from_input + p.product(jnp.matmul, output, feedback), 4, axis=1)
        cell = jax.nn.sigmoid(keep) * cell + jax.nn.sigmoid(admit) * jnp.tanh(candidate)
        return (jax.nn.sigmoid(show) * jnp.tanh(cell), cell), None

    start = jnp.zeros((len(x), units))
    (output, _), _ = lax.scan(advance, (start, start), inputs, unroll=True)  # a loop would keep it out of one CUDA graph
    return output


@layer
def encoder(p, x, width, heads, hidden):
    def layernorm(y):
        return p.rescale(y, y.mean(-1, keepdims=True), y.var(-1, keepdims=True))

    projected = dense(3 * width)(p, x).reshape(*x.shape[:2], 3 * heads, -1).astype(p.operand_type)
    attended = jax.nn.dot_product_attention(*jnp.split(projected, 3, axis=2))
    x = layernorm(x + dense(width)(p, attended.reshape(x.shape)))
    return layernorm(x + dense(width)(p, jax.nn.gelu(dense(hidden)(p, x), approximate=False)))


class Trainer:
    """Trains with the whole step compiled by XLA."""

    def __init__(self, net, options):
        if options.device == "cpu":
            jax.config.update("jax_platforms", "cpu")
        elif jax.default_backend() != "gpu":
            sys.exit("JAX finds no GPU")
        jax.config.update("jax_default_matmul_precision", "highest" if options.precision == "float32" else "default")
        self.operand_type = jnp.bfloat16 if options.precision == "bfloat16" else jnp.float32
        self.model = net.build(sys.modules[__name__])
        self.classes = net.classes

        first = Pass([], [], self.operand_type)
        self.model(first, self.put(numpy.zeros((1, *net.shape), numpy.float32)))
        self.parameters = sum(w.size for w in first.weights)
        averages = [(jnp.zeros_like(w), jnp.zeros_like(w)) for w in first.weights]
        self.state = first.weights, first.statistics, averages, jnp.int32(0)
        self.update = jax.jit(self.update, donate_argnums=0)
        self.forward = jax.jit(self.forward)

    def put(self, array):
        array = jnp.asarray(array)
        return array.transpose(0, 2, 3, 1) if array.ndim == 4 else array

    def loss(self, weights, statistics, key, x, target):
        p = Pass(weights, statistics, self.operand_type, key)
        y = self.model(p, x)
        errors = -jax.nn.log_softmax(y)[jnp.arange(len(y)), target] if self.classes else jnp.square(y - target)
        return errors.mean(), p.statistics

    def update(self, state, x, target):
        weights, statistics, averages, steps = state
        steps += 1
        differentiated = jax.value_and_grad(self.loss, has_aux=True)
        (loss, statistics), gradients = differentiated(weights, statistics, jax.random.key(steps), x, target)
        weights, averages = zip(*(adam(*each, steps) for each in zip(weights, gradients, averages)))
        return (list(weights), statistics, list(averages), steps), loss

    def step(self, x, target):
        """Queues a step, and returns its loss on the device."""
        self.state, loss = self.update(self.state, x, target)
        return loss

    def forward(self, state, x):
        return self.model(Pass(*state[:2], self.operand_type), x)

    def predict(self, x):
        return self.forward(self.state, x)


def adam(weight, gradient, averages, steps):
    first = 0.9 * averages[0] + 0.1 * gradient
    second = 0.999 * averages[1] + 0.001 * jnp.square(gradient)
    direction = first / (1 - 0.9**steps) / (jnp.sqrt(second / (1 - 0.999**steps)) + 1e-8)
    return weight - RATE * direction, (first, second)
