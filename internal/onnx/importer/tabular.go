package importer

import (
	"math"

	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
)

// This file converts the operators of ai.onnx.ml that surround scikit-learn's networks and linear models.

// features returns the first input as floating-point rows.
func (n *node) features() tensor { return n.ranked(0, 1).cast(floatKind) }

// perFeature returns an attribute that has a number for each feature or one for all, or else a default.
func (n *node) perFeature(name string, otherwise float64) tensor {
	values := n.floats(name)
	if values == nil {
		values = []float64{otherwise}
	}
	return n.vector(values, floatKind)
}

func scaler(n *node) tensor {
	return n.features().apply("-", n.perFeature("offset", 0)).apply("*", n.perFeature("scale", 1))
}

func binarizer(n *node) tensor { return n.input(0).by(">", n.float("threshold", 0)) }

func imputer(n *node) tensor {
	x, replaced := n.input(0), n.float("replaced_value_float", 0)
	missing := x.by("==", replaced)
	if math.IsNaN(replaced) {
		missing = x.apply("is_missing")
	}
	return missing.where(n.perFeature("imputed_value_floats", 0), x)
}

func normalizer(n *node) tensor {
	x := n.features()
	norm := map[string]func(tensor, ...int) tensor{"MAX": reducer("amax"), "L1": normL1, "L2": normL2}[n.text("norm", "MAX")]
	return x.over(norm(x, x.rank()-1))
}

func arrayFeatureExtractor(n *node) tensor {
	x, indices := n.ranked(0, 1).raised(2), n.input(1)
	return x.take(x.rank()-1, indices.merge(0, indices.rank()))
}

// linearScores applies the coefficients and intercepts of a linear model.
func (n *node) linearScores() tensor {
	x, coefficients := n.features().raised(2), n.floats("coefficients")
	inputs := max(x.length(x.rank()-1), 1)
	weight := plain(n.b.Stored("", ir.Dims(len(coefficients)/inputs, inputs), coefficients, true), floatKind)
	return matmul(x, weight.transpose(1, 0)).apply("+", n.perFeature("intercepts", 0))
}

func (n *node) postTransform(scores tensor) tensor {
	switch n.text("post_transform", "NONE") {
	case "SOFTMAX":
		return softmax(scores, scores.rank()-1)
	case "LOGISTIC":
		return scores.apply("sigmoid")
	}
	return scores
}

func linearClassifier(n *node) []value {
	scores, numbers, names := n.linearScores(), n.attributes["classlabels_ints"].GetInts(), n.attributes["classlabels_strings"].GetStrings()
	if scores.rank() != 2 || scores.length(1) != len(numbers)+len(names) || scores.length(1) < 2 {
		panic(term.Refusal("it needs a row of coefficients for each class"))
	}
	best := scores.argMax(1).squeeze(1)
	if names != nil {
		return []value{labels{best, n.labelList(names).names}, n.postTransform(scores)}
	}
	return []value{n.integerVector(numbers...).take(0, best), n.postTransform(scores)}
}
