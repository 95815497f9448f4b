"""Writes the models in the folder optimised, each with an input and ONNX Runtime's outputs for it.

Run it here, with torch, onnx, onnxruntime and safetensors installed.
"""

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers import optimizer
from safetensors.numpy import save_file
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

torch.manual_seed(0)
random = np.random.default_rng(0)


class Bert(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places, self.segments = nn.Embedding(30, 8), nn.Embedding(20, 8), nn.Embedding(2, 8)
        self.q, self.k, self.v, self.o, self.up, self.down = (nn.Linear(8, 8) for _ in range(6))
        self.norms = nn.ModuleList(nn.LayerNorm(8) for _ in range(3))
        for weight in self.norms.parameters():
            nn.init.normal_(weight)
        self.register_buffer("positions", torch.arange(20)[None])

    def forward(self, ids, mask, segments):
        x = self.norms[0](self.words(ids) + self.segments(segments) + self.places(self.positions[:, : ids.size(1)]))
        q, k, v = (f(x).view(x.size()[:-1] + (2, 4)).permute(0, 2, 1, 3) for f in (self.q, self.k, self.v))
        shares = (q @ k.transpose(-1, -2) / 2 + (1.0 - mask[:, None, None, :].float()) * -10000.0).softmax(-1)
        heads = (shares @ v).permute(0, 2, 1, 3).contiguous()
        x = self.norms[1](self.o(heads.view(heads.size()[:-2] + (8,))) + x)
        return self.norms[2](self.down(nn.functional.gelu(self.up(x))) + x)


class Fused(nn.Module):
    def __init__(self):
        super().__init__()
        self.convs = nn.Sequential(*(m for f in (nn.LeakyReLU(0.2), nn.ReLU6(), nn.Hardsigmoid()) for m in (nn.Conv2d(2, 2, 2), f)))
        self.head = nn.Sequential(*(m for f in (nn.ELU(0.7), nn.GELU("tanh"), nn.SiLU()) for m in (nn.Linear(2, 2), f)))

    def forward(self, image):
        x = self.convs(image).flatten(2)
        return x.transpose(1, 2) @ x * 0.3, self.head(x.mean(2))


class Packed(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.gru, self.rnn = nn.LSTM(2, 2, bidirectional=True), nn.GRU(4, 2, bidirectional=True), nn.RNN(4, 2)

    def forward(self, x, lengths, start):
        y, (_, cells) = self.lstm(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False))
        y, both = self.gru(y)
        y, last = self.rnn(y, start[None])
        return pad_packed_sequence(y, batch_first=True)[0], cells, both, last


def record(name, given):
    session = onnxruntime.InferenceSession(f"optimised/{name}.onnx")
    save_file(given, f"optimised/{name}.in.safetensors")
    save_file({port.name: y for port, y in zip(session.get_outputs(), session.run(None, given))}, f"optimised/{name}.out.safetensors")


def export(name, model, given, timed=()):
    axes = {port: {0: "batch", 1: "time"} if port in timed else {0: "batch"} for port in given}
    arguments, path = tuple(map(torch.tensor, given.values())), f"optimised/{name}.onnx"
    torch.onnx.export(model.eval(), arguments, path, input_names=list(given), dynamic_axes=axes, dynamo=False, opset_version=14)
    return path


def normal(*shape):
    return random.normal(size=shape).astype(np.float32)


def node(operator, inputs, outputs, **attributes):
    return helper.make_node(operator, inputs.split(","), outputs.split(","), domain="com.microsoft", **attributes)


ids = random.integers(0, 30, (3, 5))
given = {"ids": ids, "mask": np.int64(np.arange(5) < np.c_[[5, 4, 2]]), "segments": ids % 2}
path = export("bert", Bert(), given, timed=given)
optimizer.optimize_model(path, "bert", 2, 8, opt_level=0).save_model_to_file(path)
record("bert", given)
quantize_dynamic(path, "optimised/bert-int8.onnx", reduce_range=True, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
record("bert-int8", {port: x[1:2] for port, x in given.items()})

given = {"image": normal(2, 2, 5, 5)}
options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
options.optimized_model_filepath = export("fused", Fused(), given)
onnxruntime.InferenceSession(onnx.load(options.optimized_model_filepath).SerializeToString(), options)
record("fused", given)

given = {"x": normal(3, 5, 2), "lengths": np.int64([2, 5, 1]), "start": normal(3, 2)}
export("packed", Packed(), given, timed=["x"])
record("packed", given)

# What the optimiser writes for decoders, each with a past of two steps.
given = {"x": normal(1, 3, 32), "token": normal(1, 1, 64), "old": normal(1, 2, 2, 16), "shared": normal(1, 1, 2, 16), "stacked": normal(2, 1, 2, 2, 2)}
stored = {
    "cos": np.cos(normal(6, 8)), "sin": np.sin(normal(6, 8)), "first": np.int64([2]), "last": np.int32([2]), "total": np.array(3, np.int32),
    "scale": normal(32), "weights": normal(32, 12) / 4, "bias": normal(12), "biases": normal(96), "mask": np.int32([[0, 1, 1, 0, 1]]),
}
nodes = [
    node("SkipSimplifiedLayerNormalization", "x,x,scale", "normed,,,sum", epsilon=0.01),
    node("RotaryEmbedding", "normed,first,cos,sin", "turned"),
    node("MultiHeadAttention", "turned,normed,sum,biases,mask,,old,old", "multi,keys,values", num_heads=2, unidirectional=1),
    node("Attention", "x,weights,bias,mask,stacked", "packed,both", num_heads=2, unidirectional=1, scale=0.3),
    node("GroupQueryAttention", "token,,,shared,shared,last,total,cos,sin", "grouped,group_keys,group_values",
         num_heads=2, kv_num_heads=1, do_rotary=1, rotary_interleaved=1, local_window_size=2),
]
graph = helper.make_graph(
    nodes, "decoders", [helper.make_tensor_value_info(port, onnx.TensorProto.FLOAT, x.shape) for port, x in given.items()],
    [helper.make_empty_tensor_value_info(port) for port in ("multi", "keys", "packed", "both", "grouped", "group_keys")],
    [numpy_helper.from_array(x, name) for name, x in stored.items()])
opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
onnx.save(helper.make_model(graph, ir_version=9, opset_imports=opsets), "optimised/decoders.onnx")
record("decoders", given)
