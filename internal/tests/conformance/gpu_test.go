package conformance

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

// gpuGraphs returns how many random graphs of each kind the GPU checks: fewer, since it is most often emulated.
func gpuGraphs() uint64 { return (*graphs + 7) / 8 }

func TestGPURandomPrimitives(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for seed := *firstSeed; seed < *firstSeed+gpuGraphs(); seed++ {
		cases = append(cases, newCase(randomModel(seed), seed, 3))
	}
	conformOnGPU(t, cases)
}

func TestGPURandomDenseNets(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, randomCases(t, gpuGraphs(), (*netWriter).denseNet, 7))
}

func TestGPURandomConvolutionalNets(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, randomCases(t, gpuGraphs(), (*netWriter).convolutionalNet, 3))
}

func TestGPURandomSequenceNets(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, sequenceCases(t, gpuGraphs()))
}

func TestGPURunTimeSizes(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, append(historyCases(t)[1:], newCase(imagesOfAnySize(t), 1, 2)))
}

func TestGPUIntegers(t *testing.T) {
	t.Parallel()
	isLikeAnother := func(c *testCase) bool { return !*longRun && !slices.Contains([]string{"int8", "uint64"}, c.Model.Name) }
	conformOnGPU(t, slices.DeleteFunc(integerCases(t), isLikeAnother))
}

func TestGPUFunctions(t *testing.T) {
	t.Parallel()
	functions, check := functionsCase()
	c, results := onGPU(t, functions, grid.H100, gpu.Float32), verify.Values{}
	got := c.load(c.module.One, 1).run()
	for _, v := range ir.Assigned(c.Model.Outputs) {
		results[v] = got.get(v)
	}
	check(t, "GPU", results)
}

func TestGPULongSums(t *testing.T) {
	t.Parallel()
	c := onGPU(t, longSums(t), grid.H100, gpu.Float32)
	c.tolerance = longSumTolerance
	c.checkOutputs(c.module.One, 1, c.Model.Outputs)
}

// TestGPUPrecisions takes positive factors, with which any bias in rounding adds up.
func TestGPUPrecisions(t *testing.T) {
	t.Parallel()
	product := newCase(compile(t, "net Product { input a [130, 301], b [301, 132]; output y = matmul(a, b) }"), 1, 1)
	for _, v := range product.Model.Inputs {
		for i, x := range product.Values[v] {
			product.Values[v][i] = math.Abs(x)
		}
	}
	for precision, tolerance := range map[gpu.Precision]float64{gpu.Float32: 6e-7, gpu.TF32: 2e-4, gpu.BFloat16: 1.5e-3} {
		t.Run(precision.String(), func(t *testing.T) {
			c := onGPU(t, product, smallDevice, precision)
			c.tolerance = tolerance
			c.assemble()
			c.checkOutputs(c.module.One, 1, c.Model.Outputs)
		})
	}
}

// TestGPUSchedules has a net for each schedule that small random ones miss, and checks that its step takes it.
func TestGPUSchedules(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		name, schedule string
		device         grid.Device
		batch          int
		source         string
	}{
		{"overlapping pools", `\+\d+ Σ3`, grid.H100, 2, `input x [3, 9, n <= 12]; target t [4]
			output y = x |> conv(4, 1) |> maxpool(3, stride: 2, pad: 1) |> avgpool([3, 2], stride: 1) |> tanh |> global_avgpool
			loss mse(y, t); train sgd(rate: 0.1), batch: 2`},
		{"split products", `Σ\d+ \d+\] tiles`, smallDevice, 5, `input x [4, 12, 12]; target t [5]
			output y = x |> conv(8, 3, pad: 1) |> tanh |> flatten |> dense(20) |> dense(5); loss mse(y, t); train sgd(rate: 0.1), batch: 16`},
		{"split sums", `Σ\d+ \d+\] teams`, grid.H100, 3, `input x [2, 20, 20]; target t [4]
			output y = x |> conv(4, 1) |> batchnorm |> tanh |> global_avgpool; loss mse(y, t); train sgd(rate: 0.1), batch: 64`},
		{"causal attention", `133 Σ4 133\] teams`, grid.H100, 1, `input x [133, 4]; target t [133, 4]
			output y = attend(dense(x, 4), x, x, causal: true); loss mse(y, t); train sgd(rate: 0.1), batch: 2`},
		{"time in one launch", `through`, grid.H100, 2, `input x [3, 4]; target t [3, 64]
			output y = lstm(x, 64); loss mse(y, t); train sgd(rate: 0.1), batch: 16`},
		{"launches for each step of time", `for each of`, smallDevice, 2, `input x [n <= 3, 4]; target t [n, 64]
			output y = gru(x, 32, bidirectional: true); loss mse(y, t); train sgd(rate: 0.1), batch: 8192`},
	} {
		t.Run(row.name, func(t *testing.T) {
			c := onGPU(t, newCase(compile(t, "net N {"+row.source+"}"), 1, row.batch), row.device, gpu.Float32)
			c.expectSchedule(c.module.Step, row.schedule)
			c.assemble()
			c.checkTraining(row.batch)
		})
	}
}

