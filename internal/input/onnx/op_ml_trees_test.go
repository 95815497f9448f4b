package onnx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

// attributes gives a node lists, by their names.
type attributes struct {
	ints    map[string][]int64
	floats  map[string][]float32
	strings map[string][]string
}

func (a attributes) addTo(n *onnxpb.NodeProto) {
	for name, list := range a.ints {
		n.Attribute = append(n.Attribute, &onnxpb.AttributeProto{Name: &name, Ints: list})
	}
	for name, list := range a.floats {
		n.Attribute = append(n.Attribute, &onnxpb.AttributeProto{Name: &name, Floats: list})
	}
	for name, list := range a.strings {
		texts := &onnxpb.AttributeProto{Name: &name}
		for _, text := range list {
			texts.Strings = append(texts.Strings, []byte(text))
		}
		n.Attribute = append(n.Attribute, texts)
	}
}

// testNode is a node of the older operators.
type testNode struct {
	mode             string
	feature, yes, no int
	threshold        float32
	missingIsTrue    bool
	votes            map[int]float32
}

type testForest [][]testNode

func (f testForest) addTo(n *onnxpb.NodeProto, prefix string) {
	a := attributes{map[string][]int64{}, map[string][]float32{}, map[string][]string{}}
	add := func(numbers map[string]int) {
		for name, number := range numbers {
			a.ints[name] = append(a.ints[name], int64(number))
		}
	}
	for t, tree := range f {
		for i, n := range tree {
			add(map[string]int{
				"nodes_treeids": t, "nodes_nodeids": i, "nodes_featureids": n.feature, "nodes_truenodeids": n.yes, "nodes_falsenodeids": n.no,
				"nodes_missing_value_tracks_true": map[bool]int{true: 1}[n.missingIsTrue],
			})
			a.strings["nodes_modes"] = append(a.strings["nodes_modes"], n.mode)
			a.floats["nodes_values"] = append(a.floats["nodes_values"], n.threshold)
			for target, weight := range n.votes {
				add(map[string]int{prefix + "_treeids": t, prefix + "_nodeids": i, prefix + "_ids": target})
				a.floats[prefix+"_weights"] = append(a.floats[prefix+"_weights"], weight)
			}
		}
	}
	a.addTo(n)
}

// predict walks the trees as the specification says.
func (f testForest) predict(row []float32, targets int, aggregate string) []float32 {
	votes := make([][]float32, targets)
	for _, tree := range f {
		n := tree[0]
		for n.mode != "LEAF" {
			x, t := row[n.feature], n.threshold
			holds := map[string]bool{"LEQ": x <= t, "LT": x < t, "GTE": x >= t, "GT": x > t, "EQ": x == t, "NEQ": x != t}[n.mode[len("BRANCH_"):]]
			n = tree[map[bool]int{true: n.yes, false: n.no}[holds || n.missingIsTrue && math.IsNaN(float64(x))]]
		}
		for target, weight := range n.votes {
			votes[target] = append(votes[target], weight)
		}
	}
	scores := make([]float32, targets)
	for target, weights := range votes {
		for i, weight := range weights {
			switch {
			case aggregate == "SUM", i == 0 && aggregate != "AVERAGE":
				scores[target] += weight
			case aggregate == "AVERAGE":
				scores[target] += weight / float32(len(f))
			case aggregate == "MIN":
				scores[target] = min(scores[target], weight)
			default:
				scores[target] = max(scores[target], weight)
			}
		}
	}
	return scores
}

// randomForest has shared children, and chains of tests for equality. With isBoosted each tree has one target.
func randomForest(r *rand.Rand, features, targets int, isBoosted bool) testForest {
	f := make(testForest, 1+r.IntN(40))
	for t := range f {
		branches := r.IntN(1 + r.IntN(20))
		f[t] = make([]testNode, 2*branches+1)
		for i := range f[t] {
			n := testNode{mode: "LEAF", votes: map[int]float32{t % targets: float32(r.IntN(64) - 32)}}
			if i < branches {
				n = testNode{modeNames[r.IntN(6)], r.IntN(features), i + 1 + r.IntN(len(f[t])-i-1), i + 1, float32(r.IntN(7)-3) / 2, r.IntN(3) == 0, nil}
			} else if !isBoosted {
				n.votes[r.IntN(targets)] = float32(r.IntN(9))
			}
			if before := f[t][max(i-1, 0)]; i < branches && before.mode == "BRANCH_EQ" && before.yes > i {
				n.mode, n.feature, n.yes = before.mode, before.feature, before.yes
			}
			f[t][i] = n
		}
	}
	return f
}

// wideForest has too many thresholds and columns, in too wide a tree, for the fields of a node to share an integer.
func wideForest(r *rand.Rand, features int) testForest {
	const branches = 1<<12 - 1
	tree := make([]testNode, 2*branches+1)
	for i := range tree {
		tree[i] = testNode{mode: "LEAF", votes: map[int]float32{0: float32(i)}}
		if i < branches {
			tree[i] = testNode{"BRANCH_LEQ", r.IntN(features) * r.IntN(2), 2*i + 1, 2*i + 2, float32(r.NormFloat64()), r.IntN(2) == 0, nil}
		}
	}
	return testForest{tree}
}

