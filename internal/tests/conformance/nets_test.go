package conformance

import (
	"slices"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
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
		cases = append(cases, newCase(w.model(), seed, batches...))
	}
	return cases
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

// TestRandomLoopsOverBatch trains on activations that outgrow the cache. Each thread takes them a few examples at a time.
func TestRandomLoopsOverBatch(t *testing.T) {
	cases := randomCases(t, (*graphs+15)/16, (*netWriter).tiledNet, 11)
	for _, c := range cases {
		if !loopsOverBatch(c.Model) {
			t.Errorf("this net has no loop over the batch:\n%s", c.Model.Doc)
		}
	}
	for _, threads := range []string{"2", "1"} {
		t.Run("GOMAXPROCS="+threads, func(t *testing.T) {
			t.Setenv("GOMAXPROCS", threads)
			conform(t, cases)
		})
	}
}

func loopsOverBatch(model *ir.Model) bool {
	forward := passes.Compile(model, &plan.CPU, nil).Step.Stages[1]
	return slices.ContainsFunc(plan.Steps(forward.Body), func(step *plan.Step) bool { return step.In.IsOverBatch() })
}
