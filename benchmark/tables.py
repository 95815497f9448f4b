#!/usr/bin/env python3
"""tables.py FILE:TARGET... scores the net of `netc init` and scikit-learn's boosting on every fifth row of each CSV file.

It prints a Markdown table, and needs netc on the PATH.
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
from sklearn import ensemble, metrics

TITLES = {"r2": "R²", "auc": "AUC", "accuracy": "accuracy", "log_loss": "log loss"}
MOST_CATEGORIES = 255  # that boosting takes; a column with more is a key


def netc(*arguments):
    return subprocess.run(["netc", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def score_netc(header, train, test, target):
    with tempfile.TemporaryDirectory() as folder:
        net, train_file, test_file = (Path(folder, name) for name in ["model.net", "train.csv", "test.csv"])
        for path, rows in [(train_file, train), (test_file, test)]:
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([header, *rows])
        netc("init", "--data", train_file, "--target", target, "-o", folder)
        netc("train", net, "--data", train_file, "--threads", "1")
        return json.loads(netc("eval", net, "--data", test_file, "--json"))


def encode(cells):
    """Returns a column as numbers, and whether those stand for categories."""
    try:
        return [math.nan if cell.strip() in ("", "NA", "?") else float(cell) for cell in cells], False
    except ValueError:
        return numpy.unique(cells, return_inverse=True)[1], True


def score_boosting(header, train, test, target, is_quantity):
    columns = {name: encode(cells) for name, cells in zip(header, zip(*train, *test))}
    answers, _ = columns.pop(target)
    usable = [(values, is_category) for values, is_category in columns.values() if not is_category or max(values) < MOST_CATEGORIES]
    features, categories = zip(*usable)
    x, test_x = numpy.split(numpy.transpose(features), [len(train)])
    y, test_y = numpy.split(numpy.array(answers), [len(train)])

    kind = ensemble.HistGradientBoostingRegressor if is_quantity else ensemble.HistGradientBoostingClassifier
    model = kind(categorical_features=categories, random_state=0).fit(x, y)
    if is_quantity:
        return {"r2": model.score(test_x, test_y)}
    probs = model.predict_proba(test_x)
    log_loss = metrics.log_loss(test_y, probs, labels=model.classes_)
    if len(model.classes_) == 2:
        return {"auc": metrics.roc_auc_score(test_y, probs[:, 1]), "log_loss": log_loss}
    return {"accuracy": model.score(test_x, test_y), "log_loss": log_loss}


def compare(path, target):
    lines = path.read_text().splitlines()
    header, *rows = filter(None, csv.reader(lines, delimiter=max(",;\t", key=lines[0].count)))
    train = [row for i, row in enumerate(rows) if i % 5 != 4]
    test = rows[4::5]
    own = score_netc(header, train, test, target)
    peer = score_boosting(header, train, test, target, is_quantity="r2" in own)
    titles = "; ".join(TITLES[name] for name in peer)
    scores = ["; ".join(f"{figures[name]:.3f}" for name in peer) for figures in (own, peer)]
    print(f"| {path.stem} | {len(rows):,} | {titles} | {' | '.join(scores)} |", flush=True)


def main(tables):
    if not tables or not all(":" in table for table in tables):
        sys.exit(__doc__)
    print("| Table | Rows | Measure | netc | Boosting |\n|---|--:|---|--:|--:|")
    for table in tables:
        path, target = table.rsplit(":", 1)
        compare(Path(path), target)


main(sys.argv[1:])