func TestForests(t *testing.T) {
	t.Parallel()
	const rows, features, targets = 19, 200, 3
	r := rand.New(rand.NewPCG(1, 2))
	x := make([]float32, rows*features)
	for i := range x {
		x[i] = []float32{nan, -1.5, -1, -0.5, 0, 0.25, 0.5, 1, 1.5, 7}[r.IntN(10)]
	}
	given := floats("x", []int{rows, features}, x...)
	check := func(forests []testForest, run func(*testing.T, *Net, tensors) tensors, o Options) {
		model := build(fmt.Sprint("input x n,", features))
		var want tensors
		for i, f := range forests {
			name, aggregate := fmt.Sprint("y", i), []string{"SUM", "SUM", "AVERAGE", "MIN", "MAX"}[i%5]
			g := build(name+" = ai.onnx.ml.TreeEnsembleRegressor x n_targets=3 aggregate_function="+aggregate, "output "+name).Graph
			f.addTo(g.Node[0], "target")
			model.Graph.Node, model.Graph.Output = append(model.Graph.Node, g.Node...), append(model.Graph.Output, g.Output...)
			var scores []float32
			for row := range slices.Chunk(x, features) {
				scores = append(scores, f.predict(row, targets, aggregate)...)
			}
			want = append(want, floats(name, []int{rows, targets}, scores...)...)
		}
		net := must(settle(model, "m.onnx", o))
		if !net.Model.Inputs[0].MayBeMissing {
			t.Error("the input should accept missing values")
		}
		compare(t, run(t, net, given), want, 1e-6)
	}
	var forests []testForest
	for i := range 20 {
		forests = append(forests, randomForest(r, 4, targets, i%2 == 0))
	}
	check(forests, interpret, Options{})
	check(forests[:2], interpret, Options{Sizes: map[string]int{"n": rows}})
	check([]testForest{forests[0], forests[1], wideForest(r, features)}, execute, Options{})
}

func stump(threshold float32, yes, no map[int]float32) []testNode {
	return []testNode{{mode: "BRANCH_LEQ", yes: 1, no: 2, threshold: threshold}, {mode: "LEAF", votes: yes}, {mode: "LEAF", votes: no}}
}

// TestTiesGoToTheFirstClass has votes whose sums differ only by rounding.
func TestTiesGoToTheFirstClass(t *testing.T) {
	model := build("input x n,1", "y,p = ai.onnx.ml.TreeEnsembleClassifier x", "output y")
	testForest{stump(0, map[int]float32{0: 0.3, 1: 0.1}, map[int]float32{2: 1}), stump(0, map[int]float32{1: 0.2000001}, nil)}.addTo(model.Graph.Node[0], "class")
	attributes{strings: map[string][]string{"classlabels_strings": {"a", "b", "c"}}}.addTo(model.Graph.Node[0])
	net := must(settle(model, "m.onnx", Options{}))
	compare(t, interpret(t, net, floats("x", []int{2, 1}, -1, 1)), tensors{integers("y", int64Kind, 0, 2)}, 0)
	if got := net.Model.Outputs[0].To.Names; strings.Join(got, "") != "abc" {
		t.Errorf("the classes are %q", got)
	}
}

// TestIndexedEnsemble has a set, and a threshold of 64 bits that lies just below a float.
func TestIndexedEnsemble(t *testing.T) {
	model := build("input x n,1", "y = ai.onnx.ml.TreeEnsemble x n_targets=1 tree_roots=0, nodes_featureids=0,0 nodes_truenodeids=0,1 "+
		"nodes_trueleafs=1,1 nodes_falsenodeids=1,2 nodes_falseleafs=0,1 nodes_missing_value_tracks_true=1,0 leaf_targetids=0,0,0", "output y")
	n := model.Graph.Node[0]
	for name, values := range map[string][]float64{
		"nodes_modes": {6, 0}, "nodes_splits": {0, 2 - 1e-12}, "membership_values": {5, 1, 3, math.NaN()}, "leaf_weights": {10, 20, 30},
	} {
		stored := &onnxpb.TensorProto{DataType: new(int32(onnxpb.TensorProto_DOUBLE)), Dims: []int64{int64(len(values))}, DoubleData: values}
		n.Attribute = append(n.Attribute, &onnxpb.AttributeProto{Name: &name, T: stored})
	}
	got := interpret(t, must(settle(model, "m.onnx", Options{})), floats("x", []int{7, 1}, 1, 1.5, 2, 3, 5, 6, nan))
	compare(t, got, floats("y", []int{7, 1}, 10, 20, 30, 10, 10, 30, 10), 0)
}

func TestFaultyTrees(t *testing.T) {
	for want, damage := range map[string]func(tree []testNode){
		"a tree has a cycle":                  func(tree []testNode) { tree[0].no = 0 },
		"tree 0 has no node 7":                func(tree []testNode) { tree[0].yes = 7 },
		"it names feature 2, but there are 2": func(tree []testNode) { tree[0].feature = 2 },
		"it names target 1, but there are 1":  func(tree []testNode) { tree[1].votes[1] = 1 },
		"node 0 has an unknown mode":          func(tree []testNode) { tree[0].mode = "TWIG" },
	} {
		model, tree := build("input x n,2", "y = ai.onnx.ml.TreeEnsembleRegressor x", "output y"), stump(0, map[int]float32{0: 1}, nil)
		damage(tree)
		testForest{tree}.addTo(model.Graph.Node[0], "target")
		wantRefusal(t, model, "m.onnx", Options{}, want)
	}
}
