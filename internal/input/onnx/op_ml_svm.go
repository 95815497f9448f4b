package onnx

import (
	"github.com/netc/netc/internal/input/onnx/term"
)

// This file converts support vector machines.

// kernels compares the rows with each of some support vectors, and returns [rows, vectors].
func (n *node) kernels(count int) tensor {
	x := n.rows()
	vectors := n.matrix("support_vectors", count)
	parameters := append(n.floats("kernel_params"), 0, 0, 0)
	gamma := parameters[0]
	offset := parameters[1]
	degree := parameters[2]
	kernel := n.text("kernel_type", "LINEAR")
	if kernel == "RBF" { // from differences, since the products of features that are far from 0 would cancel
		return sumOfSquares(x.unsqueeze(1).apply("-", vectors), 2).squeeze(2).by("*", -gamma).apply("exp")
	}
	products := matmul(x, vectors.transpose(1, 0))
	switch kernel {
	case "POLY":
		return products.by("*", gamma).by("+", offset).by("**", degree)
	case "SIGMOID":
		return products.by("*", gamma).by("+", offset).apply("tanh")
	}
	return products
}

func svmRegressor(n *node) tensor {
	x := n.rows()
	if count := n.int("n_supports", 0); count > 0 {
		x = n.kernels(count)
	}
	y := matmul(x, n.matrix("coefficients", 1).transpose(1, 0)).apply("+", n.perFeature("rho", 0))
	if n.flag("one_class") {
		return y.by(">", 0).where(y.scalar(1), y.scalar(-1))
	}
	return y
}

func svmClassifier(n *node) []value {
	classes := n.classes("classlabels_ints")
	counts := n.ints("vectors_per_class")
	if allAre(counts, 0) {
		scores := matmul(n.rows(), n.matrix("coefficients", classes.count).transpose(1, 0)).apply("+", n.perFeature("rho", 0).run(0, 0, 1))
		return []value{classes.best(scores), n.postTransform(scores)}
	}
	checkCounts("classes", classes.count, len(counts))
	t := n.tournament(classes.count)
	margins := t.margins(counts)
	label := classes.best(t.table(margins.by(">", 0)).reduce("sum", 2).squeeze(2))
	switch {
	case n.floats("prob_a") != nil:
		const least = 1e-7 // LIBSVM's
		logits := margins.apply("*", n.perFeature("prob_a", 0)).apply("+", n.perFeature("prob_b", 0))
		wins := t.table(logits.apply("neg").apply("sigmoid").by("clamp", least, 1-least))
		f := wins.ending(1, 2)
		x := wins.in(f)
		coupled := frame{f.order[:len(f.order)-1], 2, f.batch}.tensor(x.Call("couple_pairs", x.Shape[:len(x.Shape)-1]), floatKind)
		return []value{label, n.postTransform(coupled)}
	case classes.count == 2:
		margins = concat(1, margins.apply("neg"), margins)
	}
	return []value{label, n.postTransform(margins)}
}

// tournament sets each class against each later one.
type tournament struct {
	*node
	count int
	pairs [][2]int
}

func (n *node) tournament(classes int) tournament {
	checkCounts("pairs of classes", classes*(classes-1)/2, len(n.floats("rho")))
	t := tournament{node: n, count: classes}
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			t.pairs = append(t.pairs, [2]int{i, j})
		}
	}
	return t
}

// margins returns [rows, pairs]. Each class has a run of the vectors, which have a coefficient against each other class.
func (t tournament) margins(counts []int) tensor {
	rivals := t.count - 1
	coefficients := t.matrix("coefficients", rivals)
	weights := coefficients.parts(1, counts)
	sums := t.kernels(coefficients.length(1)).parts(1, counts)
	for class := range sums {
		sums[class] = matmul(sums[class], weights[class].transpose(1, 0))
	}
	var ofFirst, ofSecond []int
	for _, pair := range t.pairs {
		ofFirst = append(ofFirst, pair[0]*rivals+pair[1]-1)
		ofSecond = append(ofSecond, pair[1]*rivals+pair[0])
	}
	all := concat(1, sums...)
	return all.take(1, t.indexVector(ofFirst)).apply("+", all.take(1, t.indexVector(ofSecond))).apply("+", t.perFeature("rho", 0))
}

// table returns [rows, classes, classes] for how far each class beats each other, given that for the first of each pair.
func (t tournament) table(wins tensor) tensor {
	places := make([]int, t.count*t.count)
	for k, pair := range t.pairs {
		places[pair[0]*t.count+pair[1]] = 1 + k
		places[pair[1]*t.count+pair[0]] = 1 + k + len(t.pairs)
	}
	results := concat(1, wins.margin(1, 1, wins.scalar(0)), wins, wins.scalar(1).apply("-", wins))
	return results.take(1, t.indexVector(places)).split(1, term.Fixed(t.count), term.Fixed(t.count))
}
