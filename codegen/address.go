package codegen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// address returns Go for a place in the runtime's memory.
func address(a plan.Address) string {
	text := "rt." + a.Region.String()
	if a.Region != plan.PerExample {
		a.Offset += a.Start
	} else if a.Start > 0 {
		text += "+" + strconv.Itoa(a.Start/plan.EachBytes) + "*rt.Each"
	}
	if a.Offset > 0 {
		text += "+" + strconv.Itoa(a.Offset)
	}
	if a.PerStep != 0 {
		text += fmt.Sprintf("%+d*f.Time", a.PerStep)
	}
	return text
}

// symbol returns the runtime's name for a run-time length.
func (g *generator) symbol(s ir.Symbol) string {
	switch {
	case s == ir.BatchSize:
		return "rt.BatchSize"
	case s == ir.NonzeroCount:
		return "rt.NonzeroCount"
	case s == s.Base.Symbol() && s.Base < ir.FirstRows:
		return fmt.Sprint("rt.FirstLength + ", s.Base-ir.FirstLength)
	case !slices.Contains(g.derived, s):
		g.derived = append(g.derived, s)
	}
	return fmt.Sprint("rt.FirstDerived + ", slices.Index(g.derived, s))
}

// extent returns the field that gives the runtime the length of an axis.
func (g *generator) extent(dim ir.Dim) string {
	if dim.Symbol == ir.Static {
		return "Length: " + strconv.Itoa(dim.Size)
	}
	return "Symbol: " + g.symbol(dim.Symbol)
}
