package conformance

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/ir"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random graph")
	graphs    = flag.Uint64("graphs", 16, "how many random graphs of each kind to check")
)

// TestRandomPrimitives covers the primitives in combinations, and with maps, that no layer of the library makes.
func TestRandomPrimitives(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for seed := *firstSeed; seed < *firstSeed+*graphs; seed++ {
		cases = append(cases, newCase(randomModel(seed), seed, 3, 1, 19))
	}
	conform(t, cases)
}

// chooser draws the parts of a random graph.
type chooser struct{ *rand.Rand }

func pick[T any](c chooser, options ...T) T { return options[c.IntN(len(options))] }

// size returns an awkward length of at most limit.
func (c chooser) size(limit int) int {
	return 1 + c.IntN(min(pick(c, 3, 9, 20, 70, 300), max(limit, 1)))
}

type graphMaker struct {
	chooser
	*ir.Graph
	model  *ir.Model
	values []*ir.Node
}

const maxElements = 1500

func randomModel(seed uint64) *ir.Model {
	m := &graphMaker{chooser: chooser{rand.New(rand.NewPCG(seed, 0))}, Graph: ir.NewGraph(), model: &ir.Model{Name: fmt.Sprint("seed", seed)}}
	input := &ir.Variable{Name: "x", Role: ir.Input, Shape: m.shape(1 + m.IntN(3))}
	m.model.Inputs = []*ir.Variable{input}
	x := m.contract(m.Read(input))
	for range 3 + m.IntN(6) {
		m.values = append(m.values, x)
		x = pick(m.chooser, m.contract, m.contract, m.spread, m.function, m.function, m.combine, m.combine,
			m.rearrange, m.reshape, m.surround, m.pool, m.normalise, m.gather, m.recur, m.recur)(x)
	}
	for i, value := range []*ir.Node{x, pick(m.chooser, m.values...)} {
		output := &ir.Variable{Name: fmt.Sprint("y", i), Role: ir.Output, Shape: value.Shape}
		m.model.Outputs = append(m.model.Outputs, ir.Assign{To: output, Value: value})
	}
	noisy := m.Apply(ir.Mul, x, m.Random(x.Shape, 1))
	m.model.Loss, m.model.Training = m.meanCosine(x), &ir.Training{Loss: m.meanCosine(noisy), Rate: 0.01, Batch: m.size(70), Epochs: 1}
	for _, w := range m.model.Weights {
		gradient := m.Read(&ir.Variable{Name: w.Name + ".grad", Role: ir.Gradient, Shape: w.Shape, Like: w})
		state := &ir.Variable{Name: w.Name + ".velocity", Role: ir.State, Shape: w.Shape, Like: w}
		velocity := m.Apply(ir.Add, m.scaled(m.Read(state), 0.5), m.Apply(ir.Add, gradient, m.scaled(m.Read(w), 0.1)))
		value := m.Apply(ir.Sub, m.Read(w), m.Apply(ir.Mul, velocity, m.Broadcast(m.Read(ir.Rate), w.Shape)))
		m.model.Training.Updates = append(m.model.Training.Updates, ir.Assign{To: state, Value: velocity}, ir.Assign{To: w, Value: value})
	}
	m.model.Doc = ir.Program{{Assigns: m.model.Outputs}}.String()
	return m.model
}

func (m *graphMaker) shape(rank int) ir.Shape {
	shape := ir.Batched()
	for range rank {
		shape = append(shape, ir.Dim{Size: m.size(maxElements / shape.Len())})
	}
	return shape
}

func (m *graphMaker) axis(x *ir.Node) int { return 1 + m.IntN(len(x.Shape)-1) }

func (m *graphMaker) scaled(x *ir.Node, factor float64) *ir.Node {
	return m.Apply(ir.Mul, x, m.Splat(x, factor))
}

func (m *graphMaker) meanCosine(x *ir.Node) *ir.Node {
	total := m.ReduceAxes(ir.Sum, m.Apply(ir.Cos, x), ir.AllAxes(len(x.Shape))...)
	return m.Apply(ir.Div, m.scaled(total, 1/float64(x.Shape.Len())), m.Read(ir.Examples))
}

// parameter returns a new parameter, or sometimes an earlier one of the same shape.
func (m *graphMaker) parameter(shape ir.Shape, fanIn int) *ir.Node {
	if i := slices.IndexFunc(m.model.Weights, func(w *ir.Variable) bool { return w.Shape.Equal(shape) }); i >= 0 && m.IntN(2) == 0 {
		return m.Read(m.model.Weights[i])
	}
	w := &ir.Variable{Name: fmt.Sprint("w", len(m.model.Weights)), Role: ir.Parameter, Shape: shape, Init: ir.Init{Uniform: math.Sqrt(2 / float64(fanIn))}}
	m.model.Weights = append(m.model.Weights, w)
	return m.Read(w)
}

