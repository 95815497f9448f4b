package rounding

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Site is an argument that a file may have rounded.
type Site struct {
	User   *ir.Node
	Arg    int
	Source *ir.Node // what is rounded, and so what to calibrate: the argument, beneath its views and padding

	Weight *ir.Variable // the other operand, whose Input names the rounding
	Name   string       // of the rounding, if there is no Weight
}

// Sites returns those of some values, in the order of their users. A weight may have several.
// A product without weights has two in a row.
func Sites(roots []*ir.Node) (sites []Site) {
	fixed, isGradient := ir.Fixed{}, map[*ir.Node]bool{}
	lineages := map[*ir.Node]lineage{}
	for _, n := range ir.Reachable(roots...) {
		isGradient[n] = n.Op == ir.Placeholder ||
			n.Op != ir.WithGradient && slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return isGradient[arg] })
		l := deepest(lineages, n.Args)
		lineages[n] = l
		if n.Op == ir.WithGradient {
			lineages[n] = lineages[n.Args[0]]
		}
		if n.Op != ir.Contract || isGradient[n] || fixed.Has(n) {
			continue
		}
		l.depth++
		l.since++
		for k, arg := range n.Args {
			if w := weightOf(n.Args[1-k]); w != nil && !fixed.Has(arg) {
				sites = append(sites, Site{User: n, Arg: k, Source: SourceOf(arg), Weight: w})
				l = lineage{weight: w.Name, depth: l.depth}
			}
		}
		if n.Args[0].BeneathViews().Shape.HasBatch() && n.Args[1].BeneathViews().Shape.HasBatch() {
			sites = append(sites, computedSites(n, l)...)
		}
		lineages[n] = l
	}
	return sites
}

// weightOf returns the weight whose elements an operand only moves, or nil.
func weightOf(operand *ir.Node) *ir.Variable {
	for onlyMoves(operand) {
		operand = operand.Args[0]
	}
	if operand.Op == ir.Read && (operand.Var.Role == ir.Parameter || operand.Var.Role == ir.Buffer) {
		return operand.Var
	}
	return nil
}

// SourceOf returns the tensor beneath an operand's views and padding. It stops at a slice, whose range is its own.
func SourceOf(operand *ir.Node) *ir.Node {
	for onlyMoves(operand) && operand.Shape.Len() >= operand.Args[0].Shape.Len() {
		operand = operand.Args[0]
	}
	return operand
}

// onlyMoves reports whether each element of n is one of its argument's, or a zero, which every rounding keeps.
// A cache counts, so that each step is rounded once, on its way in.
func onlyMoves(n *ir.Node) bool {
	return n.Op == ir.View || n.Op == ir.Append || n.Op == ir.Place && len(n.Args) == 1 && n.Value == 0
}

// Producers returns the tensors that the argument's elements come from, through slices and concatenations too.
// A shared rounding applies to those, so that all that lies between them and the product moves bytes.
func (s Site) Producers() []*ir.Node { return producersOf(s.Source) }

func producersOf(n *ir.Node) (producers []*ir.Node) {
	if !onlyMoves(n) && !n.IsCovered() {
		return []*ir.Node{n}
	}
	for _, part := range n.Args {
		producers = append(producers, producersOf(part)...)
	}
	return producers
}

// moves returns the nodes from the argument down to the source, without that.
func (s Site) moves() (moves []*ir.Node) {
	for n := s.User.Args[s.Arg]; n != s.Source; n = n.Args[0] {
		moves = append(moves, n)
	}
	return moves
}

// SummedAxes returns the axes of the source along which one element of a product takes several.
// A dynamic scale must be the same along those. A user that is no product counts as summing the last.
func (s Site) SummedAxes() []int {
	if s.User.Op != ir.Contract {
		return []int{len(s.Source.Shape) - 1}
	}
	domain, result := s.User.Domain, s.User.ResultMap()
	axes := slices.DeleteFunc(domain.NonUnitAxes(), func(axis int) bool {
		i := result.IndexedBy(axis)
		return i >= 0 && !result[i:i+1].Overlaps(domain)
	})
	axes = movedBy(s.User.Maps[s.Arg], axes)
	for _, move := range s.moves() {
		switch move.Op {
		case ir.View:
			axes = movedBy(move.Maps[0], axes)
		case ir.Place:
			var reached ir.Map
			for _, axis := range axes {
				reached = append(reached, move.Maps[0][axis])
			}
			axes = reached.Used(len(move.Args[0].Shape))
		}
	}
	return axes
}

// movedBy returns the axes of a tensor whose index depends on some axes of the domain.
func movedBy(m ir.Map, domainAxes []int) []int {
	return slices.DeleteFunc(ir.AllAxes(len(m)), func(i int) bool {
		return !slices.ContainsFunc(domainAxes, m[i:i+1].Uses)
	})
}
