package fuse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// Group is what one kernel computes: some reductions over one domain, and elementwise work on their results.
type Group struct {
	Stage       int
	Reductions  []*ir.Node
	Results     []Result
	Reads       []Read
	Accumulates bool     // it adds to what is in memory
	Loop        *ir.Loop // the recurrence that it is a step of
	Body        []*Group // of a group that stands for a whole recurrence
	After       []*Group // what it needs, and the readers of what it overwrites
	Behind      Behind   // of a group that fills a far margin

	needs    []*Group
	born     int  // the order of creation
	position int  // a topological order, in which a group that nobody reads yet can move to the end
	closed   bool // another group needs it
}

// Behind is the length that a margin follows along an axis. If that varies, the margin's Part is where it lies at the bound.
type Behind struct {
	Axis   int
	Length ir.Dim
}

// Result is a value and, if it is a part of a Place, where it goes.
type Result struct {
	Value *ir.Node
	Part
}

// Part is a region of a Place.
type Part struct {
	Of *ir.Node
	At ir.Map
}

// Computes reports whether n is one of the group's own roots.
func (g *Group) Computes(n *ir.Node) bool {
	return slices.ContainsFunc(g.Results, func(r Result) bool { return r.Value == n && r.Of == nil })
}

// IsRoutine reports whether the runtime computes the group, and no kernel.
func (g *Group) IsRoutine() bool {
	return len(g.Results) > 0 && g.Results[0].Of == nil && g.Results[0].Value.Op.IsRoutine()
}

// hasRoom reports whether a group can take one more result, with its reads.
func (f *fuser) hasRoom(g *Group, reads []Read) bool {
	if len(g.Reads)+len(g.Results)+len(reads) < maxOperands {
		return true
	}
	// The elements of a tile are many, but walk few tensors.
	var walked []Read
	for _, rd := range slices.Concat(g.Reads, reads) {
		if !slices.ContainsFunc(walked, rd.walksLike) {
			walked = append(walked, rd)
		}
	}
	apart := slices.DeleteFunc(slices.Clone(g.Results), func(r Result) bool { return f.Home[r.Value].Of != nil })
	return len(g.Reductions) == 0 && len(walked) <= maxInlinedReads && len(walked)+len(apart) < maxAccesses
}

func (g *Group) need(other *Group) {
	other.closed = true
	g.needs = append(g.needs, other)
}

// Label names the statements that a group computes.
func (g *Group) Label() string {
	const most, longest = 3, 120
	var texts []string
	for _, r := range g.Results {
		text := r.Value.Origin.Label()
		if len(text) > longest {
			text = strings.ToValidUTF8(text[:longest], "") + "…"
		}
		if r.Value.Origin.Derived {
			text = "gradient of " + text
		}
		if text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) > most {
		texts = append(texts[:most-1], "…", texts[len(texts)-1])
	}
	label := strings.Join(texts, "; ")
	switch first := g.Results[0]; {
	case first.Value.Op == ir.Const && first.Of != nil && first.Of.Op.IsReduction():
		return "clear for " + label
	case first.Value.Op == ir.Const && first.Of != nil:
		return "pad for " + label
	case first.Value.Op == ir.Copy:
		return "pack for " + label
	}
	return label
}

// Clears returns the groups that set to zero what g accumulates.
func (g *Group) Clears() (clears []*Group) {
	if !g.Accumulates {
		return nil
	}
	for _, r := range g.Results {
		sum := r.Value
		zero := &ir.Node{Op: ir.Const, Type: sum.Type, Shape: sum.Shape, Origin: sum.Origin}
		whole := Part{sum, ir.Identity(len(sum.Shape))}
		clears = append(clears, &Group{Stage: g.Stage, Results: []Result{{zero, whole}}})
	}
	return clears
}

// Groups returns the groups that become kernels, in order.
func (f *Fusion) Groups() (kernels []*Group) {
	for _, stage := range f.Stages {
		for _, g := range stage.Groups {
			kernels = append(append(kernels, g), g.Body...)
		}
	}
	return slices.DeleteFunc(kernels, func(g *Group) bool { return len(g.Results) == 0 })
}

// String lists the groups with their results.
func (f *Fusion) String() string {
	var b strings.Builder
	for _, g := range f.Groups() {
		fmt.Fprintf(&b, "%s: %s\n", f.Stages[g.Stage].Name, g.Label())
		for _, r := range g.Results {
			fmt.Fprintf(&b, "\t%s\n", r.Value)
		}
	}
	return b.String()
}

// Domain returns the points of the group's loops.
func (g *Group) Domain() ir.Shape {
	if len(g.Reductions) > 0 {
		return g.Reductions[0].Points(0)
	}
	return g.Results[0].Value.Shape
}

// ResultMap returns the map from the group's domain to its results.
func (g *Group) ResultMap() ir.Map {
	if len(g.Reductions) > 0 {
		return g.Reductions[0].ResultMap()
	}
	return ir.Identity(len(g.Domain()))
}