// window splits an axis into positions and, as a new last axis of the domain, taps.
func (m *graphMaker) window(domain ir.Shape, axis int) (ir.Shape, func(ir.Map)) {
	length := domain[axis].Size
	taps, stride := 1+m.IntN(min(length, 4)), 1+m.IntN(3)
	dilation := 1 + m.IntN(min(2, length/taps))
	domain = append(domain.With(axis, (length-dilation*(taps-1)-1)/stride+1), ir.Dim{Size: taps})
	return domain, func(at ir.Map) { at[axis].Steps[axis], at[axis].Steps[len(domain)-1] = stride, dilation }
}

// windowedProduct describes a contraction that mixes one axis of a shape and may slide along another.
func (m *graphMaker) windowedProduct(shape ir.Shape) (domain ir.Shape, wide, narrow ir.Map, weights ir.Operand, result ir.Shape) {
	rank := len(shape)
	mixed, slid := 1+m.IntN(rank-1), 1+m.IntN(rank-1)
	domain = append(slices.Clone(shape), ir.Dim{Size: m.size(maxElements * shape[mixed].Size / shape.Len())})
	slide, weightAxes := func(ir.Map) {}, []int{rank, mixed}
	if slid != mixed {
		domain, slide = m.window(domain, slid)
		weightAxes = append(weightAxes, rank+1)
	}
	m.Shuffle(len(weightAxes), func(i, j int) { weightAxes[i], weightAxes[j] = weightAxes[j], weightAxes[i] })
	resultAxes := ir.AllAxes(rank)
	wide = ir.Select(len(domain), resultAxes...)
	slide(wide)
	resultAxes[mixed] = rank
	w := m.parameter(domain.Pick(weightAxes), domain.Pick(weightAxes).Len()/min(domain[rank].Size, domain[mixed].Size))
	return domain, wide, ir.Select(len(domain), resultAxes...), ir.Operand{Node: w, At: ir.Select(len(domain), weightAxes...)}, domain.Pick(resultAxes)
}

func (m *graphMaker) contract(x *ir.Node) *ir.Node {
	domain, wide, narrow, weights, shape := m.windowedProduct(x.Shape)
	return m.Contract(domain, ir.Operand{Node: x, At: wide}, weights, shape, narrow)
}

// spread is a contraction followed by its transpose, with the same weights.
func (m *graphMaker) spread(x *ir.Node) *ir.Node {
	domain, wide, narrow, weights, shape := m.windowedProduct(x.Shape)
	code := m.function(m.Contract(domain, ir.Operand{Node: x, At: wide}, weights, shape, narrow))
	return m.Contract(domain, weights, ir.Operand{Node: code, At: narrow}, x.Shape, wide)
}

func (m *graphMaker) function(x *ir.Node) *ir.Node {
	switch op := pick(m.chooser, ir.Max, ir.Max, ir.Max, ir.Min, ir.Tanh, ir.Sigmoid, ir.Softplus, ir.Erf, ir.Sin, ir.Abs, ir.Neg, ir.Log, ir.Sqrt, ir.Exp, ir.Where); op {
	case ir.Max, ir.Min:
		return m.Apply(op, x, m.Splat(x, 0))
	case ir.Log, ir.Sqrt:
		return m.Apply(op, m.Apply(ir.Add, m.Apply(ir.Mul, x, x), m.Splat(x, 0.5)))
	case ir.Exp:
		return m.Apply(op, m.Apply(ir.Sin, x))
	case ir.Where:
		return m.Apply(op, m.Apply(ir.Less, x, m.Splat(x, 0)), m.scaled(x, 0.1), x)
	default:
		return m.Apply(op, x)
	}
}

func (m *graphMaker) combine(x *ir.Node) *ir.Node {
	op := pick(m.chooser, ir.Add, ir.Sub, ir.Mul)
	if i := slices.IndexFunc(m.values, func(v *ir.Node) bool { return v != x && v.Shape.Equal(x.Shape) }); i >= 0 && m.IntN(2) == 0 {
		return m.Apply(op, x, m.values[i])
	}
	axis := m.axis(x)
	return m.Apply(op, x, m.View(m.parameter(x.Shape[axis:axis+1], 2), x.Shape, ir.Select(len(x.Shape), axis)))
}

