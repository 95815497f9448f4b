package onnx

import (
	"cmp"
	"math"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// This file converts the operators of ai.onnx.ml that prepare features, the linear models, and what all its models share.

// features returns the first input as floating-point rows.
func (n *node) features() tensor { return n.ranked(0, 1).cast(floatKind) }

// rows is features as a matrix.
func (n *node) rows() tensor {
	x := n.features().raised(2)
	if x.rank() > 2 {
		panic(term.Refusef("it takes rows of features, not the shape %s", x))
	}
	return x
}

// numbers returns a list of floats, which an attribute may also hold as a tensor, under its name or that with a suffix.
func (n *node) numbers(name string) []float64 {
	if stored := cmp.Or(n.attributes[name].GetT(), n.attributes[name+"_as_tensor"].GetT()); stored != nil {
		return n.decode(stored, name, false).known(name).Values()
	}
	return n.floats(name)
}

func (n *node) integers(name string) []int64 { return n.attributes[name].GetInts() }

// indexVector returns a constant of one axis.
func (c *converter) indexVector(indices []int) tensor {
	return plain(c.b.Integers("", ir.Dims(len(indices)), ir.Int64, func(i int) int64 { return int64(indices[i]) }), int64Kind)
}

// perFeature returns an attribute that has a number for each feature or one for all, or else a default.
func (n *node) perFeature(name string, otherwise float64) tensor {
	values := n.numbers(name)
	if len(values) == 0 {
		values = []float64{otherwise}
	}
	return n.vector(values, floatKind)
}

func scaler(n *node) tensor {
	return n.features().apply("-", n.perFeature("offset", 0)).apply("*", n.perFeature("scale", 1))
}

func binarizer(n *node) tensor { return n.input(0).by(">", n.float("threshold", 0)) }

func imputer(n *node) tensor {
	x := n.input(0)
	replaced := n.float("replaced_value_float", 0)
	if x.isInteger() {
		missing := x.apply("==", n.integerVector(n.attributes["replaced_value_int64"].GetI()).as(x.kind))
		return missing.where(n.integerVector(n.integers("imputed_value_int64s")...).as(x.kind), x)
	}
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
	x := n.ranked(0, 1).raised(2)
	indices := n.input(1)
	return x.take(x.rank()-1, indices.merge(0, indices.rank()))
}

func featureVectorizer(n *node) tensor {
	widths := n.ints("inputdimensions")
	parts := n.tensors()
	checkCounts("inputs", len(parts), len(widths))
	for i, width := range widths {
		x := parts[i].cast(floatKind).raised(2)
		x = x.merge(1, x.rank())
		kept := min(width, x.length(1))
		parts[i] = concat(1, x.run(1, 0, kept), x.margin(1, width-kept, x.scalar(0)))
	}
	return concat(1, parts...)
}

// matrix returns the weights that an attribute lists, in so many rows.
func (n *node) matrix(name string, rows int) tensor {
	values := n.floats(name)
	return plain(n.b.Stored("", ir.Dims(rows, len(values)/max(rows, 1)), values, true), floatKind)
}

// linearScores applies the coefficients and intercepts of a linear model.
func (n *node) linearScores() tensor {
	x := n.features().raised(2)
	weight := n.matrix("coefficients", len(n.floats("coefficients"))/max(x.length(x.rank()-1), 1))
	return matmul(x, weight.transpose(1, 0)).apply("+", n.perFeature("intercepts", 0))
}

func linearRegressor(n *node) tensor { return n.postTransform(n.linearScores()) }

func linearClassifier(n *node) []value {
	scores := n.linearScores()
	classes := n.classes("classlabels_ints")
	if scores.rank() != 2 || scores.length(1) != classes.count || classes.count < 2 {
		panic(term.Refusal("it needs a row of coefficients for each class"))
	}
	return []value{classes.best(scores), n.postTransform(scores)}
}

// classes is what a classifier chooses among.
type classes struct {
	labels value // a vector of strings or of integers
	count  int
}

// classes reads classlabels_strings, or else the attribute that has numbers.
func (n *node) classes(numbers string) classes {
	if names := n.attributes["classlabels_strings"].GetStrings(); names != nil {
		return classes{n.labelList(names), len(names)}
	}
	return classes{n.integerVector(n.integers(numbers)...), len(n.integers(numbers))}
}

// best returns the label that has the first greatest score in each row.
func (c classes) best(scores tensor) value {
	best := scores.argMax(1).squeeze(1)
	if l, ok := c.labels.(labels); ok {
		return labels{best, l.names}
	}
	return indicesOf(c.labels).take(0, best)
}

func (n *node) postTransform(scores tensor) tensor {
	return postTransform(n.text("post_transform", "NONE"), scores)
}

func postTransform(name string, scores tensor) tensor {
	last := scores.rank() - 1
	switch name {
	case "SOFTMAX":
		return softmax(scores, last)
	case "SOFTMAX_ZERO":
		const least = 1e-7 // ONNX Runtime counts a smaller score as 0
		return softmax(scores.apply("abs").by(">", least).where(scores, scores.scalar(math.Inf(-1))), last)
	case "LOGISTIC":
		return scores.apply("sigmoid")
	case "PROBIT":
		return probit(scores)
	}
	return scores
}

// probit is Winitzki's approximation, which ONNX's reference and ONNX Runtime both take for the function itself.
func probit(p tensor) tensor {
	const a = 0.147
	x := p.by("*", 2).by("-", 1)
	logarithm := x.by("**", 2).apply("neg").by("+", 1).apply("log")
	middle := logarithm.by("/", 2).by("+", 2/(math.Pi*a))
	root := middle.by("**", 2).apply("-", logarithm.by("/", a)).apply("sqrt")
	return root.apply("-", middle).by("maximum", 0).by("*", 2).apply("sqrt").apply("*", x.apply("sign"))
}
