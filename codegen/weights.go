package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/passes/plan"
)

// weightParts numbers the weights by where the programs that predict have them start.
// To the runtime each is a part of the region, so that it can stay where its file has it.
type weightParts map[int]int

func (g *generator) weightParts() weightParts {
	parts, places := weightParts{}, placesOf(g.plans.One)
	for i, w := range g.model.Weights {
		parts[places[w].Start] = i
	}
	return parts
}

func (parts weightParts) address(a plan.Address) string {
	if parts == nil || a.Region != plan.Weights || parts[a.Start] == 0 {
		return address(a)
	}
	part := parts[a.Start]
	a.Buffer = &plan.Buffer{Region: plan.Weights}
	return strings.Replace(address(a), "Weights", fmt.Sprintf("Weights+%d*rt.Part", part), 1)
}

func (p program) predicts() bool {
	return !slices.Contains([]string{"step", "gradient", "update"}, p.name)
}
