package verify

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/ir"
)

// Among the millions of values that a deep net gives to relu or maxpool, a few lie so near a corner that float32
// rounds them to the other side. Each changes some gradients by far more than the tolerance, and both sides are
// right. So the interpreter looks for the sides that the generated code took, from the last layer to the first,
// and must then agree with it as closely as ever.

// stage is some gradients, and the crossings that they are the first in the backward pass to show.
type stage struct {
	gradients []ir.Assign
	crossings []*crossing // nearest first
}

// cornerSearch finds the crossings that account for some gradients.
type cornerSearch struct {
	crosser
	scales map[*ir.Variable]float64
	stages []stage
}

func newCornerSearch(in *ir.Interpreter, gradients []ir.Assign, scales map[*ir.Variable]float64) *cornerSearch {
	s := &cornerSearch{crosser: crosser{in: in, users: map[*ir.Node][]*ir.Node{}}, scales: scales}
	depths := map[*ir.Node]int{} // the most tests on a way through the backward pass
	for _, n := range ir.Reachable(roots(gradients)...) {
		for _, source := range n.Sources() {
			s.users[source] = append(s.users[source], n)
		}
		depths[n] = depthOf(n, depths)
	}
	byDepth := map[int][]ir.Assign{}
	for _, gradient := range gradients {
		byDepth[depths[gradient.Value]] = append(byDepth[depths[gradient.Value]], gradient)
	}
	seen := map[*ir.Node]bool{}
	for i, depth := range slices.Sorted(maps.Keys(byDepth)) {
		// The rounding of a value grows with the layers that lead to it.
		reach := ValueTolerance * max(1, float64(len(byDepth)-i)/4)
		s.stages = append(s.stages, stage{byDepth[depth], s.crossingsAt(newTests(roots(byDepth[depth]), seen), reach)})
	}
	return s
}

func depthOf(n *ir.Node, depths map[*ir.Node]int) (depth int) {
	if !isBackward(n) || isTest(n) {
		return 0
	}
	for _, arg := range n.Args {
		depth = max(depth, depths[arg])
	}
	if slices.ContainsFunc(n.Args, isTest) {
		depth++
	}
	return depth
}

// newTests returns the tests of the net's values that the backward pass makes on its way to some nodes, and that have not been seen.
func newTests(nodes []*ir.Node, seen map[*ir.Node]bool) (tests []*ir.Node) {
	for _, n := range nodes {
		if seen[n] {
			continue
		}
		seen[n] = true
		comparesPositions := n.Op == ir.Equal && slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return arg.Op == ir.Cast })
		if isTest(n) && !comparesPositions {
			tests = append(tests, n)
		} else if isBackward(n) {
			tests = append(tests, newTests(n.Sources(), seen)...)
		}
	}
	return tests
}

// explain makes the crossings that bring the interpreter's gradients nearest to got, and returns the gap that is left.
// It stops at the first stage where that is too wide, which is the nearest to the fault.
func (s *cornerSearch) explain(got Tensors, compare func([]ir.Assign, Values) Gap) Gap {
	for len(s.made) > 0 {
		s.toggle(s.made[0])
	}
	var all []ir.Assign
	for i, stage := range s.stages {
		for _, c := range s.choose(i, got) {
			s.toggle(c)
		}
		if gap := compare(stage.gradients, evaluate(s.in, stage.gradients)); !(gap.Error <= gradientTolerance) {
			return gap
		}
		all = append(all, stage.gradients...)
	}
	return compare(all, evaluate(s.in, all))
}

// choose tries a stage's crossings one at a time, the nearest first, until some of them account for got.
// Then it turns to those of the last few stages, whose gradients may not have covered all of their channels.
func (s *cornerSearch) choose(i int, got Tensors) (chosen []*crossing) {
	const lookBack = 4
	probes := s.probes(s.stages[i], got)
	base := s.misses(probes, got)
	fit := subsetFit{residual: slices.Clone(base)}
	var offered []*crossing
	goal := gradientTolerance / 10 // what is left here adds up in earlier layers
	for _, from := range slices.Backward(s.stages[max(i-lookBack, 0) : i+1]) {
		lastUseful := 0
		for k, c := range from.crossings {
			left := Magnitude(fit.residual)
			before := floats.Norm(fit.residual, 2)
			if left <= goal || !isWorthTrying(c, k, lastUseful, left) {
				break
			}
			s.toggle(c)
			effect := s.misses(probes, got)
			s.toggle(c)
			fit.offer(floats.SubTo(effect, base, effect))
			offered = append(offered, c)
			if floats.Norm(fit.residual, 2) < 0.995*before {
				lastUseful = k
			}
		}
		goal = gradientTolerance
	}
	for k, c := range offered {
		if fit.isChosen[k] {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// isWorthTrying gives up on farther crossings once the nearer have long been of no use. But no check may fail
// for want of one that is within the rounding that an output is allowed.
func isWorthTrying(c *crossing, rank, lastUseful int, gap float64) bool {
	const patience = 24
	return rank < 2*lastUseful+patience || gap > gradientTolerance && c.distance <= ValueTolerance
}

// probe is some elements of a gradient.
type probe struct {
	gradient ir.Assign
	elements []int
}

// probes returns the elements by which the crossings of a stage are judged: all, or of a large gradient the worst of each run.
func (s *cornerSearch) probes(stage stage, got Tensors) (probes []probe) {
	const most = 1 << 14 // of one gradient
	for _, gradient := range stage.gradients {
		want := s.in.Value(gradient.Value)
		miss := func(i int) float64 { return math.Abs(float64(got[gradient.To][i]) - want[i]) }
		p := probe{gradient: gradient}
		run := (len(want) + most - 1) / most
		for start := 0; start < len(want); start += run {
			worst := start
			for i := start + 1; i < min(start+run, len(want)); i++ {
				if miss(i) > miss(worst) {
					worst = i
				}
			}
			p.elements = append(p.elements, worst)
		}
		probes = append(probes, p)
	}
	return probes
}

// misses returns how far got is from the interpreter at each probe, in the units of the tolerance.
func (s *cornerSearch) misses(probes []probe, got Tensors) (misses []float64) {
	for _, p := range probes {
		have := got[p.gradient.To]
		want := s.in.Value(p.gradient.Value)
		scale := s.scales[p.gradient.To]
		for _, i := range p.elements {
			misses = append(misses, (float64(have[i])-want[i])/scale)
		}
	}
	return misses
}
