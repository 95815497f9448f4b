package codegen

import (
	"slices"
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

func (p program) predicts() bool {
	return !slices.Contains([]string{"step", "gradient", "update"}, p.name)
}
