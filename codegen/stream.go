package codegen

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// carries returns where a stream's state comes in and goes out.
func (g *generator) carries(p program, places map[*ir.Variable]plan.Variable) (carries []jen.Code) {
	if !p.role.carriesState() {
		return nil
	}
	for i, v := range g.model.Stream.State {
		carries = append(carries, jen.Values(
			field("In", g.address(places[v].Address)),
			field("Out", g.address(places[g.model.Stream.Next[i].To].Address)),
			scalar("Size", v.Type.Size()*v.Shape.Len()),
		))
	}
	return carries
}

// keepsHistory reports whether a program is that of a stream whose state grows.
func (g *generator) keepsHistory(p program) bool {
	return p.role == streamRole && g.model.Lengths.Context() >= 0
}

// history returns the rt.History of a program, or nil if it keeps none.
func (g *generator) history(p program, places map[*ir.Variable]plan.Variable) *jen.Statement {
	if !g.keepsHistory(p) || p.form > 0 {
		return nil
	}
	caches := each(g.model.Stream.Appends(), func(n *ir.Node) jen.Code { return g.cache(places[n.Var], n.Axis) })
	return jen.Op("&").Add(g.rt("History"), rows(
		scalar("Context", g.model.Lengths.Context()),
		scalar("Size", p.Sizes[plan.Caches]),
		table("Caches", g.rt("Cache"), caches),
		field("Single", g.programPointer(p.sibling(singleRole))),
	))
}

// cache returns the rt.Cache of a variable that grows along an axis.
func (g *generator) cache(place plan.Variable, time int) jen.Code {
	bytes := func(axis int) int { return place.Strides[axis] * place.Type.Size() }
	outer := slices.DeleteFunc(ir.AllAxes(len(place.Shape)), func(axis int) bool { return bytes(axis) <= bytes(time) })
	slices.SortFunc(outer, func(i, j int) int { return cmp.Compare(bytes(j), bytes(i)) })
	axes := each(outer, func(axis int) jen.Code {
		return jen.Values(scalar("Length", place.Shape[axis].Size), scalar("Stride", bytes(axis)))
	})
	return jen.Values(scalar("Start", place.Start), scalar("Step", bytes(time)), slice("Outer", g.rt("Axis"), axes))
}
