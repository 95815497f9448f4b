package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/forest"
	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// This file converts ensembles of trees.

func treeEnsemble(n *node) tensor {
	aggregate := []string{"AVERAGE", "SUM", "MIN", "MAX"}[n.int("aggregate_function", 1)]
	transform := []string{"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"}[n.int("post_transform", 0)]
	return postTransform(transform, n.forestScores(n.indexedEnsemble(), aggregate)).as(n.input(0).kind)
}

func treeRegressor(n *node) tensor {
	scores := n.forestScores(n.listedEnsemble("target", n.int("n_targets", 1)), n.text("aggregate_function", "SUM"))
	return n.postTransform(scores.apply("+", n.perFeature("base_values", 0)))
}

func treeClassifier(n *node) []value {
	classes := n.classes("classlabels_int64s")
	e := n.listedEnsemble("class", classes.count)
	base := n.perFeature("base_values", 0)
	votes := slices.Concat(e.votes...)
	if classes.count != 2 || len(votes) == 0 || !haveOneTarget(votes) {
		scores := n.forestScores(e, "SUM").apply("+", base)
		return []value{classes.best(leaders(scores)), n.postTransform(scores)}
	}

	// Of two classes only the second is scored, under either number: by its probability, or else by a margin.
	score := n.forestScores(e, "SUM").apply("+", base).run(1, votes[0].target, 1)
	other := score.apply("neg")
	isSigned := slices.ContainsFunc(votes, func(v vote) bool { return v.weight < 0 })
	if transform := n.text("post_transform", "NONE"); !isSigned && (transform == "NONE" || transform == "PROBIT") {
		other = other.by("+", 1)
	}
	scores := concat(1, other, score)
	return []value{classes.best(leaders(scores)), n.postTransform(scores)}
}

// leaders marks the scores that are the greatest of their row but for rounding.
// Forests often tie, and the first class should then win in whatever order the votes were added.
func leaders(scores tensor) tensor {
	const rounding = 0x1p-20
	greatest := scores.reduce("amax", 1)
	return scores.apply(">=", greatest.apply("-", greatest.apply("abs").by("*", rounding)))
}

func haveOneTarget(votes []vote) bool {
	return !slices.ContainsFunc(votes, func(v vote) bool { return v.target != votes[0].target })
}

// forestScores returns [rows, targets].
func (n *node) forestScores(e ensemble, aggregate string) tensor {
	if len(e.roots) == 0 || e.targets < 1 {
		panic(term.Refusal("it has no trees, or no targets"))
	}
	l, err := forest.Lay(e.nodes, e.roots)
	if err != nil {
		panic(term.Refusal(err.Error()))
	}
	if len(l.Slots) > ir.ExactIntegers {
		panic(term.Refusef("it has %d nodes, and the limit is %d", len(l.Slots), ir.ExactIntegers))
	}
	g := grove{n, e, l}
	switch aggregate {
	case "AVERAGE":
		return g.sum().by("/", float64(len(l.Trees)))
	case "MIN":
		return g.extreme("min", math.Inf(1), math.Min)
	case "MAX":
		return g.extreme("amax", math.Inf(-1), math.Max)
	}
	return g.sum()
}

// grove is an ensemble that has been laid out.
type grove struct {
	n *node
	ensemble
	*forest.Layout
}

func add(x, y float64) float64 { return x + y }

// sum keeps one number for a leaf if each tree serves one target, as in boosting.
func (g grove) sum() tensor {
	cast, targets := make([][]vote, len(g.Trees)), make([]float64, len(g.Trees))
	for _, slot := range g.Slots {
		cast[slot.Tree] = append(cast[slot.Tree], g.votesOf(slot)...)
	}
	for i, votes := range cast {
		if !haveOneTarget(votes) {
			return g.leaves(g.targets, 0, add).reduce("sum", 1).squeeze(1)
		}
		if votes != nil {
			targets[i] = float64(votes[0].target)
		}
	}
	leaves := g.leaves(1, 0, add).squeeze(2)
	if first := int(targets[0]); slices.Min(targets) == slices.Max(targets) {
		total := leaves.reduce("sum", 1)
		return concat(1, total.margin(1, first, total.scalar(0)), total, total.margin(1, g.targets-first-1, total.scalar(0)))
	}
	indices := g.n.vector(targets, int64Kind).expand(leaves.shape())
	return leaves.margin(1, g.targets, leaves.scalar(0)).scatter(1, indices, leaves, "add")
}

