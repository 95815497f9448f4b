package ir

import "slices"

// This file spells familiar tensor operations in the primitives.

// Broadcast repeats x to fill shape, matching trailing axes as NumPy does.
func (g *Graph) Broadcast(x *Node, shape Shape) *Node {
	return g.View(x, shape, Select(len(shape), trailingAxes(x.Shape, len(shape))...))
}

func trailingAxes(shape Shape, rank int) []int {
	axes := make([]int, len(shape))
	for i, dim := range shape {
		axes[i] = rank - len(shape) + i
		if dim.IsUnit() {
			axes[i] = -1
		}
	}
	return axes
}

// Transpose returns x with the axis order[k] in position k.
func (g *Graph) Transpose(x *Node, order ...int) *Node {
	back := make([]int, len(order))
	for k, axis := range order {
		back[axis] = k
	}
	return g.View(x, x.Shape.Pick(order), Select(len(order), back...))
}

// Slice returns count elements along an axis, from start and step apart.
func (g *Graph) Slice(x *Node, axis, start, count, step int) *Node {
	m := Identity(len(x.Shape))
	m[axis].Offset, m[axis].Steps[axis] = start, step
	return g.View(x, x.Shape.With(axis, count), m)
}

// Pad surrounds x with fill: before[axis] elements ahead and after[axis] behind.
func (g *Graph) Pad(x *Node, before, after []int, fill float64) *Node {
	shape, m := slices.Clone(x.Shape), Identity(len(x.Shape))
	for axis := range shape {
		shape[axis] = shape[axis].Plus(before[axis] + after[axis])
		m[axis].Offset = before[axis]
	}
	if shape.Equal(x.Shape) {
		return x
	}
	return g.Place(shape, fill, []*Node{x}, []Map{m})
}

// Arrange asks for an axis of x to be innermost in memory. Any copy that this takes goes straight into x's padding.
func (g *Graph) Arrange(x *Node, axis int) *Node {
	if x.IsPadding() {
		return g.Like(x, g.Arrange(x.Args[0], axis))
	}
	return g.Add(Node{Op: Arrange, Type: x.Type, Shape: x.Shape, Args: []*Node{x}, Axis: axis})
}

// Concat joins parts along an axis, along which at most one has a run-time length.
func (g *Graph) Concat(axis int, parts ...*Node) *Node {
	var total Dim
	for _, part := range parts {
		if dim := part.Shape[axis]; dim.Varies() {
			total = dim.Plus(total.Size)
		} else {
			total = total.Plus(dim.Size)
		}
	}
	return g.Join(axis, total, parts...)
}

// Join is Concat for any parts, given the sum of their lengths.
func (g *Graph) Join(axis int, total Dim, parts ...*Node) *Node {
	if len(parts) == 1 {
		return parts[0]
	}
	shape := slices.Clone(parts[0].Shape)
	shape[axis] = total

	// A map reaches the parts that start at a known place, unless they vary in another way than the whole.
	var maps []Map
	var end Dim
	for _, part := range parts {
		dim := part.Shape[axis]
		if end.Varies() || dim.Varies() && dim.Symbol.Base != total.Symbol.Base {
			break
		}
		at := Identity(len(shape))
		at[axis].Offset = end.Size
		maps = append(maps, at)
		end = dim.Plus(end.Size)
	}
	var joined *Node
	if maps != nil {
		joined = g.Place(shape, 0, parts[:len(maps)], maps)
	}

	var start *Node
	for k := len(maps); k < len(parts); k++ {
		if start == nil {
			start = g.Length(end)
		} else {
			start = g.Apply(Add, start, g.Length(parts[k-1].Shape[axis]))
		}
		late := g.placeAt(parts[k], axis, start, shape)
		if joined != nil {
			late = g.Apply(Add, joined, late)
		}
		joined = late
	}
	return joined
}

// placeAt returns a tensor of zeros that holds x from a start along an axis, which is known only at run time.
func (g *Graph) placeAt(x *Node, axis int, start *Node, shape Shape) *Node {
	rest := Identity(len(shape))
	rest[axis].Steps[axis] = 0
	return g.scatterAny(x, g.positions(x.Shape, axis, start, 1), axis, shape, rest)
}

// scatterAny is Scatter for truth values too.
func (g *Graph) scatterAny(x, indices *Node, axis int, shape Shape, rest Map) *Node {
	summable := x
	if x.Type == Bool {
		summable = g.Cast(x, Float)
	}
	return g.Cast(g.Scatter(summable, indices, axis, shape, rest), x.Type)
}

