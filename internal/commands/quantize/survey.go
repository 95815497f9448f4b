package quantize

import (
	"slices"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/rounding"
)

// survey is what can be rounded in a model.
type survey struct {
	model    *ir.Model
	matrices []*matrix
	groups   []*group
}

// matrix is a parameter that gains from few bits: one that a product multiplies, or whose rows are looked up.
type matrix struct {
	*ir.Variable
	values      func() []float32 // a large model's would not all fit in memory
	axis, along int              // of its channels, and the longest that is summed
	products    []rounding.Site
	lookups     []*ir.Node

	// Calibration fills in these.
	uses       []use
	lookupGain float64
}

// group is some products that multiply bytes, or floats, together: those with weights that share the rounding
// of their input, or those between the same two computed values.
type group struct {
	inputs   []*input
	matrices []*matrix
}

// input is the operands that have one rounding.
type input struct {
	name     string
	sites    []rounding.Site
	isSigned bool
	isShared bool // its tensors are stored as bytes, and all their users read those

	// Calibration fills in these.
	tensors     []*tensor
	rowGain     float64 // the noise if each element were off by the greatest magnitude in its row
	sharesNoise float64 // if it is a softmax
}

// newSurvey looks only at what the outputs need, since calibration sees nothing else.
func newSurvey(model *ir.Model, widen weights.Widen) *survey {
	s := &survey{model: model}
	roots := ir.Program{{Assigns: model.Outputs}}.Roots()
	found := map[*ir.Variable]*matrix{}
	matrixOf := func(v *ir.Variable, axis, along int) *matrix {
		if found[v] == nil {
			found[v] = &matrix{Variable: v, values: func() []float32 { return widen(v) }, axis: axis, along: along}
			s.matrices = append(s.matrices, found[v])
		}
		return found[v]
	}
	var computed []rounding.Site
	for _, site := range rounding.Sites(roots) {
		if site.Weight == nil {
			computed = append(computed, site)
		} else if isMatrix(site.Weight) {
			axis, along := axesOf(site)
			m := matrixOf(site.Weight, axis, along)
			m.products = append(m.products, site)
		}
	}
	fixed := ir.Fixed{}
	for _, n := range ir.Reachable(roots...) {
		if n.Op == ir.Gather && n.Args[0].Op == ir.Read && isMatrix(n.Args[0].Var) && !fixed.Has(n) {
			m := matrixOf(n.Args[0].Var, n.Axis, longest(n.Args[0].Shape, ir.AxesExcept(len(n.Args[0].Shape), n.Axis)))
			m.lookups = append(m.lookups, n)
		}
	}
	s.groups = append(groupMatrices(s.matrices), groupComputed(computed)...)
	return s
}

func isMatrix(v *ir.Variable) bool { return v.Role == ir.Parameter && len(v.Shape) > 1 }

// isFilter reports whether the matrix is a convolution's.
func (m *matrix) isFilter() bool { return len(m.Shape) > 2 }

// weightsAt returns how a product's domain indexes its weight, unless that has been reshaped on the way.
func weightsAt(site rounding.Site) (ir.Map, bool) {
	k := 1 - site.Arg
	weights := site.User.Args[k].Through(site.User.Maps[k], site.User.Domain)
	return weights.At, weights.Op == ir.Read
}

// axesOf returns the axis of a product's weight that has its channels, and the longest that is summed.
func axesOf(site rounding.Site) (axis, along int) {
	shape := site.Weight.Shape
	var kept, summed []int
	at, isDirect := weightsAt(site)
	for i := range shape {
		if isDirect && slices.ContainsFunc(site.User.SummedAxes(), at[i:i+1].Uses) {
			summed = append(summed, i)
		} else {
			kept = append(kept, i)
		}
	}
	if kept != nil {
		axis = kept[0]
	}
	summed = slices.DeleteFunc(summed, func(i int) bool { return i == axis })
	if len(summed) == 0 {
		summed = ir.AxesExcept(len(shape), axis)
	}
	return axis, longest(shape, summed)
}

func longest(shape ir.Shape, axes []int) int {
	return slices.MaxFunc(axes, func(a, b int) int { return shape[a].Size - shape[b].Size })
}

// groupMatrices joins the matrices that read one tensor, or parts of one.
func groupMatrices(matrices []*matrix) (groups []*group) {
	var families [][]*matrix
	reads := map[*matrix][]*ir.Node{}
	for _, m := range matrices {
		if m.products == nil {
			groups = append(groups, &group{matrices: []*matrix{m}})
			continue
		}
		reads[m] = tensorsOf(m.products, m.isFilter())
		readsAlike := func(other *matrix) bool {
			return slices.ContainsFunc(reads[other], func(n *ir.Node) bool { return slices.Contains(reads[m], n) })
		}
		var joined []*matrix
		families = slices.DeleteFunc(families, func(family []*matrix) bool {
			isRelated := slices.ContainsFunc(family, readsAlike)
			if isRelated {
				joined = append(joined, family...)
			}
			return isRelated
		})
		families = append(families, append(joined, m))
	}
	for _, family := range families {
		groups = append(groups, &group{inputs: []*input{inputOf(family)}, matrices: family})
	}
	return groups
}

// inputOf shares the rounding between convolutions, whose tensors are too large for the cache as floats.
// A dense layer's input is often a residual stream, in which the errors of rounding would pile up.
func inputOf(family []*matrix) *input {
	in := &input{name: family[0].Name + ":input", isShared: true}
	for _, m := range family {
		in.sites = append(in.sites, m.products...)
		in.isShared = in.isShared && m.isFilter()
	}
	in.isShared = in.isShared && !slices.ContainsFunc(tensorsOf(in.sites, true), func(n *ir.Node) bool { return !n.Shape.HasBatch() })
	return in
}

// tensorsOf returns the nodes that a rounding applies to.
func tensorsOf(sites []rounding.Site, isShared bool) (nodes []*ir.Node) {
	for _, site := range sites {
		rounded := []*ir.Node{site.Source}
		if isShared {
			rounded = site.Producers()
		}
		for _, n := range rounded {
			if !slices.Contains(nodes, n) {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

// groupComputed takes the sites of products without weights, which come in pairs.
// Processors multiply unsigned by signed bytes, and the shares of a softmax need no sign.
func groupComputed(sites []rounding.Site) (groups []*group) {
	byNames := map[[2]string]*group{}
	for pair := range slices.Chunk(sites, 2) {
		names := [2]string{pair[0].Name, pair[1].Name}
		g := byNames[names]
		if g == nil {
			swaps := pair[1].IsShares()
			g = &group{inputs: []*input{{name: names[0], isSigned: swaps && !pair[0].IsShares()}, {name: names[1], isSigned: !swaps}}}
			byNames[names] = g
			groups = append(groups, g)
		}
		for k, site := range pair {
			g.inputs[k].sites = append(g.inputs[k].sites, site)
		}
	}
	return groups
}

func (in *input) isShares() bool { return in.sites[0].IsShares() }
