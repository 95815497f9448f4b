package rounding

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// weight is one that the file holds in few bits.
type weight struct {
	*safetensors.Storage
	coding             safetensors.Coding
	codes, scale, zero *ir.Variable // the last two may be nil
	planes             *ir.Variable // the mask of each code of a byte; nil if a byte has only one
}

func (c *compiler) declareWeight(v *ir.Variable, s *safetensors.Storage) {
	w := &weight{Storage: s, coding: s.Type.Coding()}
	w.codes = &ir.Variable{
		Name: v.Name, Role: v.Role, Like: v,
		Type: ir.TypeStoredAs(string(w.coding.DType)), Shape: ir.Dims(s.CodeShape()...), IsShort: s.IsShort && s.Type.IsByte(),
	}
	if s.Type.IsInteger() {
		w.scale = c.declareBuffer(v.Name+safetensors.ScaleSuffix, s.ScaleShape(), 1)
	}
	if s.Type.IsInteger() && s.HasZeros {
		w.zero = c.declareBuffer(v.Name+safetensors.ZeroSuffix, s.ScaleShape(), 0)
	}
	if count := w.coding.PerByte(); count > 1 {
		w.planes = c.planesOf(w.coding)
	}
	c.weights[v] = w
	c.used.Weights[v.Name] = s
	c.result.Stored.Codes[v] = w.codes
}

// planesOf returns the one table that all weights of a type share.
func (c *compiler) planesOf(coding safetensors.Coding) *ir.Variable {
	for _, other := range c.weights {
		if other.coding == coding {
			return other.planes
		}
	}
	planes := &ir.Variable{Name: planesName(coding.Type), Role: ir.Table, Type: ir.Int, Shape: ir.Dims(coding.PerByte())}
	for plane := range coding.PerByte() {
		planes.Values = append(planes.Values, float64(lowestMask(coding)<<(plane*coding.Bits)))
	}
	return planes
}

func planesName(t safetensors.StoredType) string { return string(t) + " planes" }

func lowestMask(coding safetensors.Coding) int { return 1<<coding.Bits - 1 }

// finer is a weight's shape with the axis Along split into blocks, planes and the bytes of a block.
// At that shape the codes and the scales are each a view. It has no axis for a single block or plane.
type finer struct {
	shape         ir.Shape
	codes, scales ir.Map
	plane         int // the axis
}

func (w *weight) finer(planes int) finer {
	blocks, bytes := w.Shape[w.Along]/w.Run(), w.Run()/planes
	split := append(slices.DeleteFunc([]int{blocks, planes}, func(size int) bool { return size == 1 }), bytes)
	sizes := slices.Replace(slices.Clone(w.Shape), w.Along, w.Along+1, split...)
	last := w.Along + len(split) - 1
	f := finer{shape: ir.Dims(sizes...), plane: last - 1}
	f.codes = ir.Dropping(len(sizes), ir.AllAxes(last)[w.Along:]...)
	f.scales = ir.AtOrigin(len(sizes), len(w.Shape))
	if w.Axis != safetensors.NoAxis {
		f.scales[w.Axis] = f.codes.Clone()[w.Axis]
	}
	switch {
	case blocks > 1:
		f.codes[w.Along].Steps[w.Along] = bytes
		f.scales[w.Along].Steps[w.Along] = 1
	case w.Axis == w.Along && planes > 1:
		f.scales[w.Axis].Steps[f.plane] = bytes
	}
	return f
}

// decode returns the weight, as prediction reads it.
func (w *weight) decode(g *ir.Graph) *ir.Node {
	if !w.Type.IsInteger() {
		return g.Cast(g.Read(w.codes), ir.Float)
	}
	f := w.finer(w.coding.PerByte())
	spread := func(each *ir.Node) *ir.Node { return g.View(each, f.shape, f.scales) }
	stored, scale := g.View(g.Read(w.codes), f.shape, f.codes), g.Read(w.scale)
	x := g.Cast(stored, ir.Float)
	least, stride := 0.0, 1.0 // of the codes for which the stored numbers stand
	if w.planes != nil {
		x = w.unpack(g, stored, f.plane)
		least = float64(w.coding.Least)
		stride = float64(w.coding.Stride)
	}
	switch {
	case w.zero != nil && w.Type.IsByte(): // a product of integers must see that they are bytes
		x = g.Apply(ir.Sub, x, spread(g.Cast(g.Cast(g.Read(w.zero), ir.Int8), ir.Float)))
	case w.zero != nil:
		x = g.Apply(ir.Add, x, spread(times(g, plus(g, g.Read(w.zero), -least), -1/stride)))
	default:
		x = plus(g, x, least/stride)
	}
	return g.Reshape(g.Apply(ir.Mul, x, spread(times(g, scale, stride))), ir.Dims(w.Shape...))
}

