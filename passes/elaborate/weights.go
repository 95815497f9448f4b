package elaborate

import (
	"math"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

func (f *frame) declareWeight(s *dsl.Weight) {
	if f.optimizing != nil {
		panic(failf("an optimiser keeps state, not a %s", s.Keyword))
	}
	sizes := f.fixedShape(&s.Shaped).Sizes()
	wanted := ir.Variable{Doc: s.Doc, Role: ir.Buffer, Shape: ir.Dims(sizes...)}
	home, frozen := group{name: s.Name.Text, kind: leaf, looped: f.loops > 0}, f.frozen
	f.applyOptions(s.Options, map[string]func(value, string){
		"frozen": func(v value, role string) { frozen = asBool(v, role) || frozen },
		"name": func(v value, _ string) {
			if home = explicitGroup(v); home.name == "" {
				panic(failf("a weight needs a name"))
			}
		},
	})
	if s.Keyword == "param" {
		wanted.Role, wanted.Frozen = ir.Parameter, frozen
		wanted.Init = fanInInit(fanIn(sizes))
	}
	switch {
	case s.Init != nil:
		wanted.Init = f.startingValues(f.eval(s.Init), sizes, s.Init.At())
	case f.init != nil && wanted.Role == ir.Parameter && isMatrix(&wanted):
		start := f.init
		if chooser, ok := start.(callable); ok {
			start = chooser.call(f, s.Start, []argument{{value: numbers(sizes), pos: s.Start}})
		}
		wanted.Init = f.startingValues(start, sizes, s.Start)
	}
	variable := f.weight(f.owner.child(f.visit(s.Start), home), s.Name.Pos, wanted)
	f.bindVariable(s.Name, variable)
}

func (f *frame) declaredShape(s *dsl.Shaped) ir.Shape {
	checkPlain(s.Name)
	if s.Shape == nil {
		return nil
	}
	var dims ir.Shape
	if !f.try(s.Shape.At(), func() {
		dims = each(f.elaborator, f.eval(s.Shape), "a size", asDim)
		checkSizes(dims)
	}) {
		panic(fault{})
	}
	return dims
}

// fixedShape is declaredShape for what all examples share.
func (f *frame) fixedShape(s *dsl.Shaped) ir.Shape {
	dims := f.declaredShape(s)
	if dims.Varies() {
		panic(failf("%s would have the shape %s, which depends on a run-time length; "+
			"reduce that axis first, as mean or a global pool does", s.Name.Text, sizesOf(dims)).at(s.Shape.At()))
	}
	return dims
}

// fanIn takes the first of several axes to count the outputs, as PyTorch does.
func fanIn(sizes []int) float64 {
	if len(sizes) > 1 {
		return volume(sizes[1:])
	}
	return volume(sizes)
}

// fanInInit keeps the variance of a sum of fanIn weighted inputs at that of one input.
func fanInInit(fanIn float64) ir.Init { return ir.Init{Uniform: math.Sqrt(3 / fanIn)} }

func (f *frame) startingValues(start value, sizes []int, pos dsl.Pos) ir.Init {
	switch v := start.(type) {
	case number:
		return ir.Init{Mean: asFinite(v, "a starting value")}
	case distribution:
		return ir.Init{Mean: v.mean, Uniform: v.uniform, Normal: v.normal}
	default:
		if given, ok := f.literalSizes(v); !ok || !slices.Equal(given, sizes) {
			wanted := "a number, uniform(…), normal(…) or a list of shape " + numbers(sizes).String()
			panic(mismatch(v, "the starting value", wanted).at(pos))
		}
		return ir.Init{Values: each(f.elaborator, v, "a starting value", asFinite)}
	}
}

// weight returns the variable of a leaf, which the first visit declares.
func (f *frame) weight(o *owner, pos dsl.Pos, wanted ir.Variable) *ir.Variable {
	if f.reach(o); o.declaration == nil {
		f.spend(weightSteps)
		variable := wanted
		o.declaration, f.model.Weights = &declaration{&variable, f, pos}, append(f.model.Weights, &variable)
		if f.rateFactor != 1 {
			f.rateFactors[o.variable] = f.rateFactor
		}
	}
	if !o.variable.Shape.Equal(wanted.Shape) {
		panic(failf("%s would have the shape %s here, but has %s in another use", o.group.name, wanted.Shape, o.variable.Shape))
	}
	return o.variable
}

func (f *frame) bindVariable(name *dsl.Name, variable *ir.Variable) {
	f.scope.bind(name, f.read(variable))
	if variable.Role != ir.Parameter {
		if f.mutable == nil {
			f.mutable = map[string]*ir.Variable{}
		}
		f.mutable[name.Text] = variable
		delete(f.states, name.Text)
	}
}

// read sees the updates so far, so that those of a shared layer chain.
func (p *pass) read(variable *ir.Variable) tensor {
	updated := p.current[variable]
	switch {
	case updated == nil:
		return tensor{Node: p.g.Read(variable)}
	case variable.Role == ir.Buffer:
		return tensor{Node: p.g.Apply(ir.StopGradient, updated)}
	}
	return tensor{Node: updated}
}

// update leaves a buffer alone in prediction and in a frozen layer.
func (f *frame) update(s *dsl.Update) {
	if state := f.states[s.Name.Text]; state != nil {
		f.updateState(state, s)
		return
	}
	variable := f.mutable[s.Name.Text]
	if variable == nil {
		stopAtPoison(f.eval(s.Name))
		panic(failf("only a buffer or a state that is declared here can be updated").at(s.Name.Pos))
	}
	if !f.frozen && f.isIn(training) {
		f.refuseInScan("the update of a buffer")
		f.group = s.Name.Text
		f.store(variable, s.Name.Text, f.eval(s.Value))
		f.scope.bind(s.Name, f.read(variable))
	}
}

func (p *pass) store(variable *ir.Variable, name string, v value) {
	t := p.real(p.asTensor(v, "the new value of "+name))
	switch {
	case t.Shape.HasBatch():
		panic(failf("the new value of %s differs between examples; combine them with sum(…, batch: true)", name))
	case !stretches(t.dims(), variable.Shape):
		panic(failf("%s has the shape %s, but its new value has %s", name, variable.Shape, sizesOf(t.Shape)))
	case p.current[variable] == nil:
		p.updated = append(p.updated, variable)
	}
	p.current[variable] = p.expand(t.Node, variable.Shape)
}
