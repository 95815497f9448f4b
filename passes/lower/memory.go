package lower

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

// buffer is a run of memory that is in use from one step to another.
type buffer struct {
	region      plan.Region
	element     ir.Type
	size, start int // in bytes
	stride      int // between examples
	first, last int
	external    bool // the runtime reads or writes it
	local       bool // only the steps of one sweep use it
}

// location is where a tensor lies.
type location struct {
	*buffer
	offset  int // in elements, like the rest
	perStep int
	plan.Layout
}

// memory hands out the buffers of one program.
type memory struct {
	*fuse.Fusion
	Use
	prepared  map[*ir.Node]bool // the values of the first stage that outlive it
	buffers   []*buffer
	nodes     map[*ir.Node]location
	variables map[*ir.Variable]location
	declared  []*ir.Variable // the keys of variables, in order
}

// newMemory gives the variables that several programs share the same places in each.
func newMemory(f *fuse.Fusion, use Use) *memory {
	m := &memory{Fusion: f, Use: use, prepared: map[*ir.Node]bool{}, nodes: map[*ir.Node]location{}, variables: map[*ir.Variable]location{}}
	for _, g := range f.Groups() {
		for _, rd := range g.Reads {
			for n := rd.Node; n != nil && g.Stage != fuse.PrepareStage; n = f.Home[n].Of {
				m.prepared[n] = true
			}
		}
	}
	for _, v := range use.External {
		m.variable(v)
	}
	return m
}

func (m *memory) newBuffer(region plan.Region, t ir.Type, bytes int) *buffer {
	const inFlight = 8 // about how many buffers a kernel walks side by side
	b := &buffer{region: region, element: t, stride: bytes / t.Size(), first: math.MaxInt, last: -1}
	b.size = m.Machine.Stagger(ints.RoundUp(bytes, m.Machine.CacheLine), inFlight)
	m.buffers = append(m.buffers, b)
	return b
}

func (m *memory) variable(v *ir.Variable) location {
	if known, ok := m.variables[v]; ok {
		return known
	}
	if v.Role == ir.Setting {
		return location{buffer: &buffer{region: plan.Settings, element: v.Type, size: v.Type.Size(), start: v.Type.Size() * slices.Index(plan.AllSettings, v)}}
	}
	shape, region := v.Shape, plan.Weights
	if shape.HasBatch() {
		shape = append(ir.Shape{m.Batch}, shape.Example()...)
	}
	switch v.Role {
	case ir.Table:
		region = plan.Tables
	case ir.Input, ir.Target, ir.Output:
		region = scratchRegion(shape)
	}
	var l location
	if to, ok := m.Delivered[v]; ok {
		l = m.locate(to.Of).through(to.At, len(to.At[0].Steps))
		l.Strides = append(l.Strides[:1:1], make([]int, len(shape)-1)...)
	} else {
		layout, size := m.OfVariable(v, shape).Layout(m.Machine, v.Type, shape, !m.Training || region != plan.Weights)
		l = location{buffer: m.newBuffer(region, v.Type, size), Layout: layout}
	}
	if l.first, l.external = 0, true; v.Role == ir.Output {
		l.first, l.last = math.MaxInt, math.MaxInt
	}
	m.variables[v], m.declared = l, append(m.declared, v)
	return l
}

func scratchRegion(shape ir.Shape) plan.Region {
	if shape.HasBatch() {
		return plan.PerExample
	}
	return plan.Scratch
}

func (m *memory) locate(n *ir.Node) location {
	if n.Op == ir.Read || n.IsAssignment() {
		return m.variable(n.Var)
	}
	if known, ok := m.nodes[n]; ok {
		return known
	}
	if home, ok := m.Home[n]; ok {
		m.nodes[n] = m.locate(home.Of).through(home.At, len(n.Shape))
		return m.nodes[n]
	}
	shape, region := n.Shape, scratchRegion(n.Shape)
	switch {
	case m.IsFleeting(n):
		shape = shape.With(m.Loops[n].Time[n], 1)
	case m.Blocks[n] != nil:
		shape, region = m.Blocks[n], plan.Banded
	case m.Stage[n] == fuse.PrepareStage && m.prepared[n]:
		region = plan.Prepared
	}
	layout, size := m.ArrangementOf(n).Covering(shape).Layout(m.Machine, n.Type, shape, false)
	m.nodes[n] = location{buffer: m.newBuffer(region, n.Type, size), Layout: layout}
	return m.nodes[n]
}

// through returns the location as a domain of the given rank sees it.
func (l location) through(at ir.Map, rank int) location {
	offset := ir.Affine{Offset: l.offset, Steps: l.Strides}.After(at, rank)
	seen := location{buffer: l.buffer, offset: offset.Offset, Layout: plan.Layout{Strides: offset.Steps, Panel: l.Panel}}
	if l.Panel.Width > 0 {
		var plain bool
		if seen.Panel.Axis, plain = at[l.Panel.Axis].Plain(); !plain {
			panic("passes: a panel is not walked by a plain axis")
		}
	}
	return seen
}

func (l location) address() plan.Address {
	if l.buffer == nil {
		return plan.Address{Region: plan.Settings}
	}
	return plan.Address{Region: l.region, Start: l.start, Offset: l.offset * l.element.Size(), Size: l.size, PerStep: l.perStep * l.element.Size()}
}

// operand returns the way in which a kernel walks the location. One without a buffer only counts.
func (l location) operand() plan.Operand {
	if l.buffer == nil {
		return plan.Operand{Layout: l.Layout, Type: ir.Int}
	}
	return plan.Operand{Layout: l.Layout, Type: l.element}
}