func (m *graphMaker) rearrange(x *ir.Node) *ir.Node {
	order, axis := ir.AllAxes(len(x.Shape)), m.axis(x)
	order[1], order[axis] = order[axis], order[1]
	x = m.Transpose(x, order...)
	length, step := x.Shape[axis].Size, pick(m.chooser, 1, 1, 2, -1)
	if start := m.IntN(1 + length/3); step > 0 {
		return m.Slice(x, axis, start, (length-start+step-1)/step, step)
	}
	return m.Slice(x, axis, length-1, length, step)
}

func (m *graphMaker) reshape(x *ir.Node) *ir.Node {
	rest, shape := x.Shape.Len(), ir.Batched()
	for range m.IntN(3) {
		factor := 1 + m.IntN(min(rest, 12))
		for rest%factor != 0 {
			factor--
		}
		shape, rest = append(shape, ir.Dim{Size: factor}), rest/factor
	}
	return m.Reshape(x, append(shape, ir.Dim{Size: rest}))
}

func (m *graphMaker) surround(x *ir.Node) *ir.Node {
	if m.IntN(2) == 0 && x.Shape.Len() < maxElements {
		return m.Concat(m.axis(x), pick(m.chooser, x, m.function(x)), x)
	}
	before, after := make([]int, len(x.Shape)), make([]int, len(x.Shape))
	for range 2 {
		axis := m.axis(x)
		before[axis], after[axis] = m.IntN(3), m.IntN(3)
	}
	return m.Pad(x, before, after, pick(m.chooser, 0, 0.5))
}

func (m *graphMaker) pool(x *ir.Node) *ir.Node {
	domain, slide := m.window(x.Shape, m.axis(x))
	at := ir.Select(len(domain), ir.AllAxes(len(x.Shape))...)
	slide(at)
	return m.ReduceAxes(pick(m.chooser, ir.Sum, ir.ReduceMax), m.View(x, domain, at), len(x.Shape))
}

func (m *graphMaker) normalise(x *ir.Node) *ir.Node {
	axis, op := m.axis(x), pick(m.chooser, ir.Sum, ir.ReduceMax)
	back := ir.Dropping(len(x.Shape), axis)
	summary := m.View(m.ReduceAxes(op, m.Apply(ir.Mul, x, x), axis), x.Shape, back)
	return m.Apply(ir.Div, x, m.Apply(ir.Sqrt, m.Apply(ir.Add, summary, m.Splat(x, 1))))
}

func (m *graphMaker) gather(x *ir.Node) *ir.Node {
	axis := m.axis(x)
	table := &ir.Variable{Name: "indices", Role: ir.Table, Type: ir.Int, Shape: ir.Dims(m.size(2 * x.Shape[axis].Size))}
	for range table.Shape.Len() {
		table.Values = append(table.Values, float64(m.IntN(x.Shape[axis].Size)))
	}
	from := ir.AllAxes(len(x.Shape))
	from[axis] = -1
	indices := m.View(m.Read(table), x.Shape.With(axis, table.Shape.Len()), ir.Select(len(x.Shape), axis))
	return m.Gather(x, indices, axis, ir.Select(len(x.Shape), from...))
}

// recur runs a random cell with two carries along the first axis.
func (m *graphMaker) recur(x *ir.Node) *ir.Node {
	if len(x.Shape) < 3 || x.Shape[1].Size > 20 {
		return x
	}
	element := m.Placeholder(ir.Float, x.Shape.Pick(ir.AxesExcept(len(x.Shape), 1)))
	h, c := m.Placeholder(ir.Float, element.Shape), m.Placeholder(ir.Float, element.Shape)
	axis := m.axis(h)
	mixed := m.spread(m.Apply(ir.Add, m.function(element), h))
	joined := m.Concat(axis, m.normalise(mixed), c)
	half := func(start int) *ir.Node { return m.Slice(joined, axis, start, h.Shape[axis].Size, 2) }
	nextH, nextC := m.Apply(ir.Tanh, m.combine(m.Apply(ir.Sub, half(0), m.Apply(ir.Sin, half(1))))), pick(m.chooser, h, element, m.Apply(ir.Sigmoid, mixed))
	first := m.Broadcast(m.parameter(h.Shape.Example(), 2), h.Shape)
	carries := []ir.Carry{{Placeholder: h, Initial: first, Next: nextH}, {Placeholder: c, Initial: m.Splat(c, 0), Next: nextC}}
	return m.Recur(x.Shape[1], []ir.Element{{Placeholder: element, Sequence: x}}, carries, pick(m.chooser, nextH, mixed))[0]
}
