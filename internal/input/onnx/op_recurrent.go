package onnx

import (
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
)

// cell describes one of the recurrent operators.
type cell struct {
	layer       string
	gates       []int    // where ONNX has each of the library's gates
	activations []string // ONNX's defaults
	options     []string // the layer's argument for each; two with one name must agree
}

var (
	rnnCell  = cell{"rnn", []int{0}, []string{"tanh"}, []string{"activation"}}
	gruCell  = cell{"gru", []int{1, 0, 2}, []string{"sigmoid", "tanh"}, []string{"gate", "activation"}}
	lstmCell = cell{"lstm", []int{0, 2, 3, 1}, []string{"sigmoid", "tanh", "tanh"}, []string{"gate", "activation", "activation"}}
)

// The inputs after X, W and R.
const (
	biasInput = iota + 3
	lengthsInput
	initialInput
	initialCellInput
	peepholeInput
)

// recurrence is a recurrent node whose input is [time, N, features].
type recurrence struct {
	*node
	cell
	x          tensor
	padding    *tensor // or nil
	f          frame
	units      int
	directions int
}

func (c cell) convert(n *node) []value {
	r := recurrence{node: n, cell: c, units: n.ranked(2, 3).length(2), directions: 1}
	r.x = r.timeFirst(n.ranked(0, 3))
	r.x.checkAlong(0, 2)
	r.f = r.x.ordered(slices.Concat([]int{0}, r.x.long(1), []int{2})...)
	if r.has(peepholeInput) && !r.input(peepholeInput).isAll(0) {
		panic(term.Refusal("peepholes are not supported"))
	}
	r.padding = r.pastLengths()
	direction := n.text("direction", "forward")
	if direction == "bidirectional" {
		r.directions = 2
	}

	var outputs, finals, cells []tensor
	if r.directions == 2 && !r.needsStates() && slices.Equal(r.activationArgs(0), r.activationArgs(1)) {
		y := r.f.tensor(r.call(false, 2*r.units, slices.Concat(r.weights(0, ""), r.weights(1, "_reverse"), r.activationArgs(0),
			[]term.Arg{term.Flag("bidirectional", true)})), r.x.kind)
		outputs = []tensor{y}
		finals = []tensor{y.last().run(2, 0, r.units), y.run(0, 0, 1).run(2, r.units, r.units)}
	}
	for d := len(finals); d < r.directions; d++ {
		y, final, cell := r.oneWay(d, d == 1 || direction == "reverse")
		outputs = append(outputs, y)
		finals = append(finals, final)
		cells = append(cells, cell)
	}
	y := concat(2, outputs...)
	if r.padding != nil {
		y = r.padding.where(y.scalar(0), y)
	}
	y = y.split(2, term.Fixed(r.directions), term.Fixed(r.units)).transpose(0, 2, 1, 3)
	if n.flag("layout") {
		y = y.transpose(2, 0, 1, 3)
	}
	results := []value{y, r.timeFirst(concat(0, finals...))}
	if r.wantsCells() {
		results = append(results, r.timeFirst(concat(0, cells...)))
	}
	return results
}

// timeFirst swaps the first two axes of an input or a state if the node has them the other way round.
func (r recurrence) timeFirst(t tensor) tensor {
	if t.rank() != 3 {
		panic(term.Refusef("%s should have three axes", t))
	}
	if r.flag("layout") {
		return t.transpose(1, 0, 2)
	}
	return t
}

// pastLengths returns [time, N, 1], true at the steps beyond each sequence's own length, or nil if there are known to be none.
func (r recurrence) pastLengths() *tensor {
	if !r.has(lengthsInput) {
		return nil
	}
	lengths := r.ranked(lengthsInput, 1)
	isShort := func(v float64) bool {
		length, _ := r.b.Size(v)
		return length != r.x.size(0)
	}
	if lengths.base.IsConstant() && !slices.ContainsFunc(lengths.base.Values(), isShort) {
		return nil
	}
	if !slices.Equal(lengths.shape(), r.x.shape()[1:2]) {
		panic(term.Refusef("sequence_lens has the shape %s, which does not suit the input %s", lengths, r.x))
	}
	return new(r.x.positions(0).as(floatKind).apply(">=", lengths.cast(floatKind).unsqueeze(0, 2)))
}

func (r recurrence) wantsCells() bool { return r.layer == "lstm" && r.wants(2) }

func (r recurrence) needsStates() bool {
	return r.wantsCells() || r.start(initialInput, 0) != nil || r.start(initialCellInput, 0) != nil
}

