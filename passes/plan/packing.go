package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Packings divides what some programs prepare into blocks of memory, each with all that the same programs have in common.
// So a weight that two programs pack alike is packed once, however else they differ.
type Packings struct {
	Sizes    []int
	Portions map[*Program]*Portion
}

// Portion is what one program has of the packings.
type Portion struct {
	Fills []Fill
	Homes map[int]Home // of its buffers, by their starts in the Prepared region
}

// Fill is the part of a program's first stage that writes a packing.
type Fill struct {
	Packing int
	Body    []Node
}

// Home is a place in a packing.
type Home struct{ Packing, Start int }

// recipe is nodes of a first stage that share no memory with the others, but for what they only read.
type recipe struct {
	places  []int     // of the nodes in the stage
	results []*Buffer // in the Prepared region
	key     string    // equal for recipes with equal results
}

// Pack finds the packings of the programs that predict.
func Pack(programs []*Program) Packings {
	recipes, users := make([][]*recipe, len(programs)), map[string][]int{}
	for i, p := range programs {
		recipes[i] = findRecipes(p.Stages[0].Body)
		for _, r := range recipes[i] {
			if !slices.Contains(users[r.key], i) {
				users[r.key] = append(users[r.key], i)
			}
		}
	}

	all := Packings{Portions: map[*Program]*Portion{}}
	numbers, homes := map[string]int{}, map[string]Home{}
	for i, p := range programs {
		for _, r := range recipes[i] {
			if _, isPlaced := homes[r.key]; isPlaced {
				continue
			}
			group := fmt.Sprint(users[r.key])
			if _, exists := numbers[group]; !exists {
				numbers[group] = len(all.Sizes)
				all.Sizes = append(all.Sizes, 0)
			}
			packing := numbers[group]
			homes[r.key] = Home{packing, all.Sizes[packing]}
			for _, b := range r.results {
				all.Sizes[packing] += b.Size
			}
		}
		all.Portions[p] = newPortion(p.Stages[0].Body, recipes[i], homes)
	}
	return all
}

// newPortion keeps the nodes of each fill in the order of the stage, on which the lifetimes of temporaries rely.
func newPortion(stage []Node, recipes []*recipe, homes map[string]Home) *Portion {
	portion, places := &Portion{Homes: map[int]Home{}}, map[int][]int{}
	for _, r := range recipes {
		home := homes[r.key]
		if places[home.Packing] == nil {
			portion.Fills = append(portion.Fills, Fill{Packing: home.Packing})
		}
		places[home.Packing] = append(places[home.Packing], r.places...)
		for _, b := range r.results {
			portion.Homes[b.Start] = home
			home.Start += b.Size
		}
	}
	for i := range portion.Fills {
		fill := &portion.Fills[i]
		for _, place := range slices.Sorted(slices.Values(places[fill.Packing])) {
			fill.Body = append(fill.Body, stage[place])
		}
	}
	return portion
}

func (b *Buffer) isGiven() bool {
	return b.Region == Weights || b.Region == Tables || b.Region == Settings
}

// findRecipes returns the connected components of a stage's nodes, in the order in which they begin.
func findRecipes(stage []Node) (recipes []*recipe) {
	earlier := make([]int, len(stage)) // a union-find forest, whose roots are the first of their components
	root := func(i int) int {
		for earlier[i] != i {
			earlier[i] = earlier[earlier[i]]
			i = earlier[i]
		}
		return i
	}
	lastUser := map[*Buffer]int{}
	for i := range stage {
		earlier[i] = i
		for _, step := range Steps(stage[i : i+1]) {
			for _, operand := range step.Operands {
				if user, isUsed := lastUser[operand.Buffer]; isUsed && !operand.isGiven() {
					a, b := root(user), root(i)
					earlier[max(a, b)] = min(a, b)
				}
				lastUser[operand.Buffer] = i
			}
		}
	}
	byRoot := map[int]*recipe{}
	for i := range stage {
		if root(i) == i {
			byRoot[i] = &recipe{}
			recipes = append(recipes, byRoot[i])
		}
		r := byRoot[root(i)]
		r.places = append(r.places, i)
	}
	for _, r := range recipes {
		r.describe(stage)
	}
	return recipes
}

// describe sets the key and the results. A buffer that the recipe writes is known by its turn, and not by its place.
func (r *recipe) describe(stage []Node) {
	var body []Node
	for _, place := range r.places {
		body = append(body, stage[place])
	}
	turns := map[*Buffer]int{}
	r.key = (&Program{Stages: []Stage{{Body: body}}}).Outline(func(step *Step) string {
		var text strings.Builder
		for _, operand := range step.Operands {
			if b := operand.Buffer; !b.isGiven() {
				if _, isKnown := turns[b]; !isKnown {
					turns[b] = len(turns)
					if b.Region == Prepared {
						r.results = append(r.results, b)
					}
				}
				operand.Buffer = &Buffer{Region: b.Region, Start: turns[b], Size: b.Size}
			}
			fmt.Fprintln(&text, operand, operand.Size, operand.IsPartial)
		}
		return text.String() + step.work()
	})
}
