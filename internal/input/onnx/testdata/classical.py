"""Writes the models in the folder classical, each with an input and ONNX Runtime's outputs for it.

Run it here, with scikit-learn, xgboost, lightgbm, skl2onnx, onnxmltools, onnxruntime and safetensors installed.
"""

import lightgbm
import numpy as np
import onnxmltools
import onnxruntime
import xgboost
from onnxmltools.convert.common.data_types import FloatTensorType
from safetensors.numpy import save_file
from skl2onnx import to_onnx
from sklearn import ensemble, svm

random = np.random.default_rng(0)
rows = random.normal(size=(160, 3)).astype(np.float32)
labels = (rows[:, 0] > 0) + 2 * (rows[:, 1] + random.normal(size=160) > 0)
gaps = np.where(random.random(rows.shape) < 0.2, np.nan, rows)
categories = np.column_stack([labels + 4 * random.integers(0, 3, 160), gaps[:, 1:]]).astype(np.float32)
categories[::9, 0] = np.nan


def record(name, model, x):
    content = model.SerializeToString()
    with open(f"classical/{name}.onnx", "wb") as file:
        file.write(content)
    session, given = onnxruntime.InferenceSession(content), {"X": x[:24]}
    outputs = [np.float32([list(row.values()) for row in y]) if isinstance(y, list) else y for y in session.run(None, given)]
    save_file(given, f"classical/{name}.in.safetensors")
    save_file({port.name: y for port, y in zip(session.get_outputs(), outputs)}, f"classical/{name}.out.safetensors")


types = [("X", FloatTensorType([None, 3]))]
record("xgboost", onnxmltools.convert_xgboost(xgboost.XGBClassifier(n_estimators=2, max_depth=2).fit(gaps, labels), initial_types=types), gaps)
boosted = lightgbm.LGBMClassifier(n_estimators=3, min_child_samples=5, min_data_per_group=2, cat_smooth=1, verbose=-1)
record("lightgbm", onnxmltools.convert_lightgbm(boosted.fit(categories, labels % 2, categorical_feature=[0]), initial_types=types), categories)
for name, model, target in [
    ("forest", ensemble.RandomForestClassifier(3, max_depth=3, random_state=0), 2 * labels),
    ("binary-forest", ensemble.RandomForestClassifier(3, max_depth=2, random_state=0), labels // 2),
    ("svc", svm.SVC(probability=True, random_state=0), labels),
    ("binary-svc", svm.SVC(kernel="poly"), labels // 2),
    ("linear-svc", svm.SVC(kernel="linear"), labels),
    ("svr", svm.SVR(kernel="sigmoid"), labels),
    ("one-class", svm.OneClassSVM(), None),
]:
    record(name, to_onnx(model.fit(rows[-50:], None if target is None else target[-50:]), rows[:1]), rows)
