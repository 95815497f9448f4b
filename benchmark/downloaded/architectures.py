"""The shapes of models that people download.

Each function returns a module, and a function that draws a batch of one example, by name.
"""

import torch
import torchvision
import transformers
from torch import nn
from torch.nn import functional
from transformers.models.whisper.modeling_whisper import WhisperEncoder


def photograph(size):
    """Returns noise with detail at every scale, the finer the fainter."""
    layers = (torch.randn(1, 3, cells, cells) / cells**0.25 for cells in (4, 16, 64, size))
    return {"image": sum(functional.interpolate(layer, size, mode="bilinear") for layer in layers)}


class FirstOutput(nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, *inputs):
        return self.model(*inputs)[0]


def minilm(length):
    config = transformers.BertConfig(hidden_size=384, intermediate_size=1536, num_hidden_layers=6, num_attention_heads=12)

    def sentence():
        ids = torch.randint(config.vocab_size, (1, length), dtype=torch.int32)
        return {"ids": ids, "mask": torch.ones_like(ids)}

    return FirstOutput(transformers.BertModel(config)), sentence


def vit_tiny():
    config = transformers.ViTConfig(hidden_size=192, intermediate_size=768, num_attention_heads=3, num_labels=1000)
    return FirstOutput(transformers.ViTForImageClassification(config)), lambda: photograph(224)


def whisper_tiny():
    return FirstOutput(WhisperEncoder(transformers.WhisperConfig())), lambda: {"mel": torch.randn(1, 80, 3000)}


def conv(inputs, outputs, size, stride=1):
    return torchvision.ops.Conv2dNormActivation(inputs, outputs, size, stride, activation_layer=nn.SiLU)


class C2f(nn.Module):
    def __init__(self, inputs, outputs, repeats=1, shortcut=False):
        super().__init__()
        width = outputs // 2
        self.shortcut = shortcut
        self.split = conv(inputs, outputs, 1)
        self.pairs = nn.ModuleList(nn.Sequential(conv(width, width, 3), conv(width, width, 3)) for _ in range(repeats))
        self.join = conv(outputs + repeats * width, outputs, 1)

    def forward(self, x):
        kept = [self.split(x)]
        x = kept[0].chunk(2, dim=1)[1]
        for pair in self.pairs:
            x = x + pair(x) if self.shortcut else pair(x)
            kept.append(x)
        return self.join(torch.cat(kept, dim=1))


class SPPF(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.narrow = conv(width, width // 2, 1)
        self.join = conv(2 * width, width, 1)

    def forward(self, x):
        scales = [self.narrow(x)]
        while len(scales) < 4:
            scales.append(functional.max_pool2d(scales[-1], 5, stride=1, padding=2))
        return self.join(torch.cat(scales, dim=1))


class Head(nn.Module):
    """Gives each cell's distances to the four sides of its box, and its scores."""

    BINS = 16
    CLASSES = 80

    def __init__(self, inputs):
        super().__init__()
        self.sides = self.branch(inputs, 4 * self.BINS)
        self.classes = self.branch(inputs, self.CLASSES)
        self.expectation = nn.Conv2d(self.BINS, 1, 1, bias=False)
        self.expectation.weight.copy_(torch.arange(self.BINS).view(1, -1, 1, 1))

    @staticmethod
    def branch(inputs, outputs):
        return nn.Sequential(conv(inputs, outputs, 3), conv(outputs, outputs, 3), nn.Conv2d(outputs, outputs, 1))

    def forward(self, x):
        bins = self.sides(x).view(1, 4, self.BINS, -1).transpose(1, 2).softmax(dim=1)
        return torch.cat([self.expectation(bins).view(1, 4, -1), self.classes(x).flatten(2).sigmoid()], dim=1)


class YOLOv8n(nn.Module):
    """Layers are named for the level of the pyramid that they make: level n has a stride of 2ⁿ."""

    def __init__(self):
        super().__init__()

        def stage(width, repeats):
            return nn.Sequential(conv(width // 2, width, 3, 2), C2f(width, width, repeats, shortcut=True))

        self.stage3 = nn.Sequential(conv(3, 16, 3, 2), stage(32, 1), stage(64, 2))
        self.stage4 = stage(128, 2)
        self.stage5 = nn.Sequential(stage(256, 1), SPPF(256))
        self.down4 = C2f(256 + 128, 128)
        self.down3 = C2f(128 + 64, 64)
        self.halve3 = conv(64, 64, 3, 2)
        self.up4 = C2f(64 + 128, 128)
        self.halve4 = conv(128, 128, 3, 2)
        self.up5 = C2f(128 + 256, 256)
        self.heads = nn.ModuleList(map(Head, (64, 128, 256)))

    def forward(self, image):
        p3 = self.stage3(image)
        p4 = self.stage4(p3)
        p5 = self.stage5(p4)
        p4 = self.down4(torch.cat([functional.interpolate(p5, scale_factor=2), p4], dim=1))
        p3 = self.down3(torch.cat([functional.interpolate(p4, scale_factor=2), p3], dim=1))
        p4 = self.up4(torch.cat([self.halve3(p3), p4], dim=1))
        p5 = self.up5(torch.cat([self.halve4(p4), p5], dim=1))
        return torch.cat([head(level) for head, level in zip(self.heads, (p3, p4, p5))], dim=2)


def smollm2():
    config = transformers.LlamaConfig(
        num_hidden_layers=30,
        hidden_size=576,
        intermediate_size=1536,
        num_attention_heads=9,
        num_key_value_heads=3,
        rms_norm_eps=1e-5,
        vocab_size=49152,
        tie_word_embeddings=True,
    )
    return transformers.LlamaForCausalLM(config), lambda: {"tokens": torch.randint(config.vocab_size, (1, 288), dtype=torch.int32)}


BY_NAME = {
    "minilm-16": lambda: minilm(16),
    "minilm-256": lambda: minilm(256),
    "vit": vit_tiny,
    "whisper": whisper_tiny,
    "yolo": lambda: (YOLOv8n(), lambda: photograph(640)),
    "mobilenet": lambda: (torchvision.models.mobilenet_v3_large(), lambda: photograph(224)),
    "resnet": lambda: (torchvision.models.resnet50(), lambda: photograph(224)),
    "smollm": smollm2,
}
