package elaborate_test

import "testing"

func TestRoundingToFewBits(t *testing.T) {
	x := []float64{-2, -0.25, 0.25, 0.75, 1.3, 200}
	for layer, want := range map[string][]float64{
		"fake_quantise(0.5)":                    {0, 0, 0, 1, 1.5, 127.5},
		"fake_quantise(0.5, 3)":                 {-1.5, 0, 0, 1, 1.5, 126},
		"fake_quantise(0.5, 1, bits: 2)":        {-0.5, 0, 0, 1, 1, 1},
		"fake_quantise(0.5, bits: 16)":          {0, 0, 0, 1, 1.5, 200},
		"quantise([1, 1, 1, 1, 0.1, 2], 7)":     {5, 7, 7, 8, 20, 107},
		"minimum(100) |> fake_quantise_dynamic": {-2, -0.4, 0.4, 0.8, 1.2, 100},
	} {
		n := build(t, 1, "", "input x [6]; output y = float(x |> "+layer+")")
		n.set("x", x...)
		near(t, layer, n.output(), 1e-6, want...)
	}
}

func TestGradientStopsOutsideTheCodes(t *testing.T) {
	n := build(t, 1, "", "input zero; output zero; param w [4] = [-0.8, -0.7, 1.2, 1.3]; param scale = 0.5"+
		"; loss sum(fake_quantise(w + zero, scale, 1, bits: 2)) + scale")
	n.set("zero", 0)
	near(t, "the gradient", n.gradient("w"), 0, 0, 1, 1, 0)
	near(t, "the scale's gradient", n.gradient("scale"), 0, 1)
}
