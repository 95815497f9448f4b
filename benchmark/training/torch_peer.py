"""PyTorch's layers and training step."""

import os
import sys

import torch
from torch import nn
from torch.nn import functional

from nets import RATE

VERSION = f"PyTorch {torch.__version__}"

chain, dense, relu, tanh, flatten, dropout = nn.Sequential, nn.LazyLinear, nn.ReLU, nn.Tanh, nn.Flatten, nn.Dropout


class Apply(nn.Module):
    """A function of an input and of some layers."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function = function
        self.layers = nn.ModuleList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


class Deferred(nn.Module):
    """A layer that is made once its input's shape is known."""

    def __init__(self, make):
        super().__init__()
        self.make = make
        self.layer = None

    def forward(self, x):
        if self.layer is None:
            self.layer = self.make(x)
        return self.layer(x)


def conv(channels, kernel, stride=1, pad=0, groups=1, bias=True):
    return nn.LazyConv2d(channels, kernel, stride, pad, groups=groups, bias=bias)


def batchnorm():
    return Deferred(lambda x: (nn.BatchNorm2d if x.dim() == 4 else nn.BatchNorm1d)(x.shape[1]))


def maxpool(kernel, stride, pad=0):
    return nn.MaxPool2d(kernel, stride, pad)


def global_avgpool():
    return Apply(lambda x: x.mean((2, 3)))


def mean_over_time():
    return Apply(lambda x: x.mean(1))


def add(left, right):
    return Apply(lambda x, f, g: f(x) + g(x), left, right)


def last_lstm_state(units):
    return Apply(lambda x, lstm: lstm(x)[0][:, -1], Deferred(lambda x: nn.LSTM(x.shape[-1], units, batch_first=True)))


def encoder(width, heads, hidden):
    return nn.TransformerEncoderLayer(width, heads, hidden, dropout=0, activation="gelu", batch_first=True)


class Trainer:
    """Trains eagerly ("eager"), with torch.compile's own CUDA graphs ("compiled"), or with
    the compiled passes and the optimiser captured together in one CUDA graph ("captured")."""

    def __init__(self, net, options):
        if options.device == "gpu" and not torch.cuda.is_available():
            sys.exit("PyTorch finds no GPU")
        self.device = "cuda" if options.device == "gpu" else "cpu"
        self.layout = torch.channels_last if options.channels_last else torch.contiguous_format
        self.bfloat16 = options.precision == "bfloat16"
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = options.precision != "float32"
        torch.backends.cuda.matmul.allow_tf32 = options.precision != "float32"
        torch.set_num_threads(len(os.sched_getaffinity(0)))
        torch.set_flush_denormal(True)  # as netc and JAX do
        torch.manual_seed(1)

        self.model = net.build(sys.modules[__name__])
        self.model(torch.zeros(2, *net.shape))
        self.model.to(self.device, memory_format=self.layout)
        self.parameters = sum(p.numel() for p in self.model.parameters())
        self.criterion = functional.cross_entropy if net.classes else functional.mse_loss

        self.captures = options.mode == "captured" and self.device == "cuda"
        self.graph = None
        self.optimiser = torch.optim.Adam(self.model.parameters(), RATE, fused=True, capturable=self.captures)
        if options.mode != "eager":
            self.loss = torch.compile(self.loss, mode="reduce-overhead" if options.mode == "compiled" else "default")

    def put(self, array):
        tensor = torch.from_numpy(array).to(self.device)
        return tensor.contiguous(memory_format=self.layout) if tensor.dim() == 4 else tensor

    def forward(self, x):
        with torch.autocast(self.device, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False):
            return self.model(x).float()

    def loss(self, x, target):
        return self.criterion(self.forward(x), target)

    def update(self, x, target):
        self.optimiser.zero_grad()
        loss = self.loss(x, target)
        loss.backward()
        self.optimiser.step()
        return loss.detach()

    def capture(self, x, target):
        # Compiling, and choosing cuDNN's algorithms, must be over before the capture, and on a stream of their own.
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(3):
                self.update(x, target)
        torch.cuda.current_stream().wait_stream(side)
        self.optimiser.zero_grad()
        self.batch = (x, target)
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph):
            self.latest_loss = self.update(x, target)

    def step(self, x, target):
        """Queues a step, and returns its loss on the device."""
        if not self.captures:
            return self.update(x, target)
        if self.graph is None:
            self.capture(x, target)
        for fixed, given in zip(self.batch, (x, target)):
            if fixed is not given:
                fixed.copy_(given)
        self.graph.replay()
        return self.latest_loss

    def predict(self, x):
        self.model.eval()
        with torch.no_grad():
            scores = self.forward(x)
        self.model.train()
        return scores