// TestGPUStepsRepeatAndHalt relies on blocks running in another order each time.
func TestGPUStepsRepeatAndHalt(t *testing.T) {
	t.Parallel()
	c := onGPU(t, newCase(compile(t, `net N {
	input x [30] class(9)
	target t class(3)
	output y = x |> embedding(8) |> dropout(0.1) |> dense(12) |> flatten |> batchnorm |> dense(3)
	loss cross_entropy(y, t)
	train adam(rate: 0.1), batch: 256
}`), 1, 6), grid.H100, gpu.Float32)
	first, second, halted := c.load(c.module.Step, 6).run(), c.load(c.module.Step, 6).run(), c.load(c.module.Step, 6)
	halted.check(c.card.Write(halted.regions[plan.Settings]+uint64(gpu.HaltOffset), []byte{1}))
	halted.run()
	before := c.given()
	for _, v := range ir.Assigned(c.Model.Training.Updates) {
		if !slices.Equal(first.get(v), second.get(v)) {
			t.Errorf("%s differs between two runs", v.Name)
		}
		if !slices.Equal(halted.get(v), before[v]) {
			t.Errorf("%s has changed in a halted step", v.Name)
		}
	}
}

// TestGPUScatters has too many choices for each to look at every term. One index is frequent, as padding is.
func TestGPUScatters(t *testing.T) {
	t.Parallel()
	embedding := newCase(compile(t, `net Embedding {
	input x [41] class(900)
	target t [33]
	output y = sum(embedding(x, 33), 0)
	loss mse(y, t)
	train momentum(rate: 0.1, weight_decay: 0.1), batch: 256
}`), 1, 5)
	for i, tokens := 0, embedding.Values[embedding.Model.Inputs[0]]; i < len(tokens); i += 2 {
		tokens[i] = 7
	}

	g, model := ir.NewGraph(), &ir.Model{Name: "Windows"}
	terms := &ir.Variable{Name: "terms", Role: ir.Input, Shape: ir.Batched(20, 3)}
	indices := &ir.Variable{Name: "indices", Role: ir.Input, Type: ir.Int, Classes: 4, Shape: terms.Shape}
	sums, windows := &ir.Variable{Name: "sums", Role: ir.Output, Shape: ir.Batched(4, 22)}, ir.Select(3, 0, -1, 1)
	windows[2].Steps[2] = 1
	model.Inputs = []*ir.Variable{terms, indices}
	model.Outputs = []ir.Assign{{To: sums, Value: g.Scatter(g.Read(terms), g.Read(indices), 1, sums.Shape, windows)}}

	for _, scatter := range []*testCase{embedding, newCase(model, 1, 2)} {
		c := onGPU(t, scatter, smallDevice, gpu.Float32)
		c.expectSchedule(cmp.Or(c.module.Step, c.module.One), "owners")
		c.checkAll()
	}
}

func TestGPURefusesFewBits(t *testing.T) {
	model := compile(t, "net N { input x [4]; output y = dense(x, 2) }")
	model.Stored.Codes = map[*ir.Variable]*ir.Variable{model.Weights[0]: {Type: ir.Int8}}
	if _, err := gpu.Compile(model, gpu.Float32, nil); err == nil || !strings.Contains(err.Error(), "only float32 weights") {
		t.Errorf("got %v", err)
	}
}