// unpack returns as a float the bits of each byte that belong to the plane along an axis.
// It shifts them by multiplying, which costs nothing beside the addition that follows.
func (w *weight) unpack(g *ir.Graph, bytes *ir.Node, axis int) *ir.Node {
	spread := func(each *ir.Node) *ir.Node { return g.View(each, bytes.Shape, ir.Select(len(bytes.Shape), axis)) }
	masks := g.Read(w.planes)
	lowest := g.Const(ir.Float, masks.Shape, float64(lowestMask(w.coding)))
	shifts := g.Apply(ir.Div, lowest, g.Cast(masks, ir.Float))
	bits := g.Apply(ir.And, g.Cast(bytes, ir.Int), spread(masks))
	return g.Apply(ir.Mul, g.Cast(bits, ir.Float), spread(shifts))
}

// Nibbles is codes of four bits as a domain sees them.
type Nibbles struct {
	Bytes ir.Operand
	Plane int     // the axis of the domain that chooses a half of each byte
	Zero  float64 // the half that stands for the code 0
}

// FindNibbles recognises what decode makes of such codes, before their scale.
func FindNibbles(codes ir.Operand, domain ir.Shape) (found Nibbles, ok bool) {
	arg := func(x ir.Operand, k int) ir.Operand { return x.Args[k].Through(x.At, domain) }
	x := codes.Through(codes.At, domain)
	if x.Op != ir.Add || arg(x, 1).Op != ir.Const {
		return found, false
	}
	found.Zero = -arg(x, 1).Value
	for _, op := range []ir.Op{ir.Add, ir.Mul, ir.Cast} {
		if x.Op != op {
			return found, false
		}
		x = arg(x, 0)
	}
	if x.Op != ir.And {
		return found, false
	}
	widened, masks := arg(x, 0), arg(x, 1)
	if widened.Op != ir.Cast || masks.Op != ir.Read || masks.Var.Name != planesName(safetensors.AsInt4) {
		return found, false
	}
	found.Bytes = arg(widened, 0)
	found.Plane, ok = masks.At[0].Plain()
	return found, ok
}

// grid returns the scale and the zero point of each element.
func (w *weight) grid(g *ir.Graph, pick func(whole *ir.Node) *ir.Node) (scale, zero *ir.Node) {
	f := w.finer(1)
	spread := func(v *ir.Variable) *ir.Node {
		return pick(g.Reshape(g.View(g.Read(v), f.shape, f.scales), ir.Dims(w.Shape...)))
	}
	scale = spread(w.scale)
	if w.zero == nil {
		return scale, g.Splat(scale, 0)
	}
	return scale, spread(w.zero)
}

// round returns the elements x, which pick takes from the float weight, as they would be decoded from its codes.
// It is safetensors.Levels.Nearest in the IR, to the bit. Floats of 16 bits are so fine that training ignores them.
func (w *weight) round(g *ir.Graph, x *ir.Node, pick func(whole *ir.Node) *ir.Node) *ir.Node {
	if !w.Type.IsInteger() {
		return x
	}
	scale, zero := w.grid(g, pick)
	levels, none := safetensors.LevelsOf[float64](w.Storage), g.Splat(x, 0)
	steps := g.Apply(ir.Where, g.Apply(ir.Equal, scale, none), none, g.Apply(ir.Div, x, scale))
	position := times(g, g.Apply(ir.Add, steps, plus(g, zero, levels.Offset)), levels.PerStride)
	position = g.Apply(ir.Floor, clamp(g, position, none, g.Splat(x, levels.Last)))
	code := plus(g, times(g, position, levels.Stride), levels.Least)
	return straightThrough(g, g.Apply(ir.Mul, g.Apply(ir.Sub, code, zero), scale), x, nil)
}

// confine keeps the next value of a float weight within half a step of its codes. Beyond them it would change nothing,
// and take long to come back. A table of embeddings is left free, since the trainer moves its rows away from their scales.
func (w *weight) confine(g *ir.Graph, next *ir.Node) *ir.Node {
	if !w.Type.IsInteger() || w.codes.Like.Sparse {
		return next
	}
	scale, zero := w.grid(g, func(whole *ir.Node) *ir.Node { return whole })
	least, greatest := w.Range()
	end := func(code float64) *ir.Node {
		return g.Apply(ir.Mul, g.Apply(ir.Sub, g.Splat(zero, code), zero), scale)
	}
	first, last := end(float64(least)-0.5), end(float64(greatest)+0.5) // a scale may be negative
	return clamp(g, next, g.Apply(ir.Min, first, last), g.Apply(ir.Max, first, last))
}

func plus(g *ir.Graph, x *ir.Node, term float64) *ir.Node {
	if term == 0 {
		return x
	}
	return g.Apply(ir.Add, x, g.Splat(x, term))
}

func times(g *ir.Graph, x *ir.Node, factor float64) *ir.Node {
	if factor == 1 {
		return x
	}
	return g.Apply(ir.Mul, x, g.Splat(x, factor))
}
