package elaborate

import (
	"maps"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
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
	firstUnit unitID          // earlier neurons were declared outside
}

func (f *frame) scan(s *dsl.Scan) {
	f.refuseInScan("another scan")
	if f.space != nil || f.optimizing != nil || f.differentiating {
		panic(failf("a scan cannot stand inside over, a gradient block or an optimiser"))
	}
	r := &recurrence{scope: f.scope.nested(), borrowed: map[string]bool{}, firstUnit: unitID(len(f.neurons.units))}
	f.applyOptions(s.Options, map[string]func(value, string){
		"stream": func(v value, role string) { r.streamed = asBool(v, role) },
	})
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
		switch {
		case isPoison(r.scope.names[name]):
			f.scope.names[name] = poison{}
		case !isTensor || given[name] == t || isWeight(t.Node):
		case r.borrowed[name] && !slices.Contains(r.states, f.states[name]):
			panic(failf("each step would start again from the %s before the scan; to carry it on, declare state %[1]s and update it", name))
		default:
			names, results = append(names, name), append(results, t.Node)
		}
	}
	for i, sequence := range f.recur(r, results) {
		f.scope.bind(&dsl.Name{Pos: s.Start, Text: names[i]}, r.scope.names[names[i]].(tensor).rearranged(sequence))
	}
}

func isWeight(n *ir.Node) bool {
	return n.Op == ir.Read && (n.Var.Role == ir.Parameter || n.Var.Role == ir.Buffer)
}

// walk names the element of a sequence that each step sees.
func (f *frame) walk(r *recurrence, walk *dsl.Walk) {
	x := f.asTensor(f.eval(walk.Sequence), "what follows in")
	if x.rank() == 0 {
		panic(failf("a scan runs along the first axis, and %s has none", x).at(walk.Sequence.At()))
	}
	steps := x.dims()[0]
	if r.elements != nil && steps != r.steps {
		panic(failf("this sequence has %s steps, but the first has %s", sizeOf(steps), sizeOf(r.steps)).at(walk.Sequence.At()))
	}
	r.steps = steps
	r.scope.bind(walk.Name, x.rearranged(f.elementOf(r, f.perExample(x.Node))))
}

// elementOf returns what stands for one step of a sequence that has a batch axis.
func (p *pass) elementOf(r *recurrence, sequence *ir.Node) *ir.Node {
	element := p.g.Placeholder(sequence.Type, slices.Delete(slices.Clone(sequence.Shape), 1, 2))
	p.learning[element], p.ranges[element] = p.learns(sequence), p.bounds(sequence)
	r.elements = append(r.elements, ir.Element{Placeholder: element, Sequence: sequence})
	return element
}

func (f *frame) runStep(r *recurrence, body []dsl.Statement) {
	f.scope, f.scanning = r.scope, r
	defer func() { f.scope, f.scanning = r.scope.outer, nil }()
	if f.run(body); f.result != nil {
		stopAtPoison(f.result)
		panic(failf("a step does not return; after the scan, each name that it assigns is a sequence"))
	}
	if !f.checkUpdated(r.states) {
		panic(fault{})
	}
}

// recur closes the recurrence, and returns some values of its step as sequences.
func (p *pass) recur(r *recurrence, results []*ir.Node) []*ir.Node {
	carries := make([]ir.Carry, len(r.states))
	var nexts []*ir.Node
	for i, s := range r.states {
		carries[i], nexts = s.Carry, append(nexts, s.Next)
	}
	sequences := p.g.Recur(r.steps, r.elements, carries, slices.Concat(r.signs, nexts, results)...)
	for i, sign := range r.signs {
		p.signs[sequences[i]] = p.signs[sign]
	}
	sequences = sequences[len(r.signs):]
	for i, s := range r.states {
		if r.streamed {
			last := p.g.Take(sequences[i], 1, -1, ir.Dim{Size: 1}, 1)
			s.Next, p.streamed = p.g.Reshape(last, s.Initial.Shape), append(p.streamed, s)
		}
	}
	return sequences[len(nexts):]
}

// random draws numbers for each example and, in a scan, for each step.
func (p *pass) random(dims ir.Shape) *ir.Node {
	p.streams++
	if r := p.scanning; r != nil {
		return p.elementOf(r, p.g.Random(shapeOf(true, slices.Insert(dims, 0, r.steps)), p.streams))
	}
	return p.g.Random(shapeOf(true, dims), p.streams)
}

func (p *pass) refuseInScan(what string) {
	if p.scanning != nil {
		panic(failf("the step of a scan cannot hold %s", what))
	}
}
