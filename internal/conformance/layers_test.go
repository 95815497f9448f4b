package conformance

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

// compile returns the model of some source, which a failed check then prints.
func compile(t *testing.T, source string) *ir.Model {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte(source))
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	model.Doc = source
	return model
}

// compileFile returns the model of a file, which may import others.
func compileFile(t *testing.T, path string) *ir.Model {
	t.Helper()
	model, err := elaborate.File(path)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// randomCases draws a case for each of count seeds.
func randomCases(t *testing.T, count uint64, write func(*netWriter), batches ...int) (cases []*testCase) {
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		w := newNetWriter(t, seed)
		write(w)
		model := w.model()
		c := newCase(model, seed, batches...)
		for draw := uint64(1); draw < 10 && !w.smooth && slices.ContainsFunc(batches, c.nearsCorner); draw++ {
			c = newCase(model, seed+draw<<32, batches...)
		}
		cases = append(cases, c)
	}
	return cases
}

// nearsCorner reports whether a gradient hangs on a comparison that float32 could round the other way,
// as at the corner of relu. Values that agree to the rounding of float64 are taken to be the same value.
func (c *testCase) nearsCorner(batch int) bool {
	reference := c.interpreter(batch, nil)
	for _, n := range ir.Reachable(c.expectedGradients()...) {
		var gaps []float64
		switch n.Op {
		case ir.Sign:
			gaps = reference.Value(n.Args[0])
		case ir.Max, ir.Min, ir.Less, ir.LessEqual, ir.Equal:
			gaps = slices.Clone(reference.Value(n.Args[0]))
			floats.Sub(gaps, reference.Value(n.Args[1]))
		}
		if slices.ContainsFunc(gaps, func(gap float64) bool { return math.Abs(gap) > 1e-12 && math.Abs(gap) < 1e-6 }) {
			return true
		}
	}
	return false
}

func TestRandomDenseNets(t *testing.T) {
	t.Parallel()
	conform(t, randomCases(t, (*graphs+1)/2, (*netWriter).denseNet, 7, 1, 19))
}

func TestRandomConvolutionalNets(t *testing.T) {
	t.Parallel()
	conform(t, randomCases(t, *graphs, (*netWriter).convolutionalNet, 3, 1, 9))
}

// TestRandomWideNets reaches what only size brings out: panels of weights, sums cut into blocks, and threads.
func TestRandomWideNets(t *testing.T) {
	t.Parallel()
	count := (*graphs + 15) / 16
	conform(t, append(randomCases(t, count, (*netWriter).wideDenseNet, 13, 1), randomCases(t, count, (*netWriter).wideConvolutionalNet, 2, 1)...))
}

// TestRandomSweeps trains on activations that outgrow the cache. Each thread takes them a few examples at a time.
func TestRandomSweeps(t *testing.T) {
	cases := randomCases(t, (*graphs+15)/16, (*netWriter).sweptNet, 11)
	for _, c := range cases {
		if !sweeps(t, c.model) {
			t.Errorf("this net has no sweep:\n%s", c.model.Doc)
		}
	}
	for _, threads := range []string{"2", "1"} {
		t.Run("GOMAXPROCS="+threads, func(t *testing.T) {
			t.Setenv("GOMAXPROCS", threads)
			conform(t, cases)
		})
	}
}

func sweeps(t *testing.T, model *ir.Model) bool {
	pkg, err := codegen.Generate(model, codegen.Options{Package: "net", Runtime: module + "/runtime", Source: "model.net"})
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(pkg.Files, func(file codegen.File) bool { return bytes.Contains(file.Data, []byte("f.Sweep(")) })
}
