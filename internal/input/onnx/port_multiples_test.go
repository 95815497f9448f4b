package onnx

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// TestBoundsMatchFixedSizes compares one net for all sizes with a net for each.
func TestBoundsMatchFixedSizes(t *testing.T) {
	pyramid := `half = MaxPool x kernel_shape=3,3 pads=1,1,1,1 strides=2,2; quarter = MaxPool half kernel_shape=3,3 auto_pad=SAME_UPPER strides=2,2
		floats twice 4 1,1,2,2; up = Resize quarter twice twice; mixed = Add half up
		top = Resize mixed twice twice; y = Concat x top axis=1`
	const toMultiple = "shape = Shape x; minus = Neg shape; ints grain 1,1,4,8; rest = Mod minus grain; ints none 0,0,0,0;"
	for nodes, multiple := range map[string]int{
		pyramid: 4,
		strings.ReplaceAll(pyramid, "y =", "z =") + `; ints rows 1,-1,2; cells = Transpose z perm=0,2,3,1; fine = Reshape cells rows; ints flat 1,-1,1
			coarse = Reshape mixed flat; both = Concat coarse coarse axis=2; y = Concat fine both axis=1`: 4,
		"ints line -1; flat = Reshape x line; sums = Softmax flat; shape = Shape x; y = Reshape sums shape":                                   1,
		"floats w 1,1,3,2 1,2,3,4,5,6; y = Conv x w auto_pad=SAME_UPPER strides=2,2":                                                          1,
		"floats w 1,1,3,2 1,2,3,4,5,6; y = Conv x w auto_pad=SAME_LOWER strides=2,2":                                                          1,
		"floats top 1 30; low = Sub x top; y = MaxPool low kernel_shape=7,2 auto_pad=SAME_LOWER strides=4,1":                                  1,
		toMultiple + "pads = Concat none rest axis=0; y = Pad x pads":                                                                         1,
		toMultiple + "pads = Concat none rest axis=0; wide = Pad x pads; sums = Softmax wide; y = Slice sums none shape":                      1,
		toMultiple + "ints two 2; ahead = Div rest two; behind = Sub rest ahead; pads = Concat ahead behind axis=0; y = Pad x pads mode=edge": 1,
		toMultiple + "ints full 1,1,30,40; lack = Sub full shape; pads = Concat lack none axis=0; floats fill 1 7; y = Pad x pads fill":       1,
		toMultiple + "real = Cast rest to=1; floats three 1 3; y = Div real three":                                                            1,
		"y = MaxPool x kernel_shape=7,2 auto_pad=SAME_UPPER strides=4,3":                                                                      1,
		"y = AveragePool x kernel_shape=5,3 auto_pad=SAME_UPPER strides=3,2":                                                                  1,
		"y = MaxPool x kernel_shape=3,2 pads=1,1,1,1 strides=2,3 ceil_mode=1":                                                                 1,
		"y = AveragePool x kernel_shape=3,3 pads=1,0,1,0 strides=2,2 ceil_mode=1 count_include_pad=1":                                         1,
	} {
		lines := slices.Concat([]string{"input x 1,1,h,w", "output y"}, strings.Split(strings.ReplaceAll(nodes, "\n", ";"), ";"))
		bounded, err := settle(build(lines...), "model.onnx", Options{Bounds: map[string]int{"h": 30, "w": 40}})
		if err != nil {
			t.Fatalf("%s: %v", nodes, err)
		}
		for _, length := range bounded.Model.Lengths[:2] {
			if max(length.Multiple, 1) != multiple {
				t.Errorf("%s: %s is a multiple of %d, want %d", nodes, length.Name, length.Multiple, multiple)
			}
		}
		for step := range 4 {
			h, w := multiple*(3+step), multiple*(7-step)
			x := make([]float32, h*w)
			for i := range x {
				x[i] = float32(i * 37 % 23)
			}
			given := floats("x", []int{1, 1, h, w}, x...)
			fixed := must(settle(build(lines...), "model.onnx", Options{Sizes: map[string]int{"h": h, "w": w}}))
			got, want := interpret(t, bounded, given)[0], interpret(t, fixed, given)[0]
			if fmt.Sprint(got.Shape, elements(got)) != fmt.Sprint(want.Shape, elements(want)) {
				t.Errorf("%s at %d×%d:\ngot  %v\nwant %v", nodes, h, w, elements(got), elements(want))
			}
		}
	}
}
