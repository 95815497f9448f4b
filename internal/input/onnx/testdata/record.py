"""Writes the small models in this folder, each with an input and ONNX Runtime's outputs for it.

Run it here, with torch, onnx, onnxscript, onnxruntime and safetensors installed. Then run go test -update.
"""

import numpy as np
import onnx
import onnxruntime
import torch
from safetensors.numpy import save_file
from torch import nn
from torch.nn import functional as F


class Bert(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(20, 8), nn.Embedding(40, 8)
        self.q, self.k, self.v, self.o, self.up, self.down = (nn.Linear(8, 8) for _ in range(6))
        self.norm1, self.norm2 = nn.LayerNorm(8), nn.LayerNorm(8)

    def forward(self, ids, mask):
        batch, time = ids.shape
        x = self.words(ids) + self.places(torch.arange(time))
        q, k, v = (f(x).view(batch, time, 2, 4).transpose(1, 2) for f in (self.q, self.k, self.v))
        shares = (q @ k.transpose(2, 3) / 2 + (1.0 - mask[:, None, None].float()) * -1e9).softmax(-1)
        x = self.norm1(x + self.o((shares @ v).transpose(1, 2).flatten(2)))
        x = self.norm2(x + self.down(F.gelu(self.up(x))))
        return x[torch.arange(batch), mask.sum(1) - 1], x.argmax(-1)


class Vit(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches, self.token = nn.Conv2d(1, 8, 4, 4), nn.Parameter(torch.randn(1, 1, 8))
        self.block = nn.TransformerEncoderLayer(8, 2, 12, 0.0, "gelu", batch_first=True, norm_first=True)
        self.head = nn.Linear(8, 3)

    def forward(self, image):
        x = self.patches(image).flatten(2).transpose(1, 2)
        return self.head(self.block(torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1))[:, 0])


class Unet(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.Sequential(nn.Conv2d(2, 4, 3, padding=1), nn.GroupNorm(2, 4), nn.SiLU())
        self.middle = nn.Sequential(nn.MaxPool2d(2), nn.ReflectionPad2d(1), nn.Conv2d(4, 4, 3, groups=4), nn.PReLU(4))
        self.up = nn.ConvTranspose2d(4, 4, 3, 2, 1, 1)

    def forward(self, image):
        near = self.down(image)
        far = self.middle(near)
        x = torch.cat([near, self.up(far), F.interpolate(far, scale_factor=2.0, mode="bilinear")], 1)
        return F.pixel_shuffle(x, 2), F.interpolate(x[:, :2], size=(5, 7), mode="bicubic")


class Detector(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Conv2d(2, 10, 3, 2, 1)

    def forward(self, image):
        x = self.head(image).view(image.shape[0], 2, 5, 3, 3).permute(0, 1, 3, 4, 2).sigmoid().clone()
        x[..., :2] = x[..., :2] * 2 - 0.5
        boxes = x.reshape(image.shape[0], -1, 5)
        best = boxes[..., 4].topk(4).indices
        return boxes.gather(1, best[..., None].repeat(1, 1, 5)), best // 9


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 4, batch_first=True)
        self.gru = nn.GRU(4, 3, batch_first=True, bidirectional=True)

    def forward(self, x, h):
        y, (h, c) = self.lstm(x, (h, h * 0.5))
        return self.gru(y)[0].flatten(0, 1), h, c


# Channels last, with a layer norm and a softmax spelt out, as TensorFlow and JAX export them.
SPELT_OUT = """
<ir_version: 8, opset_import: ["" : 13]>
spelt (float[unk__1, 4, 4, 2] x) => (float[unk__1, 3] y)
<float[3, 2, 1, 1] w = {1, -2, 0.5, 3, -1, 0.25}, float[3] b = {0.1, 0.2, -0.3}, float[3] g = {1.5, 0.5, -1},
 int64[1] last = {-1}, float epsilon = {0.001}> {
    first = Transpose<perm = [0, 3, 1, 2]>(x)
    mixed = Conv(first, w)
    back = Transpose<perm = [0, 2, 3, 1]>(mixed)
    biased = Add(back, b)
    pooled = ReduceMax<axes = [1, 2], keepdims = 0>(biased)
    mean = ReduceMean<axes = [1]>(pooled)
    centred = Sub(pooled, mean)
    squares = Mul(centred, centred)
    variance = ReduceMean<axes = [1]>(squares)
    raised = Add(variance, epsilon)
    deviation = Sqrt(raised)
    inverse = Reciprocal(deviation)
    factor = Mul(inverse, g)
    scaled = Mul(centred, factor)
    normal = Add(scaled, b)
    odds = Exp(normal)
    total = ReduceSum(odds, last)
    y = Div(odds, total)
}"""


def record(name, model, inputs):
    for node in model.graph.node:
        del node.metadata_props[:]  # they hold stack traces
    del model.graph.metadata_props[:], model.graph.value_info[:]
    onnx.save(model, f"{name}.onnx")
    session = onnxruntime.InferenceSession(f"{name}.onnx")
    save_file(inputs, f"{name}.in.safetensors")
    save_file(dict(zip((o.name for o in session.get_outputs()), session.run(None, inputs))), f"{name}.out.safetensors")


def export(name, module, inputs, outputs, axes, dynamo=False):
    for weight in module.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    args, names = tuple(inputs.values()), dict(input_names=list(inputs), output_names=outputs)
    if dynamo:
        model = torch.onnx.export(module.eval(), args, dynamic_shapes=axes, **names).model_proto
    else:
        torch.onnx.export(module.eval(), args, f"{name}.onnx", dynamo=False, opset_version=14, dynamic_axes=axes, **names)
        model = onnx.load(f"{name}.onnx")
    record(name, model, {key: value.numpy() for key, value in inputs.items()})


torch.manual_seed(0)
torch.backends.mha.set_fastpath_enabled(False)
batch, sequence = {0: "batch"}, {0: "batch", 1: "time"}
text = {"ids": torch.randint(20, (3, 6)), "mask": (torch.arange(6) < torch.tensor([[6], [2], [4]])).long()}
export("bert", Bert(), text, ["last", "tags"], {"ids": sequence, "mask": sequence})
export("vit", Vit(), {"image": torch.randn(3, 1, 8, 8)}, ["logits"], {"image": batch}, dynamo=True)
export("unet", Unet(), {"image": torch.randn(3, 2, 6, 6)}, ["large", "small"], {"image": batch})
export("detector", Detector(), {"image": torch.randn(3, 2, 6, 6)}, ["boxes", "anchors"], {"image": batch})
export("tagger", Tagger(), {"x": torch.randn(3, 5, 3), "h": torch.randn(1, 3, 4)}, ["y", "next_h", "next_c"], {"x": sequence, "h": {1: "batch"}})
record("spelt", onnx.parser.parse_model(SPELT_OUT), {"x": np.random.default_rng(0).normal(size=(3, 4, 4, 2)).astype(np.float32)})
