package elaborate

import (
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// neuronGraph records neurons and edges. They become tensors, level by level, when a value is first needed.
type neuronGraph struct {
	units   []unit
	tensors map[source]*units
}

// unitID is a position in neuronGraph.units. It orders the columns of weight matrices.
type unitID int32

// constantUnit is the neuron that is always 1.
const constantUnit unitID = -1

// unit is what an edge can start from: a neuron, or an element of a tensor.
type unit struct {
	place
	*neuron // nil for an element
}

// place is where a unit's value lies, once it has been computed.
type place struct {
	vector *ir.Node
	offset int
}

type neuron struct {
	array    *neuronArray
	position int // in the array, in row-major order
	edges    []edge
	level    int // 1 + the greatest level of its sources; 0 until it is scheduled
	usedOn   int // the line that caused it to be computed
}

// neuronArray is one name of a neurons statement.
type neuronArray struct {
	*population
	name  *dsl.Name
	sizes []int
	key   visit
	group group
}

// population is the neurons of one statement.
type population struct {
	members    []unitID
	activation callable // nil for the identity
	site       dsl.Pos  // of the activation
	declarer   *frame
	origin     ir.Origin
	scheduled  bool
}

type edge struct {
	from      unitID
	slot      int32   // in the parameter of its block, or frozenSlot
	weight    float64 // NaN unless the source gives one
	statement *dsl.Edges
}

const frozenSlot = -1

func (e *edge) isFrozen() bool { return e.slot == frozenSlot }

// source identifies a tensor that edges start from. The name keeps apart what differs only in training.
type source struct {
	name string
	node *ir.Node
}

// units is an array of units, as a value.
type units struct {
	ids   []unitID
	sizes []int
	value *ir.Node // once it has been asked for
}

func (u *units) String() string { return "neurons " + numbers(u.sizes).String() }

func (n *neuron) String() string {
	if len(n.array.sizes) == 0 {
		return n.array.name.Text
	}
	point := make([]int, len(n.array.sizes))
	for axis, stride := range ir.Dims(n.array.sizes...).Strides() {
		point[axis] = n.position / stride % n.array.sizes[axis]
	}
	return fmt.Sprint(n.array.name.Text, numbers(point))
}

// newUnits adds an array of units to the graph.
func (p *pass) newUnits(sizes []int, stepsEach int, at func(position int) unit) *units {
	count := int(volume(sizes))
	p.spendOn(count, stepsEach)
	p.neurons.units = slices.Grow(p.neurons.units, count)
	added := &units{ids: make([]unitID, count), sizes: sizes}
	for i := range added.ids {
		added.ids[i] = unitID(len(p.neurons.units))
		p.neurons.units = append(p.neurons.units, at(i))
	}
	return added
}

func (f *frame) declareNeurons(s *dsl.Neurons) {
	peers := &population{declarer: f, origin: f.g.Origin}
	if s.Activation != nil {
		peers.activation, peers.site = f.stages(s.Activation), s.Activation.At()
	}
	for _, declared := range s.Arrays {
		name := declared.Name
		if f.loops == 0 && is[*units](f.scope.names[name.Text]) {
			panic(failf("the neurons %s are declared twice", name.Text).at(name.Pos))
		}
		f.spend(weightSteps)
		array := &neuronArray{peers, name, f.fixedShape(declared).Sizes(), f.visit(name.Pos), f.groupNamed(name.Text)}
		added := f.newUnits(array.sizes, neuronSteps, func(i int) unit { return unit{neuron: &neuron{array: array, position: i}} })
		peers.members = append(peers.members, added.ids...)
		f.scope.bind(name, added)
	}
}

func (f *frame) connect(s *dsl.Edges) {
	sources, sourcesSound := f.endpoints(s.Sources, f.sourceUnits)
	targets, targetsSound := f.endpoints(s.Targets, f.targetUnits)
	frozen := f.frozenOption(s.Options)
	if !sourcesSound || !targetsSound {
		panic(fault{})
	}
	f.spendOn(min(len(sources), maxSteps/max(len(targets), 1)+1)*len(targets), edgeSteps)
	weights := []float64{math.NaN()}
	if s.Weights != nil {
		weights = each(f.elaborator, f.eval(s.Weights), "a weight", asFinite)
	} else if frozen {
		panic(failf("a frozen edge needs its weight: write -> … = WEIGHT, frozen: true"))
	}
	if n := len(weights); n != 1 && n != len(sources) && n != len(sources)*len(targets) {
		panic(failf("%d weights do not suit %d sources and %d targets: give one, one for each source, or a list for each target",
			n, len(sources), len(targets)).at(s.Weights.At()))
	}
	var slot int32
	if frozen {
		slot = frozenSlot
	}
	for i, target := range targets {
		n := f.neurons.units[target].neuron
		n.edges = slices.Grow(n.edges, len(sources))
		for k, from := range sources {
			n.edges = append(n.edges, edge{from: from, slot: slot, weight: weights[(i*len(sources)+k)%len(weights)], statement: s})
		}
	}
}

func (f *frame) endpoints(expressions []dsl.Expr, resolve func(dsl.Expr) *units) (ids []unitID, sound bool) {
	sound = true
	for _, e := range expressions {
		sound = f.try(e.At(), func() {
			if found := resolve(e).ids; ids == nil {
				ids = slices.Clip(found)
			} else {
				f.spend(len(found))
				ids = append(ids, found...)
			}
		}) && sound
	}
	return ids, sound
}

func (f *frame) targetUnits(e dsl.Expr) *units {
	targets := f.sourceUnits(e)
	f.spend(len(targets.ids) / edgeSteps)
	for _, id := range targets.ids {
		if id == constantUnit || f.neurons.units[id].neuron == nil {
			panic(failf("an edge must end at a neuron, which is declared as neurons NAME: ACTIVATION"))
		}
		if f.scanning != nil && id < f.scanning.firstUnit {
			f.refuseInScan("an edge to a neuron that is declared outside it")
		}
		if n := f.neurons.units[id].neuron; n.level > 0 {
			panic(failf("%s has been computed for line %d; give all its edges before that", n, n.usedOn))
		}
	}
	return targets
}

// endpoint evaluates an end of an edge without computing the neurons in it.
func (f *frame) endpoint(e dsl.Expr) value {
	switch e := e.(type) {
	case *dsl.Name:
		return f.lookup(e)
	case *dsl.Index:
		whole := f.endpoint(e.Operand)
		if is[list](whole) {
			return f.subscript(whole, e.Subscripts)
		}
		return f.selectUnits(f.asUnits(whole, e.Operand), e.Subscripts)
	}
	return f.eval(e)
}

func (f *frame) sourceUnits(e dsl.Expr) *units { return f.asUnits(f.endpoint(e), e) }

func (f *frame) asUnits(v value, e dsl.Expr) *units {
	switch v := v.(type) {
	case *units:
		return v
	case tensor:
		if name, ok := e.(*dsl.Name); ok {
			return f.elementsOf(source{name.Text, v.Node}, v)
		}
		return f.elementsOf(source{e.At().String(), v.Node}, v)
	case number:
		if v == 1 {
			return &units{ids: []unitID{constantUnit}}
		}
	}
	panic(mismatch(v, "an end of an edge", "neurons, a tensor or 1"))
}

func (p *pass) elementsOf(key source, t tensor) *units {
	if p.neurons.tensors == nil {
		p.neurons.tensors = map[source]*units{}
	}
	if p.neurons.tensors[key] == nil {
		if t.Shape.Varies() {
			panic(mismatch(t, "an end of an edge", "of a fixed size"))
		}
		vector := p.reshaped(p.real(t).Node, ir.Dims(t.dims().Len()))
		p.neurons.tensors[key] = p.newUnits(t.dims().Sizes(), elementSteps, func(i int) unit { return unit{place: place{vector, i}} })
	}
	return p.neurons.tensors[key]
}

func (f *frame) selectUnits(whole *units, subscripts []dsl.Expr) *units {
	ids, sizes := whole.ids, whole.sizes
	for len(subscripts) > 0 && len(subscripts) <= len(sizes) && !isSlice(subscripts[0]) { // these copy nothing
		s, stride := f.selection(subscripts[0], ir.Dim{Size: sizes[0]}), len(ids)/sizes[0]
		ids, sizes, subscripts = ids[s.start*stride:][:stride], sizes[1:], subscripts[1:]
	}
	if len(subscripts) == 0 {
		return &units{ids: ids, sizes: sizes}
	}
	selections, chosen := f.selections(ir.Dims(sizes...), subscripts), &units{}
	for _, s := range selections {
		if s.count.Varies() {
			panic(failf("a run-time length cannot select neurons"))
		}
		if !s.single {
			chosen.sizes = append(chosen.sizes, s.count.Size)
		}
	}
	f.spend(callSteps + int(volume(chosen.sizes)))
	chosen.ids = appendSelected(nil, ids, sizes, selections)
	return chosen
}

func isSlice(subscript dsl.Expr) bool {
	_, ok := subscript.(*dsl.Slice)
	return ok
}

// appendSelected appends the chosen elements of a row-major array.
func appendSelected(chosen, whole []unitID, sizes []int, selections []selection) []unitID {
	if len(sizes) == 0 {
		return append(chosen, whole...)
	}
	s, stride := selections[0], len(whole)/sizes[0]
	for i := range s.count.Size {
		chosen = appendSelected(chosen, whole[(s.start+i*s.step)*stride:][:stride], sizes[1:], selections[1:])
	}
	return chosen
}
