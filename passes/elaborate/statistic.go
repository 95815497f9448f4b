package elaborate

import (
	"math"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// declareStatistic binds a name to the mean of a value over the training examples.
func (f *frame) declareStatistic(s *dsl.Statistic) {
	f.refuseInScan("a statistic")
	checkPlain(s.Name)
	f.group = s.Name.Text
	measured, start := f.real(f.asTensor(f.eval(s.Value), "a statistic")), 0.0
	if measured.dims().Varies() {
		panic(failf("a statistic has a fixed shape, not %s; take the mean along the run-time axes", sizesOf(measured.Shape)).at(s.Value.At()))
	}
	f.applyOptions(s.Options, map[string]func(value, string){
		"start": func(v value, role string) { start = asFinite(v, role) },
	})
	o := f.owner.child(f.visit(s.Start), group{name: s.Name.Text, kind: leaf, looped: f.loops > 0})
	isNew := o.declaration == nil
	if isNew && f.mode != predicting {
		panic(f.unlessFaulty(failf("a statistic is measured in prediction mode, so it cannot be under if training")))
	}
	variable := f.weight(o, s.Name.Pos, ir.Variable{Doc: s.Doc, Role: ir.Buffer, Shape: measured.dims(), Init: ir.Init{Mean: math.NaN()}})
	if isNew {
		pass := 1
		for _, n := range ir.Reachable(measured.Node) {
			f.spend(itemSteps)
			pass = max(pass, f.measuredIn[n.Var]+1)
		}
		f.measuredIn[variable] = pass
		f.model.Statistics = append(f.model.Statistics, ir.Statistic{To: variable, Value: f.perExample(measured.Node), Pass: pass})
	}
	stored := f.g.Read(variable)
	f.scope.bind(s.Name, tensor{Node: f.g.Apply(ir.Where, f.g.Apply(ir.Equal, stored, stored), stored, f.g.Splat(stored, start))})
}
