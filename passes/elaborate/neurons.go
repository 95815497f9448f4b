package elaborate

import (
	"math"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
	"github.com/netc/netc/passes/elaborate/internal/neurons"
)

// declarer is a frame as package neurons sees it.
type declarer struct{ *frame }

// Report implements neurons.Declarer.
func (d declarer) Report(cause fault.Fault) { d.report(cause) }

// Start implements neurons.Declarer.
func (d declarer) Start(pos dsl.Pos, dims ir.Shape, usual ir.Init) ir.Init {
	start := d.tunedInit(dims, usual, pos)
	refuseIf(start.Values != nil, "the init of edges is a number or a distribution; a list belongs after their =")
	return start
}

// Parameter implements neurons.Declarer.
func (d declarer) Parameter(leaf *naming.Owner, pos dsl.Pos, dims ir.Shape, init ir.Init) *ir.Node {
	return d.g.Read(d.weight(leaf, pos, ir.Variable{Role: ir.Parameter, Shape: dims, Frozen: d.frozen, Init: init}))
}

func (f *frame) declareNeurons(s *dsl.Neurons) {
	population := &neurons.Population{Declarer: declarer{f}, Owner: f.owner, Origin: f.g.Origin}
	if s.Activation != nil {
		population.Activation = f.activation(s.Activation)
	}
	for _, array := range s.Arrays {
		name := array.Name
		if f.loops == 0 && is[*neurons.Units](f.scope.names[name.Text]) {
			panic(fault.Newf("the neurons %s are declared twice", name.Text).At(name.Pos))
		}
		f.budget.Spend(budget.Weight)
		f.scope.bind(name, f.neurons.Declare(&neurons.Array{
			Population: population, Name: name, Dims: f.fixedShape(array),
			Visit: f.visit(name.Pos), Group: f.groupNamed(name.Text, naming.Statement),
		}))
	}
}

func (f *frame) activation(e dsl.Expr) *neurons.Activation {
	layer := f.stages(e)
	apply := func(home *naming.Owner, sums *ir.Node) *ir.Node {
		inner := f.within(home)
		result := inner.attempt(e.At(), func() value {
			y := f.asReal(inner.pipe(tensor{Node: sums}, layer, e.At()), "the result of an activation")
			if !y.Dims().Equal(sums.Shape.Example()) || analysis.MixesElements(y.Node, sums) {
				panic(fault.Newf("an activation acts on each neuron alone; apply this one to the neurons' values instead"))
			}
			return y
		})
		stopAtPoison(result)
		return result.(tensor).Node
	}
	return &neurons.Activation{Layer: layer, Name: layer.name(), Site: e.At(), Apply: apply}
}

func (f *frame) connect(s *dsl.Edges) {
	sources, sourcesSound := f.endpoints(s.Sources, func([]neurons.ID) {})
	targets, targetsSound := f.endpoints(s.Targets, f.checkTargets)
	frozen := false
	f.readOptions(s.Options, options{"frozen": into(f, &frozen, asBool)})
	if !sourcesSound || !targetsSound {
		panic(fault.Reported)
	}
	refuseIf(frozen && s.Weights == nil, "a frozen edge needs its weight: write -> … = WEIGHT, frozen: true")
	weights := []float64{math.NaN()}
	if s.Weights != nil {
		weights = each(f.elaborator, f.eval(s.Weights), "a weight", asFinite)
	}
	if n := len(weights); n != 1 && n != len(sources) && n != len(sources)*len(targets) {
		panic(fault.Newf("%d weights do not suit %d sources and %d targets: give one, one for each source, or a list for each target",
			n, len(sources), len(targets)).At(s.Weights.At()))
	}
	f.neurons.Connect(&s.Line, sources, targets, weights, frozen)
}

// endpoints returns the units on one side of the arrow, and whether all could be found and passed a check.
func (f *frame) endpoints(expressions []dsl.Expr, check func([]neurons.ID)) (ids []neurons.ID, sound bool) {
	sound = true
	for _, e := range expressions {
		sound = f.try(e.At(), func() {
			found := f.asUnits(f.endpoint(e), e).IDs
			check(found)
			if ids == nil {
				ids = slices.Clip(found)
			} else {
				f.budget.Spend(len(found))
				ids = append(ids, found...)
			}
		}) && sound
	}
	return ids, sound
}

func (p *pass) checkTargets(ids []neurons.ID) {
	p.neurons.CheckTargets(ids)
	if p.scanning != nil && slices.ContainsFunc(ids, func(id neurons.ID) bool { return id < p.scanning.firstUnit }) {
		p.refuseInScan("an edge to a neuron that is declared outside it")
	}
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
		units := f.asUnits(whole, e.Operand)
		return f.neurons.Select(units, f.selections(units.Dims, e.Subscripts))
	}
	return f.eval(e)
}

// edgeSource identifies a tensor that edges start from. Its name, or else its place, keeps apart what differs only in training.
type edgeSource struct {
	node *ir.Node
	name string
	pos  dsl.Pos
}

func (p *pass) asUnits(v value, e dsl.Expr) *neurons.Units {
	switch v := v.(type) {
	case *neurons.Units:
		return v
	case tensor:
		key := edgeSource{node: v.Node, pos: e.At()}
		if name, ok := e.(*dsl.Name); ok {
			key = edgeSource{node: v.Node, name: name.Text}
		}
		if p.elements[key] == nil {
			if v.Shape.Varies() {
				panic(mismatch(v, "an end of an edge", "of a fixed size"))
			}
			p.elements[key] = p.neurons.Elements(p.build.Real(v).Node)
		}
		return p.elements[key]
	case number:
		if v == 1 {
			return neurons.One()
		}
	}
	panic(mismatch(v, "an end of an edge", "neurons, a tensor or 1"))
}
