package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
)

// portLimits returns an rt.Limit for each range that a loss needs a variable to lie in. A program that only predicts has none.
func (g *generator) portLimits(p program, v *ir.Variable) (limits []jen.Code) {
	if !slices.Contains(p.in, g.example) {
		return nil
	}
	for _, limit := range g.model.Limits {
		if limit.Of != v {
			continue
		}
		spans := each(limit.Spans, func(s ir.Span) jen.Code {
			return jen.Values(scalar("Start", s.Start), scalar("End", s.End), scalar("Period", s.Period))
		})
		limits = append(limits, jen.Values(
			number("Low", limit.Low),
			number("High", limit.High),
			number("Also", limit.Also),
			slice("Spans", g.rt("Span"), spans),
			scalar("Reason", limit.Reason),
		))
	}
	return limits
}
