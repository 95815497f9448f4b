package quantize

import (
	"fmt"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/differentiate"
)

// probe builds a model that computes what another does, and whose outputs are measurements from inside it.
//
// It also measures how much each tensor matters. Further inputs give a random direction for the outputs, and the gradient
// along that direction has, on average, the squared length with which a small error in the tensor reaches them.
// So one backward pass does the work of a trial for each layer.
type probe struct {
	*ir.Graph
	model      *ir.Model
	copies     map[*ir.Node]*ir.Node
	nudges     map[*ir.Node]*ir.Variable // zeros that are added to a node, for the sake of their gradient
	directions []*ir.Variable            // one for each output of floats
	outputs    []ir.Assign
	readers    []func(values []float32) // of each output, for one example
}

// newProbe copies a model's outputs, ready to give the gradients of some of their nodes.
func newProbe(model *ir.Model, watched []*ir.Node) *probe {
	p := &probe{Graph: ir.NewGraph(), model: model, copies: map[*ir.Node]*ir.Node{}, nudges: map[*ir.Node]*ir.Variable{}}
	for _, n := range watched {
		p.nudges[n] = &ir.Variable{Name: "nudge", Role: ir.Parameter, Shape: n.Shape}
	}
	plain := map[*ir.Node]*ir.Node{}
	for _, old := range (ir.Program{{Assigns: model.Outputs}}).Nodes() {
		plain[old] = p.Replace(old, p.copies, nil)
		p.copies[old] = plain[old]
		if nudge := p.nudges[old]; nudge != nil {
			p.copies[old] = p.Apply(ir.Add, plain[old], p.Read(nudge))
		}
	}
	for old, n := range plain {
		if old.Op == ir.Previous {
			n.Next = p.copies[old.Next]
		}
	}
	return p
}

// gradient returns that of a watched node.
func (p *probe) gradient(old *ir.Node) *ir.Node {
	return p.Read(&ir.Variable{Role: ir.Gradient, Shape: old.Shape, Like: p.nudges[old]})
}

// operandGradient returns what a watched product adds to the gradient of its k'th operand.
func (p *probe) operandGradient(product *ir.Node, k int) *ir.Node {
	result := ir.Operand{Node: p.gradient(product), At: product.ResultMap()}
	other := ir.Operand{Node: p.copies[product.Args[1-k]], At: product.Maps[1-k]}
	return p.Contract(product.Domain, result, other, product.Args[k].Shape, product.Maps[k])
}

func (p *probe) square(x *ir.Node) *ir.Node { return p.Apply(ir.Mul, x, x) }

// observe shows each example's value of a node to a function.
func (p *probe) observe(n *ir.Node, read func(values []float32)) {
	v := &ir.Variable{Name: fmt.Sprint("probe", len(p.outputs)), Role: ir.Output, Shape: n.Shape}
	p.outputs = append(p.outputs, ir.Assign{To: v, Value: n})
	p.readers = append(p.readers, read)
}

// addSquares adds those of all the elements of a node, in all examples, to a total.
func (p *probe) addSquares(total *float64, n *ir.Node) {
	sum := p.ReduceAxes(ir.Sum, p.square(n), ir.AxesExcept(len(n.Shape), 0)...)
	p.observe(sum, func(values []float32) { *total += float64(values[0]) })
}

// finish returns the model. Its inputs are the other's, and then the directions.
func (p *probe) finish() *ir.Model {
	along := p.Const(ir.Float, nil, 0)
	for i, output := range p.model.Outputs {
		if output.To.Type != ir.Float {
			continue
		}
		direction := &ir.Variable{Name: fmt.Sprint("probe_direction", i), Role: ir.Input, Shape: output.To.Shape}
		p.directions = append(p.directions, direction)
		terms := p.Apply(ir.Mul, p.copies[output.Value], p.Read(direction))
		along = p.Apply(ir.Add, along, p.ReduceAxes(ir.Sum, terms, ir.AllAxes(len(terms.Shape))...))
	}
	isNudge := map[*ir.Variable]bool{}
	for _, v := range p.nudges {
		isNudge[v] = true
	}
	program := differentiate.Program(ir.Program{{Assigns: append(p.outputs, ir.Assign{To: ir.Loss, Value: along})}})
	program[0].Assigns = program[0].Assigns[:len(p.outputs)]
	program = program.Rewrite(func(g *ir.Graph, old *ir.Node, _ []*ir.Node) *ir.Node {
		if isNudge[old.Var] {
			return g.Splat(old, 0)
		}
		return nil
	})
	m := p.model
	inputs := append(m.Inputs[:len(m.Inputs):len(m.Inputs)], p.directions...)
	return &ir.Model{Name: m.Name, Lengths: m.Lengths, Inputs: inputs, Weights: m.Weights, Outputs: program[0].Assigns}
}
