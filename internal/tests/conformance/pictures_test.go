package conformance

import "testing"

// TestPicturesOfAnySize has a pyramid whose height must be a multiple of 4, and a width at which tiles and strides seldom come out even.
func TestPicturesOfAnySize(t *testing.T) {
	t.Parallel()
	model := compile(t, `net Pyramid {
	input x [2, h <= 50, w <= 45]
	fine = x |> conv(16, 1) |> tanh |> conv(16, 3, pad: 1) |> tanh
	coarse = fine |> maxpool([4, 1], ceil_mode: true) |> upsample([4, 1])
	output y = fine + coarse |> conv(2, 3, stride: 2, pad: "same")
	output cells = concat(flatten(y), flatten(x))
	output back = reshape(softmax(flatten(y, 1)), shape(y))
}`)
	if h, w := model.Lengths[0], model.Lengths[1]; h.Multiple != 4 || h.Bound != 48 || w.Multiple != 0 || !shortens(model) {
		t.Errorf("the lengths are %+v, and shortening is %t", model.Lengths, shortens(model))
	}
	sizes := []int{8, 10}
	conform(t, []*testCase{newCaseOf(model, func(_, _ int) int {
		size := sizes[0]
		sizes = sizes[1:]
		return size
	}, 1, 2, 1)})
}