// start returns a direction's part of an initial state, or nil if the whole is zero.
func (r recurrence) start(input, direction int) *term.Term {
	if !r.has(input) {
		return nil
	}
	state := r.timeFirst(r.input(input))
	if state.isAll(0) {
		return nil
	}
	if !slices.Equal(state.shape(), []term.Size{term.Fixed(r.directions), r.x.size(1), term.Fixed(r.units)}) {
		panic(term.Refusef("an initial state of %s does not suit the input %s", state, r.x))
	}
	r.x.batch().checkAgainst(state.batch())
	return state.run(0, direction, 1).in(state.ordered(r.f.order[1:]...))
}

// oneWay returns a direction's outputs, its last one, and its last cell if that is wanted.
func (r recurrence) oneWay(direction int, backwards bool) (y, final, cell tensor) {
	states := r.call(backwards, r.units, append(slices.Concat(r.weights(direction, ""), r.activationArgs(direction)),
		term.Operand("start", r.start(initialInput, direction)), term.Operand("start_cell", r.start(initialCellInput, direction)),
		term.Flag("with_cells", r.wantsCells())))
	if r.wantsCells() {
		cell = r.f.tensor(states.Item(1), r.x.kind).last()
		states = states.Item(0)
	}
	y = r.f.tensor(states, r.x.kind)
	final = y.last()
	if backwards {
		y = y.reversed(0)
	}
	return y, final, cell
}

func (r recurrence) call(backwards bool, width int, args []term.Arg) *term.Term {
	walked := func(t tensor, f frame) *term.Term {
		if backwards {
			t = t.reversed(0)
		}
		return t.in(f)
	}
	x := walked(r.x, r.f)
	if r.padding != nil {
		args = append(args, term.Operand("padding", walked(*r.padding, r.x.ordered(r.f.order[:len(r.f.order)-1]...))))
	}
	args = slices.Concat([]term.Arg{term.Int("", r.units), term.NoBias.Unless(r.has(biasInput))}, args,
		[]term.Arg{term.Flag("reset_first", r.layer == "gru" && !r.flag("linear_before_reset"))})
	return x.Call(r.layer, x.Shape.With(len(x.Shape)-1, width), args...)
}

// weights returns a direction's weights with the gates in the library's order.
func (r recurrence) weights(direction int, suffix string) []term.Arg {
	rows := len(r.gates) * r.units
	reordered := func(name string, w *term.Term, first int) term.Arg {
		w = w.Slice(0, term.Run(direction, 1)).Reshape(w.Shape[1:])
		blocks := make([]*term.Term, len(r.gates))
		for i, gate := range r.gates {
			blocks[i] = w.Slice(0, term.Run(first+gate*r.units, r.units))
		}
		return term.Weight(name+"_l0"+suffix, term.Concat(0, blocks...))
	}
	args := []term.Arg{
		reordered("weight_ih", r.weight(1, "W", r.directions, rows, r.x.length(2)), 0),
		reordered("weight_hh", r.weight(2, "R", r.directions, rows, r.units), 0),
	}
	if r.has(biasInput) {
		bias := r.weight(biasInput, "B", r.directions, 2*rows)
		args = append(args, reordered("bias_ih", bias, 0), reordered("bias_hh", bias, rows))
	}
	return args
}

// activationArgs passes a direction's activations, where they are not the defaults.
func (r recurrence) activationArgs(direction int) []term.Arg {
	var given []string
	alphas, betas := r.floats("activation_alpha"), r.floats("activation_beta")
	next := func(list *[]float64, otherwise float64) string {
		if len(*list) > 0 {
			otherwise, *list = (*list)[0], (*list)[1:]
		}
		return term.FormatNumber(otherwise)
	}
	for _, name := range r.attributes["activations"].GetStrings() {
		switch layer := strings.ToLower(string(name)); layer {
		case "tanh", "sigmoid", "relu", "softsign", "softplus":
			given = append(given, layer)
		case "hardsigmoid":
			given = append(given, "hardsigmoid(slope: "+next(&alphas, 0.2)+", offset: "+next(&betas, 0.5)+")")
		default:
			panic(term.Refusef("the activation %q is not supported", name))
		}
	}
	if given == nil {
		return nil
	}
	if len(given) < r.directions*len(r.activations) {
		panic(term.Refusef("it has %d activations", len(given)))
	}
	given = given[direction*len(r.activations):]
	var args []term.Arg
	for i, option := range r.options {
		if first := slices.Index(r.options, option); given[first] != given[i] {
			panic(term.Refusal("its second and third activations must be the same"))
		} else if first == i && given[i] != r.activations[i] {
			args = append(args, term.Source(option, given[i]))
		}
	}
	return args
}
