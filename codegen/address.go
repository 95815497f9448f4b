package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// address returns a place in the runtime's memory.
func (g *generator) address(a plan.Address) *jen.Statement {
	sum, offset := g.rt(regionName(a)), a.Offset
	if a.Region != plan.PerExample {
		offset += a.Start
	} else if a.Start > 0 {
		sum.Op("+").Lit(a.Start / plan.EachBytes).Op("*").Add(g.rt("Each"))
	}
	if a.PerElement > 0 {
		sum.Op("+").Lit(a.PerElement).Op("*").Id("f").Dot("Length").Call(g.symbol(a.Length.Symbol))
	}
	if a.PerPast > 0 {
		sum.Op("+").Lit(a.PerPast).Op("*").Id("f").Dot("Past")
	}
	return displaced(sum, offset, a.Steps[:])
}

// displaced adds to an address some bytes, and more for each turn of the loops around it.
func displaced(sum *jen.Statement, offset int, steps []int) *jen.Statement {
	if offset > 0 {
		sum.Op("+").Lit(offset)
	}
	for i, step := range steps {
		if step > 0 {
			sum.Op("+").Lit(step).Op("*").Id("f").Dot("At").Index(jen.Lit(i))
		} else if step < 0 {
			sum.Op("-").Lit(-step).Op("*").Id("f").Dot("At").Index(jen.Lit(i))
		}
	}
	return sum
}

func regionName(a plan.Address) string {
	if a.IsPartial {
		return "Sums"
	}
	return a.Region.String()
}

// symbol returns the runtime's name for a run-time length.
func (g *generator) symbol(s ir.Symbol) *jen.Statement {
	switch {
	case s == ir.BatchSize:
		return g.rt("BatchSize")
	case s == ir.NonzeroCount:
		return g.rt("NonzeroCount")
	case s == s.Base.Symbol() && s.Base < ir.FirstRows, g.model.Lengths.IsWhole(s):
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
