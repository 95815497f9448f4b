package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// address returns a place in the runtime's memory.
func (g *generator) address(a plan.Address) *jen.Statement {
	sum := g.rt(a.Region.String())
	if a.Region != plan.PerExample {
		a.Offset += a.Start
	} else if a.Start > 0 {
		sum.Op("+").Lit(a.Start / plan.EachBytes).Op("*").Add(g.rt("Each"))
	}
	if a.Offset > 0 {
		sum.Op("+").Lit(a.Offset)
	}
	if a.PerStep > 0 {
		sum.Op("+").Lit(a.PerStep).Op("*").Id("f").Dot("Time")
	} else if a.PerStep < 0 {
		sum.Op("-").Lit(-a.PerStep).Op("*").Id("f").Dot("Time")
	}
	return sum
}

// symbol returns the runtime's name for a run-time length.
func (g *generator) symbol(s ir.Symbol) *jen.Statement {
	switch {
	case s == ir.BatchSize:
		return g.rt("BatchSize")
	case s == ir.NonzeroCount:
		return g.rt("NonzeroCount")
	case s == s.Base.Symbol() && s.Base < ir.FirstRows:
		return g.rt("FirstLength").Op("+").Lit(int(s.Base - ir.FirstLength))
	case !slices.Contains(g.derived, s):
		g.derived = append(g.derived, s)
	}
	return g.rt("FirstDerived").Op("+").Lit(slices.Index(g.derived, s))
}

// extent returns the field that gives the runtime the length of an axis.
func (g *generator) extent(dim ir.Dim) *jen.Statement {
	if dim.Symbol == ir.Static {
		return scalar("Length", dim.Size)
	}
	return field("Symbol", g.symbol(dim.Symbol))
}
