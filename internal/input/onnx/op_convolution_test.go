package onnx

import "testing"

// TestAveragePoolCounts holds PyTorch's values, which the specification's formulas give too. A window counts its
// padding, if asked to, but never what ceil_mode adds beyond that. ONNX Runtime 1.24 and onnx.reference each miss some.
func TestAveragePoolCounts(t *testing.T) {
	x := floats("x", []int{1, 1, 6, 1}, 12, 24, 36, 48, 60, 72)
	for attributes, want := range map[string][]float32{
		"kernel_shape=3,1 strides=3,1 pads=1,0,1,0 count_include_pad=1":             {12, 48},
		"kernel_shape=3,1 strides=3,1 pads=1,0,1,0 count_include_pad=1 ceil_mode=1": {12, 48, 36},
		"kernel_shape=3,1 strides=3,1 pads=1,0,0,0 count_include_pad=1 ceil_mode=1": {12, 48, 72},
		"kernel_shape=3,1 strides=2,1 pads=0,0,1,0 count_include_pad=1":             {24, 48, 44},
		"kernel_shape=3,1 strides=2,1 auto_pad=SAME_UPPER count_include_pad=1":      {24, 48, 44},
		"kernel_shape=3,1 strides=2,1 count_include_pad=1 ceil_mode=1":              {24, 48, 66},
		"kernel_shape=4,1 strides=3,1 pads=1,0,1,0 ceil_mode=1":                     {24, 54, 72},
		"kernel_shape=2,1 strides=3,1 pads=0,0,1,0 count_include_pad=1 ceil_mode=1": {18, 54},
	} {
		t.Run(attributes, func(t *testing.T) {
			net := must(settle(build("input x 1,1,6,1", "y = AveragePool x "+attributes, "output y"), "m.onnx", Options{}))
			compare(t, interpret(t, net, x), floats("y", []int{1, 1, len(want), 1}, want...), 1e-6)
		})
	}
}
