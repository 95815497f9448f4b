"""The nets that are timed, written once for both peers. `nn` is a peer's module of layers."""

from collections.abc import Callable
from dataclasses import dataclass


def perceptron(nn, *widths):
    hidden = [nn.chain(nn.dense(width), nn.relu()) for width in widths[:-1]]
    return nn.chain(*hidden, nn.dense(widths[-1]))


def conv_norm(nn, channels, kernel, stride=1, groups=1):
    return nn.chain(nn.conv(channels, kernel, stride, kernel // 2, groups, bias=False), nn.batchnorm())


def conv_relu(nn, channels, kernel, stride=1, groups=1):
    return nn.chain(conv_norm(nn, channels, kernel, stride, groups), nn.relu())


def separable(nn, inputs, channels, stride=1):
    return nn.chain(conv_relu(nn, inputs, 3, stride, groups=inputs), conv_relu(nn, channels, 1))


def residual(nn, channels, stride=1):
    main = nn.chain(conv_relu(nn, channels, 3, stride), conv_norm(nn, channels, 3))
    shortcut = conv_norm(nn, channels, 1, stride) if stride > 1 else nn.chain()
    return nn.chain(nn.add(main, shortcut), nn.relu())


def classify_picture(nn, blocks, classes):
    return nn.chain(*blocks, nn.global_avgpool(), nn.dense(classes))


def scorer(nn):
    return nn.chain(perceptron(nn, 32, 32), nn.tanh(), nn.dense(2))


def mlp(nn):
    return perceptron(nn, 256, 128, 10)


def wide(nn):
    return perceptron(nn, 1024, 1024, 1024, 10)


def lenet(nn):
    blocks = [nn.chain(nn.conv(channels, 5, pad=pad), nn.relu(), nn.maxpool(2, 2)) for channels, pad in [(6, 2), (16, 0)]]
    return nn.chain(*blocks, nn.flatten(), perceptron(nn, 120, 84, 10))


def autoencoder(nn):
    widths = [128] * 4 + [8] + [128] * 4
    return nn.chain(*(nn.chain(nn.dense(width), nn.batchnorm(), nn.relu()) for width in widths), nn.dense(640))


def keywords(nn):
    stem = [nn.conv(64, (10, 4), stride=2, pad=(5, 1)), nn.batchnorm(), nn.relu()]
    return classify_picture(nn, stem + [separable(nn, 64, 64) for _ in range(4)], 12)


def resnet8(nn):
    return classify_picture(nn, [conv_relu(nn, 16, 3), residual(nn, 16), residual(nn, 32, 2), residual(nn, 64, 2)], 10)


def mobilenet(nn):
    blocks = [conv_relu(nn, 8, 3, stride=2), separable(nn, 8, 16)]
    for channels, count in [(32, 2), (64, 2), (128, 6), (256, 2)]:
        blocks.append(separable(nn, channels // 2, channels, stride=2))
        blocks += [separable(nn, channels, channels) for _ in range(count - 1)]
    return classify_picture(nn, blocks, 2)


def lstm(nn):
    return nn.chain(nn.last_lstm_state(128), nn.dense(10))


def encoder(nn):
    return nn.chain(*(nn.encoder(width=256, heads=4, hidden=1024) for _ in range(4)), nn.mean_over_time(), nn.dense(10))


def resnet18(nn):
    blocks = [conv_relu(nn, 64, 7, stride=2), nn.maxpool(3, 2, pad=1)]
    for channels in [64, 128, 256, 512]:
        blocks += [residual(nn, channels, stride=1 if channels == 64 else 2), residual(nn, channels)]
    return classify_picture(nn, blocks, 1000)


def fashion(nn):
    blocks = [nn.chain(nn.conv(channels, 3, pad=1), nn.batchnorm(), nn.relu(), nn.maxpool(2, 2)) for channels in [32, 64]]
    return nn.chain(*blocks, nn.flatten(), nn.dense(128), nn.relu(), nn.dropout(0.3), nn.dense(10))


@dataclass
class Net:
    build: Callable
    shape: tuple[int, ...]
    classes: int | None  # without classes, the target is like the input
    batch: int = 64
    folder: str = "benchmark/nets"  # of the netc source
    result: str = "logits"  # what the loss takes there

    @property
    def name(self):
        return self.build.__name__


RATE = 0.001
SMALL = [
    Net(scorer, (16,), 2, result="scores"),
    Net(mlp, (784,), 10),
    Net(wide, (1024,), 10),
    Net(lenet, (1, 28, 28), 10),
    Net(autoencoder, (640,), None, folder="benchmark/training", result="rebuilt"),
    Net(keywords, (1, 49, 10), 12),
    Net(resnet8, (3, 32, 32), 10),
    Net(mobilenet, (3, 96, 96), 2),
    Net(lstm, (50, 32), 10),
    Net(encoder, (64, 256), 10, batch=8),
]
RESNET18 = Net(resnet18, (3, 224, 224), 1000, batch=128, folder="examples/architectures", result="fc")
FASHION = Net(fashion, (1, 28, 28), 10)
BY_NAME = {net.name: net for net in [*SMALL, RESNET18, FASHION]}

FASHION_FILES = ["train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz", "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"]
