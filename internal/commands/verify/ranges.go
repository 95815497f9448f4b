package verify

import (
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// suitStatistics moves each number of the examples that the net standardises to within two deviations of its mean.
// Between 0 and 1 it might be thousands of deviations away, where a trained net saturates and shows no error.
func (t *Trial) suitStatistics() {
	// The numbers are random, so each names the place that it came from, whatever has moved it since.
	in := t.Interpreter(t.Batches[0])
	suited := map[float64]float64{}
	for _, n := range ir.Reachable(append(roots(t.Model.Outputs), t.losses()...)...) {
		if call := n.Origin.Call; n.Op != ir.Div || n.Args[0].Op != ir.Sub || call == nil || !call.IsLibrary || call.Layer != "standardise" {
			continue
		}
		means, deviations := in.Value(n.Args[0].Args[1]), in.Value(n.Args[1])
		for i, x := range in.Value(n.Args[0].Args[0]) {
			suited[x] = float64(float32(means[i] + (4*x-2)*deviations[i]))
		}
	}
	for _, v := range t.given() {
		for i, x := range t.Values[v] {
			if moved, ok := suited[x]; ok && v.Type == ir.Float {
				t.Values[v][i] = moved
			}
		}
		data.Confine(t.Values[v], v, t.Model.Limits)
	}
}

func (t *Trial) losses() []*ir.Node {
	if t.Model.Training == nil {
		return nil
	}
	return []*ir.Node{t.Model.Loss}
}
