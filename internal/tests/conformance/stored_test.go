package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/rounding"
	"github.com/netc/netc/runtime/safetensors"
)

// storedNets write a net of each kind of layer. Most widths are multiples of 8, so that codes of any type fill their bytes.
var storedNets = []struct {
	name  string
	write func(width func(most int) int) string
}{
	{"Dense", func(width func(int) int) string {
		return fmt.Sprintf(`input x [%d]
			h = x |> dense(%d) |> relu
			param shared [24, 24] = uniform(-0.3, 0.3)
			g = h |> dense(24) |> dense(24, weight: shared) |> tanh |> dense(24, weight: shared)
			output y = dense(g, %d)`, width(160), width(80), width(40)+3)
	}},
	{"Convolution", func(width func(int) int) string {
		return fmt.Sprintf(`input x [3, 6, 5]
			a = x |> conv(%[1]d, 3, pad: 1) |> batchnorm |> relu
			b = a |> depthwise_conv(3, pad: 1) |> relu |> conv(%[1]d, 1)
			output y = relu(a + b) |> conv(%[2]d, 3, stride: 2, pad: 1) |> flatten |> dense(5)`, width(16), width(16))
	}},
	{"Attention", func(width func(int) int) string {
		return fmt.Sprintf(`input tokens [5] class(%d)
			output y = tokens |> embedding(%d) |> encoder(2, 16, dropout: 0) |> dense(7)`, width(40)+1, width(32))
	}},
	{"Recurrent", func(width func(int) int) string {
		return fmt.Sprintf(`input x [4, %d]
			output y = x |> lstm(%d) |> gru(8, bidirectional: true) |> dense(3)`, width(24), width(24))
	}},
}

// storing is how a case stores its weights and rounds its values.
type storing struct {
	safetensors.StoredType
	input     string // "", "dynamic" or "static"
	isExtreme bool   // most codes and most rounded values are at the ends of their ranges
}

func (how storing) exaggerates() bool { return how.isExtreme }

// storer chooses a case's scheme.
type storer interface {
	draw(*ir.Model, *rand.Rand) safetensors.Scheme
	exaggerates() bool
}

func TestStoredTypes(t *testing.T) {
	t.Parallel()
	storings := []storing{
		{safetensors.AsBFloat16, "", false}, {safetensors.AsFloat16, "", true},
		{safetensors.AsInt8, "static", false}, {safetensors.AsInt8, "static", true}, {safetensors.AsInt8, "dynamic", true},
		{safetensors.AsInt4, "dynamic", false}, {safetensors.AsTernary, "", false}, {safetensors.AsBinary, "", false},
	}
	var cases []*testCase
	for i, how := range storings {
		for k, net := range storedNets {
			if isSampled := how.StoredType == safetensors.AsInt8 && !how.isExtreme || (i+k)%len(storedNets) == 0; !isSampled && !*longRun {
				continue
			}
			random := rand.New(rand.NewPCG(*firstSeed, uint64(len(cases))))
			body := net.write(func(most int) int { return 8 + 8*random.IntN(most/8) })
			source := fmt.Sprintf("net %s_%s_%d {\n%s\n}", net.name, how.StoredType, i, body)
			cases = append(cases, newStoredCase(t, source, how, random))
		}
	}
	conform(t, cases)
}

// TestTrainingWithRounding checks the gradients, and that the loss of a step is that of the codes.
func TestTrainingWithRounding(t *testing.T) {
	t.Parallel()
	const source = `net Rounded_%s {
		input tokens [3] class(9)
		target z [2]
		y = tokens |> embedding(8) |> gru(8) |> flatten |> dense(16) |> tanh |> dense(2)
		output y
		loss mse(y, z)
		train adam(rate: 0.01)
	}`
	var cases []*testCase
	for _, how := range []storing{{safetensors.AsInt8, "static", false}, {safetensors.AsBinary, "dynamic", false}} {
		c := newStoredCase(t, fmt.Sprintf(source, how.StoredType), how, rand.New(rand.NewPCG(*firstSeed, 0)))
		in := c.Interpreter(c.Batches[0])
		checker{t, c.Model.Name}.close("the loss in training", narrow(in.Value(c.Model.Training.Loss)), in.Value(c.Model.Loss), valueTolerance, 0)
		cases = append(cases, c)
	}
	conform(t, cases)
}

// TestStoredPackages checks what a program sees of packages that were built for one net in float32, bfloat16 and int4.
func TestStoredPackages(t *testing.T) {
	t.Parallel()
	const source = "testdata/stored/model.net"
	w := newWorkspace(t)
	for name, how := range map[string]storing{"half": {safetensors.AsBFloat16, "", false}, "coded": {safetensors.AsInt4, "", false}} {
		declared := compileFile(t, source)
		model, err := rounding.Apply(declared, how.draw(declared, rand.New(rand.NewPCG(1, 0))))
		w.check(err)
		w.generate(name, model)
	}
	w.test("stored", source)
}

// newStoredCase draws the weights again if their few codes give every example a tie.
func newStoredCase(t *testing.T, source string, how storer, random *rand.Rand) *testCase {
	const attempts = 5
	for range attempts {
		if c := drawStoredCase(t, source, how, random); c.avoidTies(random) {
			return c
		}
	}
	t.Fatalf("every example has a tie:\n%s", source)
	return nil
}

