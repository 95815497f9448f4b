package codegen

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// To the runtime, the Prepared and Weights regions of prediction are in parts: each packing, and then each weight.
// So programs can share some packings and not others, and a weight can stay where its file has it.

// divide finds the parts.
func (g *generator) divide(predicting []program) {
	plans := make([]*plan.Program, len(predicting))
	for i, p := range predicting {
		plans[i] = p.Program
	}
	packings := plan.Pack(plans)
	for i := range predicting {
		predicting[i].portion = packings.Portions[plans[i]]
	}
	g.packings, g.weightParts = packings.Sizes, map[int]int{}
	places := placesOf(g.plans.One)
	for i, w := range g.model.PredictionWeights() {
		g.weightParts[places[w].Start] = len(g.packings) + i
	}
}

func (p program) predicts() bool { return p.portion != nil }

// operand returns the address of a step's operand.
func (g *generator) operand(p program, a plan.Address) jen.Code {
	if !p.predicts() || a.Region != plan.Weights && a.Region != plan.Prepared {
		return g.address(a)
	}
	part, offset := g.weightParts[a.Start], a.Offset
	if a.Region == plan.Prepared {
		home, isFilled := p.portion.Homes[a.Start]
		if !isFilled {
			panic("codegen: nothing prepares " + a.String())
		}
		part, offset = home.Packing, home.Start+a.Offset
	}
	sum := g.rt(regionName(a))
	if part > 0 {
		sum.Op("+").Lit(part).Op("*").Add(g.rt("Part"))
	}
	return displaced(sum, offset, a.Steps[:])
}

func (p program) fills() []plan.Fill {
	if !p.predicts() || p.form > 0 {
		return nil
	}
	return p.portion.Fills
}

func (p program) fillName(fill plan.Fill) string { return fmt.Sprint(p.stageName(0), fill.Packing) }

// preparation returns the rt.Fills of a program.
func (g *generator) preparation(p program) jen.Code {
	return slice("Prepare", g.rt("Fill"), each(p.fills(), func(fill plan.Fill) jen.Code {
		return jen.Values(scalar("Packing", fill.Packing), field("Run", jen.Id(p.fillName(fill))))
	}))
}

// A table that is only looked up in is slower in its file, where its rows straddle cache lines and its pages are small:
// by about a nanosecond for each line. It stays there if it is large and that cannot be felt, so that only the rows in use are resident.
const (
	largeTable     = 8 << 20
	flopsPerLookUp = 2000 // of a whole prediction, for each element that it looks up
)

// hotWeights returns the starts of the weights that the runtime should copy from their file. Those that are packed need no copy.
func (g *generator) hotWeights() map[int]bool {
	hot := map[int]bool{}
	for _, p := range g.programs {
		if !p.predicts() {
			continue
		}
		var flops, lookUps float64
		var tables []int
		for _, step := range plan.Steps(p.Stages[1].Body) {
			if step.Kernel == nil {
				continue
			}
			flops += step.FLOPs(p.Batch)
			for _, e := range step.Kernel.Exprs {
				if e.Op != ir.Read || step.Operands[e.Operand].Region != plan.Weights {
					continue
				}
				if weight := step.Operands[e.Operand]; e.Scale == 0 || weight.Size < largeTable {
					hot[weight.Start] = true
				} else {
					tables = append(tables, weight.Start)
					lookUps += points(step.Kernel) / float64(p.Batch)
				}
			}
		}
		for _, start := range tables {
			hot[start] = hot[start] || !g.NoEmbed && flops < flopsPerLookUp*lookUps
		}
	}
	return hot
}

func points(k *plan.Kernel) float64 {
	count := 1.0
	for _, axis := range k.Axes {
		count *= float64(axis.Size)
	}
	return count
}
