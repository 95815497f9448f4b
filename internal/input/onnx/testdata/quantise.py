"""Writes the models in quantised/ with ONNX Runtime's quantisers, each with an input and the outputs of the graph as written.

Run it here, with onnx, onnx-ir, onnxruntime and safetensors installed. Then run go test -update.
"""

import os
import tempfile

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization as q
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from safetensors.numpy import save_file

PICTURES = """pictures (float[batch, 4, 6, 6] x) => (float[batch, 3] y) {
    a = Conv <pads = [1, 1, 1, 1]> (x, w1, b1)
    b = Relu(a)
    c = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (b)
    d = Conv <pads = [1, 1, 1, 1], group = 4> (c, w2)
    e = Sigmoid(d)
    f = Mul(d, e)
    g = Add(f, c)
    h = LeakyRelu <alpha = 0.25> (g)
    i = Concat <axis = 1> (h, c)
    j = AveragePool <kernel_shape = [3, 1]> (i)  # an even count would give ties
    k = GlobalAveragePool(j)
    l = Flatten(k)
    m = Gemm <transB = 1> (l, w3, b3)
    n = MatMul(m, w4)
    y = Softmax(n)
}""", {"w1": [4, 4, 3, 3], "b1": [4], "w2": [4, 1, 3, 3], "w3": [4, 8], "b3": [4], "w4": [4, 3]}

WORDS = """words (int64[batch, 5] x) => (float[batch, 5, 5] y) {
    a = Gather(table, x)
    b = MatMul(a, w1)
    c = Add(b, b1)
    d = Tanh(c)
    e = MatMul(d, w2)
    f = Transpose <perm = [0, 2, 1]> (e)
    y = MatMul(e, f)
}""", {"table": [7, 32], "w1": [32, 48], "b1": [48], "w2": [48, 6]}

random = np.random.default_rng(0)


class Calibration(q.CalibrationDataReader):
    def __init__(self, x):
        self.rest = iter([{"x": x}])

    def get_next(self):
        return next(self.rest, None)


def record(name, source, x, quantise):
    text, shapes = source
    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 21]> ' + text)
    for key, shape in shapes.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(random.normal(0, 0.4, shape).astype(np.float32), key))
    for node in model.graph.node:
        node.name = node.output[0]
    path = f"quantised/{name}"
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, f"{folder}/float.onnx")
        quantise(f"{folder}/float.onnx", f"{path}.onnx", x)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(f"{path}.onnx", options)
    save_file({"x": x}, f"{path}.in.safetensors")
    save_file({"y": np.concatenate([session.run(None, {"x": example[None]})[0] for example in x])}, f"{path}.out.safetensors")


def static(**options):
    return lambda source, path, x: q.quantize_static(source, path, Calibration(x), **options)


def dynamic(**options):
    return lambda source, path, x: q.quantize_dynamic(source, path, **options)


def blocks(**options):
    def quantise(source, path, x):
        quantiser = MatMulNBitsQuantizer(onnx.load(source), block_size=16, **options)
        quantiser.process()
        onnx.save(quantiser.model.model, path)

    return quantise


os.makedirs("quantised", exist_ok=True)
pictures = (random.normal(size=(3, 4, 6, 6)) * np.array([1, 0.5, 2])[:, None, None, None]).astype(np.float32)
words = random.integers(7, size=(3, 5))
unsigned, signed = q.QuantType.QUInt8, q.QuantType.QInt8
record("qdq", PICTURES, pictures, static(activation_type=signed, per_channel=True))
record("qlinear", PICTURES, pictures, static(quant_format=q.QuantFormat.QOperator, activation_type=unsigned, per_channel=True, reduce_range=True))
record("convinteger", PICTURES, pictures, dynamic(weight_type=unsigned))
record("matmulinteger", WORDS, words, dynamic(per_channel=True, reduce_range=True, extra_options={"MatMulConstBOnly": False}))
record("nbits", WORDS, words, blocks(is_symmetric=False, op_types_to_quantize=("MatMul", "Gather")))
record("int4", WORDS, words, blocks(is_symmetric=True, quant_format=q.QuantFormat.QDQ))