func drawStoredCase(t *testing.T, source string, how storer, random *rand.Rand) *testCase {
	declared := compile(t, source)
	scheme := how.draw(declared, random)
	model, err := rounding.Apply(declared, scheme)
	if err != nil {
		t.Fatal(err)
	}
	model.Doc = fmt.Sprintln(source, scheme.Metadata())
	c := newCase(model, random.Uint64(), 7, 1)
	byName := map[string]*ir.Variable{}
	for _, v := range model.Weights {
		byName[v.Name] = v
	}
	for _, v := range declared.Weights {
		s := scheme.Weights[v.Name]
		if s == nil {
			continue
		}
		values := narrow(c.Values[v])
		coded := s.Encode(values)
		if how.exaggerates() {
			exaggerate(coded, values)
		}
		coded.Decode(values)
		c.Values[v] = widen(values)
		for _, tensor := range coded.Tensors(v.Name) {
			holder := byName[tensor.Name]
			if holder == v {
				holder = model.Stored.Codes[v]
			}
			c.Values[holder] = widen(tensor.Values())
		}
	}
	for name, r := range scheme.Roundings {
		if scale := byName[name+safetensors.ScaleSuffix]; !r.IsDynamic && how.exaggerates() {
			c.Values[scale] = []float64{0x1p-11}
		} else if !r.IsDynamic {
			c.Values[scale] = []float64{float64(float32(0.02))}
		}
	}
	return c
}

// draw chooses how each weight is stored, among the ways that its shape allows.
func (how storing) draw(model *ir.Model, random *rand.Rand) safetensors.Scheme {
	scheme := safetensors.Scheme{Weights: map[string]*safetensors.Storage{}, Roundings: map[string]safetensors.Rounding{}}
	for _, v := range model.Weights {
		s := &safetensors.Storage{Type: how.StoredType, Shape: v.Shape.Sizes()}
		if how.IsInteger() {
			s.Along, s.Axis, s.Block = 1, []int{0, 0, safetensors.NoAxis}[random.IntN(3)], []int{0, 0, 8}[random.IntN(3)]
			s.HasZeros, s.IsShort = random.IntN(3) == 0, random.IntN(2) == 0
		}
		if s.Check() != nil {
			s.Block = 0
		}
		if s.Check() != nil && len(s.Shape) > 1 {
			s.Along = 0
		}
		if s.Check() != nil {
			continue
		}
		scheme.Weights[v.Name] = s
		switch how.input {
		case "dynamic":
			s.Input = "rows"
			scheme.Roundings[s.Input] = safetensors.Rounding{IsDynamic: true, Zero: 128}
		case "static":
			s.Input = v.Name + ":input"
			scheme.Roundings[s.Input] = safetensors.Rounding{Zero: []int{0, 128, 97}[random.IntN(3)], IsShared: random.IntN(2) == 0}
		}
	}
	for _, site := range rounding.Sites(rounding.PredictionRoots(model)) {
		if site.Weight == nil && how.input != "" { // attention's operands
			r := safetensors.Rounding{IsDynamic: how.input == "dynamic", IsSigned: site.Arg == 1}
			if !r.IsSigned && !site.IsShares() {
				r.Zero = 128
			}
			scheme.Roundings[site.Name] = r
		}
	}
	return scheme
}

// exaggerate moves integers to the ends of their range, in long runs of one sign, on which a narrow sum would saturate.
// Floats become subnormal here and there.
func exaggerate(coded safetensors.Coded, values []float32) {
	for i := range values {
		if coded.Type.IsInteger() {
			values[i] = float32(math.Inf(i/11%2 - 1))
		} else if i%5 == 0 {
			values[i] *= 0x1p-14
		}
	}
	for i := range coded.Scales {
		coded.Scales[i] /= 4
	}
	coded.Round(values)
}

// avoidTies draws each example again until float32 must round all its values as the interpreter does,
// and reports whether it succeeded.
func (c *testCase) avoidTies(random *rand.Rand) bool {
	const margin, attempts = 2e-4, 400 // the first in steps: some twenty times the spacing of floats at the end of a byte
	size := slices.Max(c.Batches)
	for range attempts {
		in, isTied := c.Interpreter(size), map[int]bool{}
		for _, n := range verify.Roundings(c.Model.Outputs) {
			for i, steps := range in.Value(n.Args[0]) {
				if _, fraction := math.Modf(math.Abs(steps)); math.Abs(steps) < 256 && math.Abs(fraction-0.5) < margin {
					isTied[i/n.Shape.Example().Len()] = true
				}
			}
		}
		if len(isTied) == 0 {
			return true
		}
		kept := map[*ir.Variable][]float64{}
		for _, v := range c.Model.Inputs {
			kept[v] = c.Values[v]
		}
		c.DrawExamples(random, func(*ir.Variable) float64 { return random.NormFloat64() })
		for v, values := range kept {
			for i, value := range values {
				if !isTied[i/c.Shape(v).Len()] {
					c.Values[v][i] = value
				}
			}
		}
	}
	return false
}
