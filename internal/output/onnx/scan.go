package onnx

import (
	"slices"

	"github.com/netc/netc/ir"
)

// timeAxis is where every node of a recurrence, and the domain of every contraction in one, has time.
const timeAxis = 1

// loop is the body of a Scan. Its parameters are the states and then an element of each sequence;
// its results are the next states and then an element of each sequence that it gives.
type loop struct {
	states              int
	parameters, results []*value
	outputs             []*value // the sequences that it gives
}

// cycle is a recurrence: the nodes that depend on each other through Previous.
type cycle struct {
	nodes []*ir.Node

	scan   *value
	step   *translator
	copies map[*ir.Node]*ir.Node // each node for a single step
}

func findCycles(nodes []*ir.Node) map[*ir.Node]*cycle {
	cycles := map[*ir.Node]*cycle{}
	for _, component := range ir.Components(nodes) {
		if len(component) > 1 || component[0].Op == ir.Previous {
			c := &cycle{nodes: component}
			for _, n := range component {
				cycles[n] = c
			}
		}
	}
	return cycles
}

// sequence makes a recurrence's Scan give one of its nodes for all steps.
func (t *translator) sequence(c *cycle, n *ir.Node) tensor {
	if c.scan == nil {
		t.startScan(c)
	}
	element := c.step.tensor(c.copies[n])
	loop := c.scan.loop
	result := t.spread(element, element.order)
	dims := slices.Insert(slices.Clone(result.dims), 0, t.size(n.Shape[timeAxis]))
	output := t.fresh(value{op: scanned, kind: carried(n.Type), dims: dims, inputs: of(c.scan)})
	loop.results = append(loop.results, result)
	loop.outputs = append(loop.outputs, output)
	return tensor{output, n.Shape, slices.Concat([]int{timeAxis}, element.order)}
}

// stepper copies a recurrence into a graph for one step, in which time has length 1.
type stepper struct {
	*translator // of what lies outside
	*cycle
	graph *ir.Graph
}

func (t *translator) startScan(c *cycle) {
	c.scan = t.fresh(value{op: "Scan", loop: &loop{}, changes: eachCall})
	c.copies = map[*ir.Node]*ir.Node{}
	c.step = &translator{builder: t.builder, tensors: map[*ir.Node]tensor{}}
	s := stepper{t, c, ir.NewGraph()}
	loop := c.scan.loop

	carries := filter(c.nodes, func(n *ir.Node) bool { return n.Op == ir.Previous })
	for _, n := range carries {
		shape := n.Shape.With(timeAxis, 1)
		state := s.parameter(t.natural(t.tensor(n.Args[0])), 0)
		c.copies[n] = s.standIn(n.Type, whole(state, shape))
	}
	for _, n := range c.nodes {
		if n.Op != ir.Previous {
			c.copies[n] = s.copy(n)
		}
	}
	for k, n := range carries {
		next := c.step.tensor(s.element(n.Next))
		loop.results = append(loop.results, t.reshape(t.reorder(next, nonUnit(next.shape)).value, loop.parameters[k].dims))
	}
	loop.states = len(carries)
	if len(loop.parameters) == loop.states {
		s.parameter(t.count(carries[0].Shape[timeAxis], 1), 1) // a Scan takes its length from a sequence
	}
}

// parameter hands x to the Scan, and returns what a step sees of it: all but some leading axes.
func (s stepper) parameter(x *value, scannedAxes int) *value {
	seen := s.fresh(value{op: given, kind: x.kind, dims: x.dims[scannedAxes:], changes: eachStep})
	s.scan.inputs = append(s.scan.inputs, x)
	s.scan.loop.parameters = append(s.scan.loop.parameters, seen)
	return seen
}

// standIn returns a node of the step that translates to x.
func (s stepper) standIn(t ir.Type, x tensor) *ir.Node {
	n := s.graph.Placeholder(t, x.shape)
	s.step.tensors[n] = x
	return n
}

// element returns one step of a sequence from inside the recurrence or outside.
func (s stepper) element(n *ir.Node) *ir.Node {
	if s.copies[n] == nil {
		s.copies[n] = s.stepOf(n.Type, s.tensor(n))
	}
	return s.copies[n]
}

func (s stepper) stepOf(t ir.Type, x tensor) *ir.Node {
	step := tensor{x.value, x.shape.With(timeAxis, 1), without(x.order, []int{timeAxis})}
	if x.has(timeAxis) {
		step.value = s.parameter(s.arrange(x, singly(slices.Concat([]int{timeAxis}, step.order))...), 1)
	}
	return s.standIn(t, step)
}

func (s stepper) copy(old *ir.Node) *ir.Node {
	n := *old
	n.Shape = old.Shape.With(timeAxis, 1)
	n.Args = make([]*ir.Node, len(old.Args))
	n.Maps = slices.Clone(old.Maps)
	if old.Op == ir.Contract {
		n.Domain = old.Domain.With(timeAxis, 1)
	}
	for k, arg := range old.Args {
		// A contraction or a look-up may index a tensor from outside in any way.
		isIndexed := s.cycles[arg] != s.cycle && (old.Op == ir.Contract || old.Op == ir.Gather && k == 0)
		switch {
		case isIndexed && !old.Maps[k].Uses(timeAxis):
			n.Args[k] = s.standIn(arg.Type, s.tensor(arg))
		case isIndexed && old.Op == ir.Contract:
			n.Args[k] = s.stepOf(arg.Type, s.operand(old.Operand(k), old.Domain))
			n.Maps[k] = keeping(old.Maps[k], len(old.Domain))
		default:
			n.Args[k] = s.element(arg)
		}
	}
	return s.graph.Add(n)
}

// keeping returns the identity on the axes of a domain that m uses, with the index 0 along the others.
func keeping(m ir.Map, rank int) ir.Map {
	return ir.Select(rank, each(ir.AllAxes(rank), func(axis int) int {
		if !m.Uses(axis) {
			return -1
		}
		return axis
	})...)
}
