package elaborate

import (
	"maps"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/neurons"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// recurrence is a running scan. Its block runs once, on placeholders for the values of one step.
type recurrence struct {
	steps    ir.Dim
	streamed bool
	elements []ir.Element
	states   []*state
	signs    []*ir.Node

	scope     *scope          // of the block
	borrowed  map[string]bool // the names that the block has read from outside
	firstUnit neurons.ID      // earlier neurons were declared outside
}

func (f *frame) scan(s *dsl.Scan) {
	r := &recurrence{scope: f.scope.nested(), borrowed: map[string]bool{}, firstUnit: f.neurons.Next()}
	f.readOptions(s.Options, options{"stream": into(f, &r.streamed, asBool)})
	for _, walk := range s.Walks {
		f.group = walk.Name.Text
		f.walk(r, walk)
	}
	given := maps.Clone(r.scope.names)
	f.runStep(r, s.Body)

	var names []string
	var results []*ir.Node
	for _, name := range slices.Sorted(maps.Keys(r.scope.names)) {
		t, isTensor := r.scope.names[name].(tensor)
		own, _ := f.updatable[name].(*state)
		switch {
		case isPoison(r.scope.names[name]):
			f.scope.names[name] = poison{}
		case !isTensor || given[name] == t || analysis.IsWeight(t.Node):
		case r.borrowed[name] && !slices.Contains(r.states, own):
			panic(fault.Newf("each step would start again from the %s before the scan; to carry it on, declare state %[1]s and update it", name))
		default:
			names = append(names, name)
			results = append(results, t.Node)
		}
	}
	for i, sequence := range f.recur(r, results) {
		f.scope.bind(&dsl.Name{Pos: s.Start, Text: names[i]}, r.scope.names[names[i]].(tensor).Rearranged(sequence))
	}
}

// noteRead remembers a name that the block itself, rather than a layer that it calls, reads from outside.
func (r *recurrence) noteRead(f *frame, name string) {
	if r.scope == f.bodyScope() && f.scope.names[name] == nil && r.scope.names[name] == nil {
		r.borrowed[name] = true
	}
}

// changes reports whether a value depends on an element or a state.
func (r *recurrence) changes(n *ir.Node) bool {
	return slices.ContainsFunc(ir.ReachableSince(r.elements[0].Placeholder.ID, n), func(source *ir.Node) bool {
		return source.Op == ir.Placeholder &&
			(slices.ContainsFunc(r.elements, func(e ir.Element) bool { return e.Placeholder == source }) ||
				slices.ContainsFunc(r.states, func(s *state) bool { return s.Placeholder == source }))
	})
}

// walk names the element of a sequence that each step sees.
func (f *frame) walk(r *recurrence, walk *dsl.Walk) {
	x := f.asTensor(f.eval(walk.Sequence), "what follows in")
	if x.Rank() == 0 {
		panic(fault.Newf("a scan runs along the first axis, and %s has none", x).At(walk.Sequence.At()))
	}
	steps := x.Dims()[0]
	if r.elements != nil && steps != r.steps {
		panic(fault.Newf("this sequence has %s steps, but the first has %s", shapes.FormatDim(steps), shapes.FormatDim(r.steps)).At(walk.Sequence.At()))
	}
	r.steps = steps
	r.scope.bind(walk.Name, x.Rearranged(f.elementOf(r, f.build.PerExample(x.Node))))
}

// elementOf returns what stands for one step of a sequence that has a batch axis.
func (p *pass) elementOf(r *recurrence, sequence *ir.Node) *ir.Node {
	element := p.g.Placeholder(sequence.Type, slices.Delete(slices.Clone(sequence.Shape), 1, 2))
	p.learning[element] = p.learning.Learns(sequence)
	p.bounds[element] = p.bounds.Of(sequence)
	r.elements = append(r.elements, ir.Element{Placeholder: element, Sequence: sequence})
	return element
}

func (f *frame) runStep(r *recurrence, body []dsl.Statement) {
	f.runWithin(r.scope, body, func(e *enclosing) { e.scanning = r })
	if f.result != nil {
		stopAtPoison(f.result)
		panic(fault.Newf("a step does not return; after the scan, each name that it assigns is a sequence"))
	}
	if !f.checkUpdated(r.states) {
		panic(fault.Reported)
	}
}

// recur closes the recurrence, and returns some values of its step as sequences.
func (p *pass) recur(r *recurrence, results []*ir.Node) []*ir.Node {
	carries := make([]ir.Carry, len(r.states))
	var nexts []*ir.Node
	for i, s := range r.states {
		carries[i] = s.Carry
		nexts = append(nexts, s.Next)
	}
	sequences := p.g.Recur(r.steps, r.elements, carries, slices.Concat(r.signs, nexts, results)...)
	for i, sign := range r.signs {
		p.signs[sequences[i]] = p.signs[sign]
	}
	sequences = sequences[len(r.signs):]
	for i, s := range r.states {
		if r.streamed {
			last := p.g.Take(sequences[i], 1, -1, ir.Dim{Size: 1}, 1)
			s.Next = p.g.Reshape(last, s.Initial.Shape)
			p.streamed = append(p.streamed, s)
		}
	}
	return sequences[len(nexts):]
}