// Reshape gives x another shape with the same elements in row-major order and the same batch axis.
// A run-time axis can merge only with the static axes that follow it, and split likewise.
// It merges only the runs of axes that it must, so the others stay free to take any layout.
func (g *Graph) Reshape(x *Node, shape Shape) *Node {
	var merged Shape
	var from, to Map // from x, and from the result, to merged
	for i, j := 0, 0; i < len(x.Shape) && j < len(shape); {
		endI, endJ := i+1, j+1
		for x.Shape[i].Symbol != BatchSize && x.Shape[i:endI].Len() != shape[j:endJ].Len() {
			if x.Shape[i:endI].Len() < shape[j:endJ].Len() {
				endI++
			} else {
				endJ++
			}
		}
		merged = append(merged, x.Shape[i:endI].Count())
		from = append(from, rowMajor(x.Shape, i, endI))
		to = append(to, rowMajor(shape, j, endJ))
		i, j = endI, endJ
	}
	if back, ok := from.Within(x.Shape).Inverse(x.Shape, merged); ok {
		return g.View(x, shape, back.After(to, len(shape)))
	}
	return g.View(g.Place(merged, 0, []*Node{x}, []Map{from}), shape, to)
}

// rowMajor numbers the points of the axes from start up to end.
func rowMajor(shape Shape, start, end int) Affine {
	steps := make([]int, len(shape))
	copy(steps[start:], shape[start:end].Strides())
	return Affine{Steps: steps}
}

// ReduceAxes combines x along the given axes by Sum or ReduceMax, and drops them.
func (g *Graph) ReduceAxes(op Op, x *Node, axes ...int) *Node {
	kept := AxesExcept(len(x.Shape), axes...)
	return g.Reduce(op, x, x.Shape.Pick(kept), Select(len(x.Shape), kept...))
}

// IsFirstMax is true at the first element, in row-major order, that gave each element of a ReduceMax.
func (g *Graph) IsFirstMax(greatest *Node) *Node {
	x, m := greatest.Args[0], greatest.Maps[0]
	reduced := AxesExcept(len(x.Shape), m.Used(len(x.Shape))...)
	earliness := Affine{Steps: make([]int, len(x.Shape))}
	for k, stride := range x.Shape.Pick(reduced).Strides() {
		earliness.Steps[reduced[k]] = -stride
	}
	rank := g.Cast(g.Index(x.Shape, earliness), CountingType(x.Shape.Pick(reduced).Len()))
	candidates := g.Apply(Where, g.Apply(Less, x, g.View(greatest, x.Shape, m)), g.Splat(rank, -1<<31), rank)
	first := g.Reduce(ReduceMax, candidates, greatest.Shape, m)
	return g.Apply(Equal, rank, g.View(first, x.Shape, m))
}

// CountingType returns the type to search so many positions in: Float, whose reductions are the faster, if it holds them.
func CountingType(positions int) Type {
	if positions > ExactIntegers {
		return Int
	}
	return Float
}

// Random returns numbers from U[0, 1) that depend only on their position, on stream and on Seed.
func (g *Graph) Random(shape Shape, stream int) *Node {
	seed := g.Read(Seed)
	key := g.scramble(g.Apply(Add, seed, g.Splat(seed, float64(int32(stream*goldenRatio32)))))
	position := g.Index(shape, rowMajor(shape, 0, len(shape)))
	spread := g.Apply(Mul, position, g.Splat(position, goldenRatio32))
	bits := g.scramble(g.Apply(Xor, spread, g.Broadcast(key, shape)))
	top := g.Cast(g.Apply(ShiftRight, bits, g.Splat(bits, 8)), Float)
	return g.Apply(Mul, top, g.Splat(top, 0x1p-24))
}

const goldenRatio32 = 0x9e3779b9 - 1<<32

// scramble is the finaliser of MurmurHash3.
func (g *Graph) scramble(x *Node) *Node {
	fold := func(x *Node, shift float64) *Node { return g.Apply(Xor, x, g.Apply(ShiftRight, x, g.Splat(x, shift))) }
	x = g.Apply(Mul, fold(x, 16), g.Splat(x, 0x85ebca6b-1<<32))
	x = g.Apply(Mul, fold(x, 13), g.Splat(x, 0xc2b2ae35-1<<32))
	return fold(x, 16)
}
