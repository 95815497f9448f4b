package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// routine returns the call of one of the runtime's own.
func (w *stageWriter) routine(r *plan.Routine, operands jen.Code) jen.Code {
	axes := each(r.Rows, func(rows plan.Rows) jen.Code {
		return jen.Values(w.extent(rows.Dim), scalar("Keys", rows.Keys), scalar("Result", rows.Result), scalar("Boxes", rows.Boxes))
	})
	name := w.partName("Ranking")
	w.file.declare(jen.Var().Id(name).Op("=").Add(w.rt("Ranking").Values(
		w.extent(r.Keys), scalar("Count", r.Count), slice("Rows", w.rt("RankedRows"), axes), scalar("Box", r.Box), number("Overlap", float32(r.Overlap)),
	)))
	function := w.rt("Rank").Types(jen.Id(r.Type.String()))
	switch {
	case r.Op == ir.Suppress:
		function = w.rt("Suppress")
	case r.Type == ir.Float:
		function = w.rt("Rank").Types(jen.Float32())
	case r.Type == ir.Uint8:
		function = w.rt("RankBytes")
	}
	return function.Call(jen.Id("f"), jen.Op("&").Id(name), operands)
}

// trimming returns the fields by which the port of an output finds its sizes, if the net computes them.
func (g *generator) trimming(p *plan.Program, output *ir.Variable) []jen.Code {
	for _, sizes := range p.Variables {
		if sizes.Of == output {
			return []jen.Code{field("Sizes", g.address(sizes.Address)), scalar("SizesStride", sizes.Strides[0]*ir.Int.Size())}
		}
	}
	return nil
}
