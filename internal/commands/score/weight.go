package score

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// rowWeight returns the number of each example to which every term of a target's loss is proportional, or nil.
func (t tail) rowWeight(target *ir.Variable) *ir.Variable {
	var concerned []*ir.Node
	for _, term := range t.losses[1:] {
		if slices.ContainsFunc(ir.Reachable(term.Value), func(n *ir.Node) bool { return n.Var == target }) {
			concerned = append(concerned, term.Value)
		}
	}
	for _, n := range ir.Reachable(concerned...) {
		v := n.Var
		isNumber := n.Op == ir.Read && slices.Contains(t.given, v) && v.Classes == 0 && v.Shape.Example().Len() == 1
		if isNumber && v != target && !slices.ContainsFunc(concerned, func(term *ir.Node) bool { return !t.isProportional(term, v) }) {
			return v
		}
	}
	return nil
}

func (t tail) isProportional(loss *ir.Node, v *ir.Variable) bool {
	const factor, rounding = 3, 1e-9
	values := t.draw(ir.Reachable(loss), newRandom(), probe{spread: unsure})
	values[v] = []float64{1}
	once := total(loss, values)
	values[v] = []float64{factor}
	return math.Abs(total(loss, values)/once-factor) < rounding
}

// weights returns the weight of each answer, which is that of its row.
func (s Scorer) weights(rows data.Set, answers int) []float32 {
	if s.Weight == nil {
		return slices.Repeat([]float32{1}, answers)
	}
	targets := rows.Column(s.Target)
	valuesPerAnswer := len(targets.Values) / max(answers, 1)
	weights := make([]float32, 0, answers)
	for row, weight := range rows.Column(s.Weight).Values {
		for i := 0; i < len(targets.Row(row)); i += valuesPerAnswer {
			weights = append(weights, weight)
		}
	}
	return weights
}

// ReadsInputs reports whether the rows that are scored must hold the net's inputs too.
func (s Scorer) ReadsInputs() bool {
	return s.history != nil || s.Weight != nil && s.Weight.Role == ir.Input
}