// extreme gives 0 to a target that no leaf has voted for.
func (g grove) extreme(layer string, unvoted float64, combine func(x, y float64) float64) tensor {
	found := g.leaves(g.targets, unvoted, combine).reduce(layer, 1).squeeze(1)
	return found.by("==", unvoted).where(found.scalar(0), found)
}

func (g grove) votesOf(slot forest.Slot) []vote {
	if slot.Jump > 0 {
		return nil
	}
	return g.votes[slot.Node]
}

// leaves returns [rows, trees, outputs], where there is an output for each target, or one for all.
func (g grove) leaves(outputs int, unvoted float64, combine func(x, y float64) float64) tensor {
	b := g.n.b
	shape := ir.Dims(len(g.Slots), outputs)
	b.Allow(len(g.nodes) + len(slices.Concat(g.votes...)))
	values := b.Elements(shape)
	for at, slot := range g.Slots {
		row := values[at*outputs:][:outputs]
		for i := range row {
			row[i] = unvoted
		}
		for _, v := range g.votesOf(slot) {
			row[v.target%outputs] = combine(row[v.target%outputs], v.weight)
		}
	}
	bins := g.bins()
	f := bins.ending(1)
	x := bins.in(f)
	y := x.Call("walk_trees", append(x.Shape.With(len(x.Shape)-1, len(g.Trees)), ir.Dim{Size: outputs}),
		term.Int("", len(g.Trees)), term.Int("nodes", len(g.Slots)), term.Ints("walking", g.walking()),
		term.Int("most", g.MostEdges()), term.Int("farthest", g.Farthest()), term.Int("outputs", outputs).Unless(outputs == 1),
		table(b, "roots", g.Trees, func(t forest.Tree) int { return t.Root }),
		table(b, "columns", g.Slots, func(s forest.Slot) int { return s.Column }),
		table(b, "ranks", g.Slots, func(s forest.Slot) int { return s.Rank }),
		table(b, "jumps", g.Slots, func(s forest.Slot) int { return s.Jump }),
		term.Weight("values", b.Constant(shape, values)))
	return frame{append(f.order, 2), 3, f.batch}.tensor(y, floatKind)
}

// walking returns how many trees take each step. Some that have arrived stay on, to fill a vector and so that steps share kernels.
func (g grove) walking() []int {
	counts := make([]int, max(g.Trees[0].Depth, 1))
	active := len(g.Trees)
	for step := range counts {
		for active > 1 && g.Trees[active-1].Depth <= step {
			active--
		}
		counts[step] = min(ints.CeilDiv(active, forest.Grain)*forest.Grain, len(g.Trees))
	}
	return counts
}

// bins returns [rows, columns].
func (g grove) bins() tensor {
	var features, first, missing []int
	var edges []float32
	for _, column := range g.Columns {
		features = append(features, column.Feature)
		first = append(first, len(edges))
		edges = append(edges, column.Edges...)
		missing = append(missing, 0)
		if column.MissingIsHigh {
			missing[len(missing)-1] = len(column.Edges)
		}
	}
	b := g.n.b
	columns := g.n.rows().take(1, g.n.indexVector(features))
	f := columns.ending(1)
	x := columns.in(f)
	return f.tensor(x.Call("bin_numbers", x.Shape, term.Int("", len(edges)), term.Int("most", g.MostEdges()),
		table(b, "edges", edges, itself), table(b, "first", first, itself), table(b, "missing", missing, itself),
		table(b, "count", g.Columns, func(c forest.Column) int { return len(c.Edges) })), floatKind)
}

// table gives a layer the weight that has a number for each of some items.
func table[Item any, Number int | float32](b *term.Builder, name string, items []Item, number func(Item) Number) term.Arg {
	return term.Weight(name, b.InFile("", ir.Dims(len(items)), func(i int) float64 { return float64(number(items[i])) }, false))
}

func itself[Number int | float32](x Number) Number { return x }
