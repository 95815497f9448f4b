package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// declareEntry runs a block whose inputs and outputs are those of a further way into the net.
func (f *frame) declareEntry(s *dsl.Entry) {
	f.requireTop("entry")
	checkPlain(s.Name)
	if f.declareOnce("entry ", s.Name); !f.isIn(predicting) {
		return
	}
	entry, weights, states := &ir.Entry{Name: s.Name.Text, Doc: s.Doc}, len(f.model.Weights), len(f.streamed)
	scope, declared, outputs := f.scope, f.declared, f.outputs
	f.entry, f.scope, f.declared, f.outputs = entry, scope.nested(), map[string]dsl.Pos{}, nil
	f.run(s.Body)
	entry.Outputs = f.checkedOutputs(s.Name)
	f.entry, f.scope, f.declared, f.outputs, f.streamed = nil, scope, declared, outputs, f.streamed[:states]

	if slices.ContainsFunc(f.model.Weights[weights:], func(w *ir.Variable) bool { return w.Role == ir.Parameter }) {
		panic(f.unlessFaulty(failf("%s has parameters of its own, which nothing would train; call a shared layer of the net", s.Name.Text).at(s.Name.Pos)))
	}
	used := map[*ir.Variable]bool{}
	for _, n := range (ir.Program{{Assigns: entry.Outputs}}).Nodes() {
		used[n.Var] = true
	}
	inherited := slices.DeleteFunc(slices.Clone(f.model.Inputs), func(v *ir.Variable) bool { return !used[v] })
	for _, v := range inherited {
		if slices.ContainsFunc(entry.Inputs, func(own *ir.Variable) bool { return own.Name == v.Name }) {
			panic(failf("%s needs two inputs named %s, its own and the net's", s.Name.Text, v.Name).at(s.Name.Pos))
		}
	}
	if entry.Inputs = append(inherited, entry.Inputs...); len(entry.Inputs) == 0 {
		panic(f.unlessFaulty(failf("%s has no input; write input NAME [SHAPE]", s.Name.Text).at(s.Name.Pos)))
	}
	f.model.Entries = append(f.model.Entries, entry)
}
