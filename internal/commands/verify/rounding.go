package verify

import (
	"fmt"
	"slices"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file judges nets that round. A value that lies half-way between two codes may rightly become either, and all
// that follows then differs by far more than any tolerance. So the generated code shows its codes, and the interpreter
// takes one of those in place of its own where, and only where, it finds such a tie.

// TieWidth is how near to half-way, in steps, a value is a tie: the tolerance, of the range of a byte.
const TieWidth = 256 * ValueTolerance

// Roundings returns the nodes that round something of each example on the way to some results.
func Roundings(results []ir.Assign) []*ir.Node {
	return slices.DeleteFunc(ir.Reachable(roots(results)...), func(n *ir.Node) bool {
		return n.Op != ir.Quantise || !n.Shape.HasBatch()
	})
}

// ShowingCodes returns a model that only predicts, and has each of its Roundings as a further output.
// A stream has the outputs of the net and no others, so one that rounds is left out.
func ShowingCodes(model *ir.Model) *ir.Model {
	shown := &ir.Model{
		Name: model.Name, Doc: model.Doc, Lengths: model.Lengths, Inputs: model.Inputs, Weights: model.Weights, Stored: model.Stored,
	}
	p := ir.Program{{Assigns: model.Outputs}}
	for _, entry := range model.Entries {
		p = append(p, ir.Stage{Assigns: entry.Outputs})
	}
	methods := len(p)
	if s := model.Stream; s != nil && len(Roundings(slices.Concat(model.Outputs, s.Outputs, s.Next))) == 0 {
		p = append(p, ir.Stage{Assigns: s.Outputs}, ir.Stage{Assigns: s.Next})
	}
	var g *ir.Graph
	p = p.Rewrite(func(into *ir.Graph, _ *ir.Node, _ []*ir.Node) *ir.Node {
		g = into
		return nil
	})
	for i := range p[:methods] {
		for k, codes := range Roundings(p[i].Assigns) {
			g.Origin = codes.Origin
			output := &ir.Variable{Name: fmt.Sprint("netc_codes_", k), Role: ir.Output, Shape: codes.Shape}
			p[i].Assigns = append(p[i].Assigns, ir.Assign{To: output, Value: g.Cast(codes, ir.Float)})
		}
	}
	shown.Outputs = p[0].Assigns
	for i, entry := range model.Entries {
		shown.Entries = append(shown.Entries, &ir.Entry{Name: entry.Name, Inputs: entry.Inputs, Outputs: p[1+i].Assigns})
	}
	if len(p) > methods {
		shown.Stream = &ir.Stream{State: model.Stream.State, Outputs: p[methods].Assigns, Next: p[methods+1].Assigns}
	}
	return shown
}

// expect returns what the interpreter makes of some outputs, with ties settled as the codes among them show.
func (b *batch) expect(outputs []ir.Assign, got Tensors) func(ir.Assign) []float64 {
	theirs, given := map[*ir.Node]*ir.Variable{}, Values{}
	for _, output := range outputs {
		n := output.Value
		if n.Op == ir.Cast && n.Args[0].Op == ir.Quantise && len(got[output.To]) == b.size*b.Shape(output.To).Len() {
			v := &ir.Variable{Name: output.To.Name, Role: ir.Input, Shape: n.Shape}
			theirs[n.Args[0]] = v
			given[v] = Convert[float64](got[output.To])
		}
	}
	if len(theirs) == 0 {
		b.compute(roots(outputs)...)
		return func(output ir.Assign) []float64 { return b.known[output.Value] }
	}
	settled := ir.Program{{Assigns: outputs}}.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if theirs[old] == nil {
			return nil
		}
		code := g.Read(theirs[old])
		distance := g.Apply(ir.Abs, g.Apply(ir.Sub, code, g.Apply(ir.Add, args[0], args[1])))
		isNearest := g.Apply(ir.Less, distance, g.Splat(code, 0.5+TieWidth))
		return g.Apply(ir.Where, isNearest, g.Cast(code, old.Type), g.Like(old, args...))
	})
	in := b.Interpreter(b.size, given)
	return func(output ir.Assign) []float64 {
		return in.Value(settled[0].Assigns[slices.Index(outputs, output)].Value)
	}
}

// filed returns the model's weights as their file holds them.
func (t *Trial) filed(values Values) []safetensors.Weight {
	scheme := weights.SchemeOf(t.Model)
	byName := map[string][]float32{}
	for _, v := range t.Model.Weights {
		byName[v.Name] = Convert[float32](values[v])
	}
	filed := make([]safetensors.Weight, len(t.Model.Weights))
	for i, v := range t.Model.Weights {
		s := scheme.Weights[v.Name]
		filed[i] = safetensors.Weight{Name: v.Name, Shape: v.Shape.Sizes(), Values: byName[v.Name], Storage: s}
		if s != nil {
			filed[i].Codes = make([]byte, s.Bytes())
			scales := byName[v.Name+safetensors.ScaleSuffix]
			zeros := byName[v.Name+safetensors.ZeroSuffix]
			safetensors.Coded{Storage: s, Data: filed[i].Codes, Scales: scales, Zeros: zeros}.Round(byName[v.Name])
		}
	}
	return filed
}
