package ir

import (
	"fmt"
	"slices"
)

// Symbol is a size that is known only at run time: Scale·⌊(Base + Add) / Div⌋ + Plus, with 0 ≤ Add < Div.
// That form is closed under padding and sliding windows, so equal sizes have equal symbols.
type Symbol struct {
	Base                  Base
	Add, Div, Scale, Plus int
}

// Base is a size that the runtime supplies.
type Base uint8

// The bases.
const (
	BatchBase   Base = iota + 1
	NonzeroBase      // how many of a layer's inputs are not zero
	FirstLength      // Model.Lengths[i] is FirstLength + i

	// FirstRows and those after it are how many rows of each table of embeddings a batch uses.
	FirstRows = FirstLength + MaxLengths
)

// MaxLengths is how many run-time lengths a net may have.
const MaxLengths = 4

// Static is the absence of a symbol. The others are their bases as they are.
var (
	Static       Symbol
	BatchSize    = BatchBase.Symbol()
	NonzeroCount = NonzeroBase.Symbol()
)

// Symbol returns the base itself as a symbol.
func (b Base) Symbol() Symbol { return Symbol{Base: b, Div: 1, Scale: 1} }

// At returns the symbol's value for a value of its base.
func (s Symbol) At(base int) int { return s.Scale*((base+s.Add)/s.Div) + s.Plus }

// Dim is the length of one axis. With a Symbol, Size is its bound or, for the batch, the length to plan for.
type Dim struct {
	Size   int
	Symbol Symbol
}

// Batch is the leading axis of every value that differs between examples.
var Batch = Dim{Size: 1, Symbol: BatchSize}

// Length is a size that each example chooses for itself, up to a bound.
type Length struct {
	Name  string
	Bound int
}

// LengthDim returns the axis whose length is Model.Lengths[i].
func LengthDim(i, bound int) Dim { return Dim{bound, (FirstLength + Base(i)).Symbol()} }

// IsUnit reports whether the axis always has length one.
func (d Dim) IsUnit() bool { return d.Size == 1 && d.Symbol.Base == 0 }

// Varies reports whether the axis has a run-time length other than the batch's.
func (d Dim) Varies() bool { return d.Symbol.Base > BatchBase }

// Plus returns the length d + n.
func (d Dim) Plus(n int) Dim {
	if d.Size += n; d.Varies() {
		d.Symbol.Plus += n
	}
	return d
}

// Times returns the length d·n, for a positive n.
func (d Dim) Times(n int) Dim {
	d.Size, d.Symbol.Scale, d.Symbol.Plus = d.Size*n, d.Symbol.Scale*n, d.Symbol.Plus*n
	return d
}

// Over returns the length ⌊d / n⌋ for a positive n, if a Symbol can express it.
func (d Dim) Over(n int) (Dim, bool) {
	s := &d.Symbol
	switch d.Size = floorDiv(d.Size, n); {
	case !d.Varies():
	case s.Scale%n == 0:
		s.Scale, s.Plus = s.Scale/n, floorDiv(s.Plus, n)
	case n%s.Scale == 0:
		add, div := s.Add+floorDiv(s.Plus, s.Scale)*s.Div, s.Div*(n/s.Scale)
		s.Plus = floorDiv(add, div)
		s.Add, s.Div, s.Scale = add-s.Plus*div, div, 1
	default:
		return d, false
	}
	return d, true
}

func floorDiv(a, b int) int { return (a - (a%b+b)%b) / b }

func (d Dim) String() string {
	s := d.Symbol
	if s == Static {
		return fmt.Sprint(d.Size)
	}
	text := fmt.Sprint("length", s.Base-FirstLength)
	if s.Base < FirstLength {
		text = [...]string{BatchBase: "batch", NonzeroBase: "nonzero"}[s.Base]
	} else if s.Base >= FirstRows {
		text = fmt.Sprint("rows", s.Base-FirstRows)
	}
	return s.Format(text)
}

