package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

func branch(n *node) []value {
	if condition := n.input(0); condition.batch() == unbatched {
		inputs := condition.base.Inputs()
		isOfSizes := inputs == nil && !condition.base.IsConstant()
		if isOfSizes || inputs != nil && !n.areSettings(inputs) {
			return n.eitherBranch(condition)
		}
	}
	if n.number(0, "the condition", 0) != 0 {
		return n.subgraph("then_branch")
	}
	return n.subgraph("else_branch")
}

// eitherBranch computes both branches, and chooses between their results.
func (n *node) eitherBranch(condition tensor) []value {
	if condition.atoms.Len() != 1 {
		panic(term.Refusal("the condition must be one number"))
	}
	condition = condition.squeeze(ir.AllAxes(condition.rank())...)
	then, otherwise := n.subgraph("then_branch"), n.subgraph("else_branch")
	if slices.ContainsFunc(slices.Concat(then, otherwise), isFailed) {
		return n.failures()
	}
	results := make([]value, len(then))
	for i := range results {
		yes, no := n.given(then).input(i), n.given(otherwise).input(i)
		switch {
		case slices.Equal(yes.shape(), no.shape()):
			results[i] = condition.where(yes, no)
		case yes.isNoneOf(no):
			results[i] = no.rowsIf(condition.by("==", 0))
		case no.isNoneOf(yes):
			results[i] = yes.rowsIf(condition)
		default:
			panic(term.Refusef("the condition depends on values, and the branches give the different shapes %s and %s", yes, no))
		}
	}
	return results
}

// loop is unrolled, so how often it runs must be known.
func loop(n *node) []value {
	trips := n.whole(0, "the trip count", maxNodes+1)
	goesOn := n.number(1, "the condition", 1) != 0
	carried := slices.Clone(n.inputs[min(2, len(n.inputs)):])
	var gathered []sequence
	for i := 0; i < trips && goesOn; i++ {
		n.nodes++
		if n.nodes > maxNodes {
			panic(term.Refusef("unrolled, the model has more than %d nodes", maxNodes))
		}
		counters := []value{plain(n.b.Scalar(float64(i)), int64Kind), plain(n.b.Scalar(1), boolKind)}
		results := n.subgraph("body", append(counters, carried...)...)
		if slices.ContainsFunc(results, isFailed) {
			return n.failures()
		}
		step := n.given(results)
		goesOn = !n.has(1) || step.number(0, "the condition", 0) != 0
		carried = results[1 : 1+len(carried)]
		for k := range results[1+len(carried):] {
			if k == len(gathered) {
				gathered = append(gathered, nil)
			}
			gathered[k] = append(gathered[k], step.input(1+len(carried)+k).unsqueeze(0))
		}
	}
	for _, parts := range gathered {
		carried = append(carried, concat(0, parts...))
	}
	return carried
}

// failures returns the outputs of a node whose subgraph has been refused.
func (n *node) failures() []value { return slices.Repeat([]value{failed{}}, len(n.Output)) }

// given returns the node with other inputs, through which to read the results of a subgraph.
func (n *node) given(inputs []value) *node {
	return &node{NodeProto: n.NodeProto, scope: n.scope, inputs: inputs}
}

// sequence returns the first input.
func (n *node) sequence() sequence {
	if n.has(0) {
		if s, ok := n.inputs[0].(sequence); ok {
			return s
		}
	}
	panic(term.Refusal("input 0 must be a sequence"))
}

// position reads an index into a sequence, which may count from its end and reach up to last.
func (n *node) position(i, length, last int) int {
	at := n.whole(i, "the position", length)
	if at < 0 {
		at += length
	}
	if at < 0 || at > last {
		panic(term.Refusef("a sequence of %d has no position %d", length, at))
	}
	return at
}

func sequenceAt(n *node) tensor {
	s := n.sequence()
	return s[n.position(1, len(s), len(s)-1)]
}

func sequenceInsert(n *node) []value {
	s := n.sequence()
	return []value{slices.Insert(slices.Clone(s), n.position(2, len(s), len(s)), n.input(1))}
}

func splitToSequence(n *node) []value {
	x := n.input(0)
	axis := x.axis(n.int("axis", 0))
	counts := n.list("split", 1)
	switch {
	case !n.has(1):
		parts := x.parts(axis, chunks(x.length(axis), 1))
		for i, part := range parts {
			parts[i] = n.kept(part, axis)
		}
		return []value{parts}
	case n.input(1).rank() == 0:
		counts = chunks(x.length(axis), counts[0])
	}
	return []value{x.parts(axis, counts)}
}

func concatFromSequence(n *node) tensor {
	parts := slices.Clone(n.sequence())
	if len(parts) == 0 {
		panic(term.Refusal("the sequence is empty"))
	}
	axis := resolveAxis(n.int("axis", 0), parts[0].rank()+n.int("new_axis", 0))
	for i := 0; n.flag("new_axis") && i < len(parts); i++ {
		parts[i] = parts[i].unsqueeze(axis)
	}
	return concat(axis, parts...)
}
