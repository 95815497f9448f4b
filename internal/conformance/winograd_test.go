package conformance

import (
	"fmt"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestRandomWinograd has convolutions that are wide enough to be shortened, with tiles that seldom come out even.
func TestRandomWinograd(t *testing.T) {
	t.Parallel()
	cases := randomCases(t, (*graphs+7)/8, func(w *netWriter) {
		w.smooth = true
		channels, sizes := 16*w.between(1, 2), []int{w.between(11, 17), w.between(11, 17)}
		switch w.between(0, 4) {
		case 0, 1:
			sizes = []int{w.between(30, 90)}
		case 2:
			channels, sizes = 16, []int{5, w.between(7, 9), w.between(7, 12)}
		}
		x := w.begin("Shortened", append([]int{channels}, sizes...)...)
		y := w.let(`conv(%s, %d, %d, pad: "same") |> %s |> %s`, x, channels, w.between(3, 5), w.batchnorm(), w.activation())
		dilation := w.between(1, max(sizes[0]/5, 1))
		y = w.let(`(conv(%s, %d, 3, pad: %d, dilation: %[3]d%s) + %s) |> %s`, y, channels, dilation, w.weightOptions(), x, w.activation())
		w.finish(w.let(pick(w.chooser, "conv(%s, 29, 3)", "conv(%s, 32, 5, stride: 2)", "conv_transpose(%s, 16, 4, stride: 2) |> tanh"), y), 2)
	}, 2, 1)
	for _, c := range cases {
		if !shortens(c.Model) {
			t.Errorf("nothing in this net is shortened:\n%s", c.Model.Doc)
		}
	}
	conform(t, cases)
}

func shortens(model *ir.Model) bool {
	sizes := map[string]int{}
	passes.Compile(model, &plan.CPU, func(_, pass string, result fmt.Stringer) {
		if p, isGraph := result.(ir.Program); isGraph {
			sizes[pass] += len(p.Nodes())
		}
	})
	return sizes["winograd"] > sizes["specialise"]
}
