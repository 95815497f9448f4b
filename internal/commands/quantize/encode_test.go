package quantize

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

func normal(random *rand.Rand, count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func drawMatrix(axis, along int, sizes ...int) *matrix {
	v := &ir.Variable{Role: ir.Parameter, Shape: ir.Dims(sizes...)}
	values := normal(rand.New(rand.NewPCG(1, 2)), v.Shape.Len())
	return &matrix{Variable: v, axis: axis, along: along, values: func() []float32 { return values }}
}

// errorsOf returns each decoded element less the matrix's own.
func errorsOf(m *matrix, c safetensors.Coded) []float32 {
	decoded := make([]float32, len(m.values()))
	c.Decode(decoded)
	for i, value := range m.values() {
		decoded[i] -= value
	}
	return decoded
}

func TestSearchedScalesBeatThoseThatCutNothingOff(t *testing.T) {
	for _, m := range []*matrix{drawMatrix(0, 1, 8, 96), drawMatrix(1, 0, 64, 8), drawMatrix(0, 1, 4, 64, 3, 3)} {
		for to, most := range map[safetensors.StoredType]float64{
			safetensors.AsInt8: 1, safetensors.AsInt4: 0.85, safetensors.AsTernary: 0.85, safetensors.AsBinary: 1.001,
		} {
			s := m.storage(to)
			searched, err := m.encode(&s)
			if err != nil || s.Type != to {
				t.Fatalf("%s as %s became %s: %v", m.Shape, to, s.Type, err)
			}
			if ratio := finiteEnergy(errorsOf(m, searched)) / finiteEnergy(errorsOf(m, s.Encode(m.values()))); ratio > most {
				t.Errorf("%s as %s has %.3f of the plain squared error", m.Shape, to, ratio)
			}
		}
	}
}

func TestRoundingLeavesNoBias(t *testing.T) {
	const channels, inputs, examples = 32, 256, 100
	m := drawMatrix(0, 1, channels, inputs)
	s := m.storage(safetensors.AsInt4)
	measure := func() (bias, spread float64) {
		coded, err := m.encode(&s)
		if err != nil {
			t.Fatal(err)
		}
		errors := errorsOf(m, coded)
		for channel := range slices.Chunk(errors, inputs) {
			sum := 0.0
			for _, e := range channel {
				sum += float64(e)
			}
			bias += sum * sum
		}
		return bias, finiteEnergy(errors)
	}
	blindBias, blindSpread := measure()

	same := func(value float64) *marginal {
		return &marginal{offset: ir.Affine{Steps: []int{0, 0}}, sums: []float64{value * examples}, examples: examples}
	}
	m.uses = []use{{shape: m.Shape, element: ir.Affine{Steps: m.Shape.Strides()}, mean: same(1), square: same(2), gain: same(1), coincidence: new(coincidence)}}
	if bias, spread := measure(); bias > blindBias/10 || spread > 1.05*blindSpread {
		t.Errorf("the squared bias goes from %.3g to %.3g, and the other squared errors from %.3g to %.3g", blindBias, bias, blindSpread, spread)
	}
}

func TestAMatrixTakesTheNarrowestTypeThatHoldsIt(t *testing.T) {
	large := drawMatrix(0, 1, 4, 4)
	large.values()[5] = -1e5
	for _, test := range []struct {
		*matrix
		to, want safetensors.StoredType
		block    int
	}{
		{drawMatrix(0, 1, 4, 784), safetensors.AsInt4, safetensors.AsInt4, 56},
		{drawMatrix(0, 1, 4, 33), safetensors.AsInt4, safetensors.AsInt8, 0},
		{drawMatrix(0, 1, 4, 12), safetensors.AsBinary, safetensors.AsTernary, 0},
		{drawMatrix(0, 1, 9, 1), safetensors.AsInt8, safetensors.AsFloat32, 0},
		{large, safetensors.AsFloat16, safetensors.AsFloat32, 0},
		{large, safetensors.AsBFloat16, safetensors.AsBFloat16, 0},
	} {
		if s := test.storage(test.to); s.Type != test.want || s.Block != test.block {
			t.Errorf("%s as %s: got %s in blocks of %d", test.Shape, test.to, s.Type, s.Block)
		}
	}
}

func TestRangesClipOnlyWhereThatLowersTheError(t *testing.T) {
	span := func(values []float32) (low, high float64) {
		x := &tensor{gain: 1}
		x.add(values)
		d, ok := distributionOf([]*tensor{x})
		if !ok {
			return math.NaN(), math.NaN()
		}
		g := d.static(safetensors.Rounding{})
		return -float64(g.Zero) * g.scale, float64(math.MaxUint8-g.Zero) * g.scale
	}
	many := normal(rand.New(rand.NewPCG(1, 2)), 1<<20)
	if low, high := span(append(many, 7)); low > -3.8 || high < 3.8 || high > 6.5 {
		t.Errorf("a million normal values and a 7 span %v to %v", low, high)
	}
	if low, high := span([]float32{0, 1, 2, 4}); low != 0 || high < 4.9 {
		t.Errorf("four values up to 4 span %v to %v", low, high)
	}
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		if low, _ := span([]float32{1, float32(bad)}); !math.IsNaN(low) {
			t.Errorf("%v is given a range", bad)
		}
	}
}