// Format spells the symbol, given the name of its base.
func (s Symbol) Format(base string) string {
	if s.Add > 0 {
		base = fmt.Sprintf("(%s+%d)", base, s.Add)
	}
	if s.Div > 1 {
		base = fmt.Sprintf("%s/%d", base, s.Div)
	}
	if s.Scale > 1 {
		base = fmt.Sprintf("%s*%d", base, s.Scale)
	}
	if s.Plus != 0 {
		base = fmt.Sprintf("%s%+d", base, s.Plus)
	}
	return base
}

// Varies reports whether any axis has a run-time length other than the batch's.
func (s Shape) Varies() bool { return slices.ContainsFunc(s, Dim.Varies) }

// At returns the shape with each axis that depends on a base settled, for one value of the base.
func (s Shape) At(base Base, value int) Shape {
	s = slices.Clone(s)
	for axis, dim := range s {
		if dim.Symbol.Base == base {
			s[axis] = Dim{Size: dim.Symbol.At(value)}
		}
	}
	return s
}

// LengthSettings hold the values of Model.Lengths.
var LengthSettings = [MaxLengths]*Variable{
	{Name: "length0", Role: Setting}, {Name: "length1", Role: Setting},
	{Name: "length2", Role: Setting}, {Name: "length3", Role: Setting},
}

// Length returns the length of an axis other than the batch, as a float scalar.
func (g *Graph) Length(d Dim) *Node {
	if !d.Varies() {
		return g.Const(Float, nil, float64(d.Size))
	}
	s, value := d.Symbol, g.Read(LengthSettings[d.Symbol.Base-FirstLength])
	with := func(op Op, x *Node, n int) *Node { return g.Apply(op, x, g.Splat(x, float64(n))) }
	if s.Div > 1 {
		value = g.Apply(Floor, with(Div, with(Add, value, s.Add), s.Div))
	}
	return with(Add, with(Mul, value, s.Scale), s.Plus)
}

// Take returns count elements along an axis, step apart, from a start that is known only at run time:
// the length of the axis plus offset. So Take(x, axis, -1, one, 1) is the last element,
// and Take(x, axis, -1, x.Shape[axis], -1) is x reversed.
func (g *Graph) Take(x *Node, axis, offset int, count Dim, step int) *Node {
	shape, from := slices.Clone(x.Shape), AxesExcept(len(x.Shape))
	shape[axis], from[axis] = count, -1
	if !x.Shape[axis].Varies() {
		m := Identity(len(shape))
		m[axis].Offset, m[axis].Steps[axis] = x.Shape[axis].Size+offset, step
		return g.View(x, shape, m)
	}
	taken := *g.Gather(x, g.positions(shape, axis, x.Shape[axis].Plus(offset), step), axis, Select(len(shape), from...))
	if !count.Varies() {
		taken.Value = float64(-offset - min(step*(count.Size-1), 0))
	}
	return g.Add(taken)
}

// positions returns start + step·i[axis] as integers.
func (g *Graph) positions(shape Shape, axis int, start Dim, step int) *Node {
	line := shape[axis : axis+1]
	first := g.Broadcast(g.Cast(g.Length(start), Int), line)
	return g.View(g.Apply(Add, g.Index(line, Affine{Steps: []int{step}}), first), shape, Select(len(shape), axis))
}

// Shortest returns the least value of a base from which on every node is well formed, or bound+1 if there is none.
func Shortest(nodes []*Node, base Base, bound int) int {
	least := 1
	for _, n := range nodes {
		for least <= bound && !n.holdsAt(base, least) {
			least++
		}
	}
	return least
}

func (n *Node) holdsAt(base Base, value int) bool {
	isEmpty := func(dim Dim) bool { return dim.Symbol.Base == base && dim.Symbol.At(value) < 1 }
	if slices.ContainsFunc(n.Shape, isEmpty) || slices.ContainsFunc(n.Domain, isEmpty) {
		return false
	}
	if n.Op == Gather && float64(n.Args[0].Shape.At(base, value)[n.Axis].Size) < n.Value {
		return false
	}
	for k, m := range n.Maps {
		for axis, dim := range n.Target(k) {
			if dim.Symbol.Base != base {
				continue
			}
			if low, high := m[axis].Range(n.Points(k).At(base, value)); low < 0 || high >= dim.Symbol.At(value) {
				return false
			}
		}
	}
	return true
}
