package lower

import (
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

// buffer holds one tensor, and those that are parts of it.
type buffer struct {
	plan.Buffer
	owner *plan.Loop // the loop that it is private to, or nil
}

// location is where a tensor lies. One that only counts has no buffer.
type location struct {
	*buffer
	element ir.Type
	offset  int // in elements
	perPast int // more elements for each step that a stream has had
	plan.Layout
}

// memory holds the buffers of one program.
type memory struct {
	prepared  map[*ir.Node]bool // the values of the first stage that outlive it
	buffers   []*buffer
	nodes     map[*ir.Node]location
	variables map[*ir.Variable]location
	declared  []*ir.Variable // the keys of variables, in order, but for the settings
}

func newMemory(f *fuse.Fusion) memory {
	m := memory{prepared: map[*ir.Node]bool{}, nodes: map[*ir.Node]location{}, variables: map[*ir.Variable]location{}}
	for _, g := range f.Groups() {
		for _, rd := range g.Reads {
			for n := rd.Node; n != nil && g.Stage != fuse.PrepareStage; n = f.Home[n].Of {
				m.prepared[n] = true
			}
		}
	}
	offset := 0
	for _, v := range plan.AllSettings {
		setting := plan.Buffer{Region: plan.Settings, Start: offset, Size: v.Type.Size()}
		m.variables[v] = location{buffer: &buffer{Buffer: setting}, element: v.Type}
		offset += v.Type.Size()
	}
	return m
}

func (l *lowerer) newBuffer(region plan.Region, t ir.Type, layout plan.Layout, bytes int) location {
	const inFlight = 8 // about how many buffers a kernel walks side by side
	size := l.machine.Stagger(ints.RoundUp(bytes, l.machine.CacheLine), inFlight)
	b := &buffer{Buffer: plan.Buffer{Region: region, Size: size}}
	l.buffers = append(l.buffers, b)
	return location{buffer: b, element: t, Layout: layout}
}

func (l *lowerer) variable(v *ir.Variable) location {
	if known, ok := l.variables[v]; ok {
		return known
	}
	shape, region := plan.Limit(v.Shape, l.Longest), plan.Weights
	if shape.HasBatch() {
		shape = append(ir.Shape{l.Batch}, shape.Example()...)
	}
	switch v.Role {
	case ir.Table:
		region = plan.Tables
	case ir.Cache: // which outlasts the lengths of any one call
		region = plan.Caches
		shape = append(ir.Shape{l.Batch}, v.Shape.Example()...)
	case ir.Input, ir.Target, ir.Output:
		region = scratchRegion(shape)
	}
	var at location
	if to, ok := l.Delivered[v]; ok {
		at = l.locate(to.Of).through(to.At, len(to.At[0].Steps))
		at.Strides = append(at.Strides[:1:1], make([]int, len(shape)-1)...)
	} else {
		// The runtime reads tables of embeddings where the trainer has them, and they gain nothing from padding.
		isPlain := region != plan.Caches && (!l.Training || region != plan.Weights || v.Owner().Sparse)
		layout, bytes := l.OfVariable(v, shape).Layout(l.machine, v.Type, shape, isPlain)
		at = l.newBuffer(region, v.Type, layout, bytes)
	}
	l.variables[v] = at
	l.declared = append(l.declared, v)
	return at
}

func scratchRegion(shape ir.Shape) plan.Region {
	if shape.HasBatch() {
		return plan.PerExample
	}
	return plan.Scratch
}

func (l *lowerer) locate(n *ir.Node) location {
	if n.Op == ir.Read || n.Op == ir.Append || n.IsAssignment() {
		return l.variable(n.Var)
	}
	if known, ok := l.nodes[n]; ok {
		return known
	}
	if home, ok := l.Home[n]; ok {
		l.nodes[n] = l.locate(home.Of).through(home.At, len(n.Shape))
	} else {
		l.nodes[n] = l.newTensor(n)
	}
	return l.nodes[n]
}

// locatePart returns where a part of the given rank goes. That of an Append follows the stream's past.
func (l *lowerer) locatePart(part fuse.Part, rank int) location {
	whole := l.locate(part.Of)
	if part.Of.Op == ir.Append {
		whole.perPast = whole.Strides[part.Of.Axis]
	}
	return whole.through(part.At, rank)
}

func (l *lowerer) newTensor(n *ir.Node) location {
	shape, owner := n.Shape, l.loops[l.Private[n].Loop]
	if owner != nil {
		shape = l.Private[n].Shape
	}
	shape = plan.Limit(shape, l.Longest)
	region := l.regionOf(n, owner)
	layout, bytes := l.ArrangementOf(n).Covering(shape).Layout(l.machine, n.Type, shape, false)
	if shape.HasBatch() && region != plan.PerExample {
		bytes *= shape[0].Size
	}
	at := l.newBuffer(region, n.Type, layout, bytes)
	if owner != nil {
		at.owner = owner
		owner.Private = append(owner.Private, &at.Buffer)
	}
	return at
}

func (l *lowerer) regionOf(n *ir.Node, owner *plan.Loop) plan.Region {
	switch {
	case l.Stage[n] == fuse.PrepareStage && l.prepared[n]:
		return plan.Prepared
	case l.Stage[n] == fuse.PrepareStage:
		return plan.Temporary
	case owner == nil, owner.IsRecurrence(): // whose turns are all on one thread
		return scratchRegion(n.Shape)
	case owner.In == nil:
		return plan.Private
	}
	return plan.InnerPrivate
}

// through returns the location as a domain of the given rank sees it.
func (l location) through(at ir.Map, rank int) location {
	offset := ir.Affine{Offset: l.offset, Steps: l.Strides}.After(at, rank)
	seen := l
	seen.offset, seen.Strides = offset.Offset, offset.Steps
	if l.Panel.Width > 0 {
		var plain bool
		seen.Panel.Axis, plain = at[l.Panel.Axis].Plain()
		if !plain {
			panic("passes: a panel is not walked by a plain axis")
		}
	}
	return seen
}

// asWords returns the location of some bytes as that of a Pack of them.
func (l location) asWords(pack *ir.Node) location {
	words := location{buffer: l.buffer, element: pack.Type, offset: l.offset / ir.WordBytes}
	for _, stride := range l.Strides {
		words.Strides = append(words.Strides, stride/ir.WordBytes)
	}
	words.Strides[pack.Axis] = 1
	return words
}

// address returns the location's first element. Given the axis that each of the enclosing loops' is, or -1, that follows the loops.
func (l location) address(along ...int) plan.Address {
	if l.buffer == nil {
		return plan.Address{Buffer: &plan.Buffer{Region: plan.Settings}}
	}
	address := plan.Address{Buffer: &l.Buffer, Offset: l.offset * l.element.Size(), PerPast: l.perPast * l.element.Size()}
	for i := len(l.owner.AllAxes()); i < len(along); i++ {
		if along[i] >= 0 {
			address.Steps[i] = l.Step(along[i]) * l.element.Size()
		}
	}
	return address
}

// operand returns the way in which a kernel walks the location.
func (l location) operand() plan.Operand {
	if l.buffer == nil {
		return plan.Operand{Layout: l.Layout, Type: ir.Int}
	}
	return plan.Operand{Layout: l.Layout, Type: l.element, InCache: l.Region >= plan.Private}
}
