"""make.py NAME FOLDER writes one of architectures.py with seeded weights, in every form that an engine reads.

input holds the inputs end to end, and output PyTorch's result in float32. A language model's has every token's logits.
calibration.npz holds other examples, from which both ONNX Runtime and netc quantise.
"""

import sys
from pathlib import Path

import gguf
import numpy
import torch
import transformers
from onnxruntime import quantization
from torch import nn

import architectures

CALIBRATION_EXAMPLES = 8
GGUF_TYPES = {
    "bfloat16": gguf.GGMLQuantizationType.F16,
    "int8": gguf.GGMLQuantizationType.Q8_0,
    "int4": gguf.GGMLQuantizationType.Q4_0,
}


def imitate_training(model, inputs):
    """Makes fresh weights behave like trained ones: no bias is 0, and batch norm knows its inputs."""
    for vector in (p for p in model.parameters() if p.dim() == 1):
        vector.add_(torch.randn_like(vector), alpha=0.04)
    norms = [layer for layer in model.eval().modules() if isinstance(layer, nn.BatchNorm2d)]
    for norm in norms:
        norm.bias.add_(1)  # a random net whose units are half off amplifies every rounding, as no trained one does
        norm.momentum = 1
        norm.train()
    if norms:
        model(*inputs.values())
    model.eval()


class Examples(quantization.CalibrationDataReader):
    def __init__(self, examples):
        self.left = [{name: tensor.numpy() for name, tensor in example.items()} for example in examples]

    def get_next(self):
        return self.left.pop() if self.left else None


def write_onnx(model, inputs, calibration, folder):
    """Quantises as ONNX Runtime's manual advises: convolutional nets statically, and transformers dynamically."""
    floats = folder / "float32.onnx"
    integers = folder / "int8.onnx"
    torch.onnx.export(model, tuple(inputs.values()), floats, input_names=list(inputs), opset_version=17, dynamo=False)
    numpy.savez(folder / "calibration.npz", **{name: torch.cat([example[name] for example in calibration]) for name in inputs})
    if any(isinstance(layer, nn.LayerNorm) for layer in model.modules()):
        quantization.quantize_dynamic(floats, integers, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    else:
        unsigned = quantization.QuantType.QUInt8
        quantization.quantize_static(floats, integers, Examples(calibration), per_channel=True, activation_type=unsigned)


def write_gguf(model, path, matrix_type):
    config = model.config
    file = gguf.GGUFWriter(path, arch="llama")
    file.add_tokenizer_model("no_vocab")
    file.add_vocab_size(config.vocab_size)
    file.add_block_count(config.num_hidden_layers)
    file.add_context_length(config.max_position_embeddings)
    file.add_embedding_length(config.hidden_size)
    file.add_feed_forward_length(config.intermediate_size)
    file.add_head_count(config.num_attention_heads)
    file.add_head_count_kv(config.num_key_value_heads)
    file.add_layer_norm_rms_eps(config.rms_norm_eps)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        values = parameter.detach().float().numpy()
        stored = matrix_type if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        if "embed_tokens" in name and stored == GGUF_TYPES["int4"]:
            stored = GGUF_TYPES["int8"]  # as llama-quantize leaves an output layer of this width
        if "q_proj" in name or "k_proj" in name:
            # The pairs that rotate together are half a head apart in transformers, and side by side in llama.cpp.
            values = values.reshape(-1, 2, config.head_dim // 2, config.hidden_size).swapaxes(1, 2).reshape(values.shape)
        file.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(values, stored), raw_dtype=stored)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


def write_language_model(model, folder):
    """Returns the model as it loads from its folder, with its weights rounded to bfloat16."""
    model.bfloat16().save_pretrained(folder / "model")
    for name, matrix_type in GGUF_TYPES.items():
        write_gguf(model, folder / f"{name}.gguf", matrix_type)
    return architectures.FirstOutput(type(model).from_pretrained(folder / "model", dtype=torch.float32))


@torch.no_grad()
def main(name, folder):
    torch.manual_seed(1)
    model, draw = architectures.BY_NAME[name]()
    inputs = draw()
    imitate_training(model, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    if isinstance(model, transformers.LlamaForCausalLM):
        model = write_language_model(model, folder)
    else:
        write_onnx(model, inputs, [draw() for _ in range(CALIBRATION_EXAMPLES)], folder)
    (folder / "input").write_bytes(b"".join(tensor.numpy().tobytes() for tensor in inputs.values()))
    # This comes last, since it marks the folder as whole.
    (folder / "output").write_bytes(model(*inputs.values()).numpy().tobytes())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
