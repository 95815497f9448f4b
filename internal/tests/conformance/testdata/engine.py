"""Checks each ONNX model that arrives as a line of JSON, and answers with what ONNX Runtime makes of its inputs."""

import base64
import json
import sys

import numpy
import onnx
import onnxruntime


def answer(request):
    model = base64.b64decode(request["Model"])
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")  # no sum saturates
    session = onnxruntime.InferenceSession(model, options, disabled_optimizers=["WeightBiasQuantization"])  # which rounds biases
    types = {"tensor(float)": numpy.float32, "tensor(bool)": numpy.bool_}
    types |= {f"tensor({sign}int{bits})": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
    feeds = {
        declared.name: numpy.frombuffer(base64.b64decode(given["Data"] or ""), "<f4").reshape(given["Shape"]).astype(types[declared.type])
        for declared, given in zip(session.get_inputs(), request["Inputs"], strict=True)
    }
    return [{"Shape": y.shape, "Data": base64.b64encode(y.astype("<f4").tobytes()).decode()} for y in session.run(None, feeds)]


for line in sys.stdin:
    try:
        print(json.dumps({"Outputs": answer(json.loads(line))}), flush=True)
    except Exception as error:
        print(json.dumps({"Error": str(error)}), flush=True)
