"""Prints figures.jsonl: scikit-learn's figures for seeded answers whose probabilities are full of ties."""

import json

import numpy as np
from sklearn import metrics
from sklearn.calibration import calibration_curve

ROWS = 24
random = np.random.default_rng(1)


def figures(truths, chances, weights):
    """Weights are whole, since calibration_curve takes none and needs the rows repeated."""
    given = {"sample_weight": weights}
    guesses, is_binary = chances.argmax(1), chances.shape[1] == 2
    scores = chances[:, 1] if is_binary else chances
    claims, outcomes = (scores, truths) if is_binary else (chances.max(1), guesses == truths)
    claims, outcomes = claims.repeat(weights), outcomes.repeat(weights)
    true, claimed = calibration_curve(outcomes, claims, n_bins=10, pos_label=1)
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], claims))
    return {
        "accuracy": metrics.accuracy_score(truths, guesses, **given),
        "f1": metrics.f1_score(truths, guesses, average="binary" if is_binary else "macro", **given),
        "auc": metrics.roc_auc_score(truths, scores, multi_class="ovr", **given),
        "average_precision": metrics.average_precision_score(truths, scores, **given),
        "log_loss": metrics.log_loss(truths, scores, **given),
        "brier": metrics.brier_score_loss(truths, scores, **given),
        "calibration_error": np.average(abs(true - claimed), weights=counts[counts > 0]),
    }


for weights in np.ones(ROWS, int), random.integers(0, 4, ROWS):
    for classes in 2, 3:
        chances = random.multinomial(8, random.dirichlet(np.ones(classes), ROWS)) / 8
        truths = np.array([random.choice(classes, p=0.8 * row + 0.2 / classes) for row in chances])
        shares = np.tile(np.bincount(truths, weights) / weights.sum(), (ROWS, 1))
        constant = figures(truths, shares, weights)
        if classes == 2:
            constant["f1"] = metrics.f1_score(truths, np.ones(ROWS), sample_weight=weights)
        print(json.dumps({"classes": classes, "truths": truths.tolist(), "outputs": chances.flatten().tolist(), "weights": weights.tolist(),
                          "net": figures(truths, chances, weights), "constant": constant}))
    truths, guesses = random.integers(0, 9, (2, ROWS))
    net, constant = [
        {"rmse": metrics.root_mean_squared_error(truths, y, sample_weight=weights), "r2": metrics.r2_score(truths, y, sample_weight=weights)}
        for y in (guesses, np.full(ROWS, np.average(truths, weights=weights)))
    ]
    print(json.dumps({"truths": truths.tolist(), "outputs": guesses.tolist(), "weights": weights.tolist(), "net": net, "constant": constant}))
