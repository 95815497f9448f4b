package elaborate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
)

// net is a model with values for its variables.
type net struct {
	*ir.Model
	t      *testing.T
	batch  int
	values map[*ir.Variable][]float64
}

// build elaborates declarations and the body of a net, for a batch of the given size.
func build(t *testing.T, batch int, declarations, body string) *net {
	t.Helper()
	model, err := elaborate.Source("test.net", []byte(declarations+"\nnet Test {\n"+body+"\n}"))
	return verified(t, batch, model, err)
}

// verified fails the test unless elaboration gave sound IR.
func verified(t *testing.T, batch int, model *ir.Model, err error) *net {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if err := program(model).Verify(); err != nil {
		t.Fatal(err)
	}
	return &net{model, t, batch, map[*ir.Variable][]float64{ir.Seed: {7}, ir.Step: {0}}}
}

func program(model *ir.Model) ir.Program {
	assigns := slices.Clone(model.Outputs)
	loss := &ir.Variable{Name: "loss"}
	if model.Loss != nil {
		assigns = append(assigns, ir.Assign{To: loss, Value: model.Loss})
	}
	if model.Stream != nil {
		assigns = slices.Concat(assigns, model.Stream.Outputs, model.Stream.Next)
	}
	if model.Training != nil {
		assigns = append(append(assigns, ir.Assign{To: loss, Value: model.Training.Loss}), model.Training.Updates...)
	}
	return ir.Program{{Assigns: assigns}}
}

// fill and digest are those of testdata/pytorch.py.
func fill(name string, count int) []float64 {
	phase := 0.0
	for _, b := range []byte(name) {
		phase += float64(b)
	}
	values := make([]float64, count)
	for i := range values {
		if values[i] = math.Sin(phase + 0.37*float64(i)*float64(i)); strings.HasSuffix(name, "running_var") {
			values[i] += 1.5
		}
	}
	return values
}

func digest(values []float64) (sum float64) {
	for i, weight := range fill("digest", len(values)) {
		sum += weight * values[i]
	}
	return sum
}

func (n *net) variable(name string) *ir.Variable {
	n.t.Helper()
	for _, v := range slices.Concat(n.Inputs, n.Targets, n.Weights) {
		if v.Name == name {
			return v
		}
	}
	n.t.Fatalf("no variable %s among %s", name, n.weightNames())
	return nil
}

func (n *net) weightNames() string {
	var names []string
	for _, v := range n.Weights {
		names = append(names, v.Name)
	}
	return strings.Join(names, " ")
}

func (n *net) set(name string, values ...float64) { n.values[n.variable(name)] = values }

// setLengths chooses the run-time lengths of the inputs, in the order of their declaration.
func (n *net) setLengths(lengths ...int) {
	for i, length := range n.Lengths {
		if length.Terms == nil {
			n.values[ir.LengthSettings[i]] = []float64{float64(lengths[i])}
		}
	}
	n.Lengths.Derive(n.values, 0)
}

// concrete settles the batch and the run-time lengths.
func (n *net) concrete(shape ir.Shape) ir.Shape {
	return shape.Settled(n.values).At(ir.BatchBase, n.batch)
}

// value returns what a variable has been set to. Otherwise it has its constant start, or is filled by formula.
func (n *net) value(v *ir.Variable) []float64 {
	if n.values[v] == nil {
		values := fill(v.Name, n.concrete(v.Shape).Len())
		for i := range values {
			switch {
			case v.Classes > 0:
				values[i] = float64(i % v.Classes)
			case v.Role == ir.State:
				values[i] = 0
			case v.Init.Values != nil && !math.IsNaN(v.Init.Values[i]):
				values[i] = v.Init.Values[i]
			case v.Role == ir.Parameter || v.Role == ir.Buffer:
				values[i] = v.Init.Mean + (v.Init.Uniform+v.Init.Normal)*values[i]
			}
		}
		n.values[v] = values
	}
	return n.values[v]
}

func (n *net) evaluate(nodes ...*ir.Node) [][]float64 {
	for _, node := range ir.Reachable(nodes...) {
		if node.Op == ir.Read {
			n.value(node.Var)
		}
	}
	interpreter := ir.NewInterpreter(n.batch, n.values)
	results := make([][]float64, len(nodes))
	for i, node := range nodes {
		results[i] = interpreter.Value(node)
	}
	return results
}

func (n *net) output() []float64 { return n.evaluate(n.Outputs[0].Value)[0] }

func (n *net) loss() []float64 { return n.evaluate(n.Training.Loss)[0] }

func (n *net) gradient(name string) []float64 {
	return n.evaluate(passes.Gradients(n.Training.Loss, []*ir.Variable{n.variable(name)})...)[0]
}

// step performs the model's updates once.
func (n *net) step() {
	n.values[ir.Rate] = []float64{n.Training.Rate}
	n.values[ir.Step][0]++
	var updates []*ir.Node
	for _, update := range n.Training.Updates {
		updates = append(updates, update.Value)
	}
	var gradients, parameters []*ir.Variable
	for _, node := range ir.Reachable(updates...) {
		if node.Op == ir.Read && node.Var.Role == ir.Gradient {
			gradients, parameters = append(gradients, node.Var), append(parameters, node.Var.Like)
		}
	}
	for i, values := range n.evaluate(passes.Gradients(n.Training.Loss, parameters)...) {
		n.values[gradients[i]] = values
	}
	for i, values := range n.evaluate(updates...) {
		n.values[n.Training.Updates[i].To] = values
	}
}

// checkGradients compares each parameter's gradient, along one direction, with a central difference.
func (n *net) checkGradients() {
	n.t.Helper()
	const h = 1e-6
	parameters := slices.DeleteFunc(slices.Clone(n.Weights), func(v *ir.Variable) bool { return v.Role != ir.Parameter })
	gradients := n.evaluate(passes.Gradients(n.Training.Loss, parameters)...)
	for k, v := range parameters {
		start := n.value(v)
		lossAt := func(distance float64) float64 {
			n.values[v] = fill("digest", len(start))
			for i := range start {
				n.values[v][i] = start[i] + distance*n.values[v][i]
			}
			return n.loss()[0]
		}
		slope := (lossAt(h) - lossAt(-h)) / (2 * h)
		n.values[v] = start
		near(n.t, v.Name+"'", []float64{digest(gradients[k])}, 1e-6, slope)
	}
}

// ops counts the primitives behind the outputs.
func (n *net) ops() map[ir.Op]int {
	counts := map[ir.Op]int{}
	for _, node := range (ir.Program{{Assigns: n.Outputs}}).Nodes() {
		counts[node.Op]++
	}
	return counts
}

func near(t *testing.T, what string, got []float64, tolerance float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool {
		return math.Abs(g-w) <= tolerance*max(1, math.Abs(w)) || math.IsNaN(g) && math.IsNaN(w)
	}) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
