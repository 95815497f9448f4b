package elaborate_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// The digests are of PyTorch's results and gradients, as layer in testdata/pytorch.py prints them.
func TestSimilarityAgreesWithPyTorch(t *testing.T) {
	for _, c := range []struct {
		layer           string
		shape           []int
		value, gradient float64
	}{
		{"euclidean_norm(x, 1)", []int{3, 4}, -8.13549987442, 1.18189757308},
		{"l2_normalise(x)", []int{3, 3, 4}, 1.21285076167, -11.3526021697},
		{"cosine_similarity(x[0], x[1, 0])", []int{3}, 1.58634589743, -0.238008720721},
		{"contrastive_loss(x[0], x[1], [1, 0, 0], margin: 2)", []int{}, -0.839389760497, 0.0840260201934},
		{"triplet_loss(x[0], x[1], x[2], margin: 0.2)", []int{}, -0.643376865675, -0.106879189814},
		{"kl_divergence(log_softmax(x[0]), softmax(x[1]))", []int{}, -0.391738530253, -0.0568891251954},
		{"gaussian_kl(x[0], x[1])", []int{}, -4.15507977909, -0.507180415691},
	} {
		t.Run(c.layer, reference{
			Layer:  c.layer,
			Shapes: map[string][]int{"x": {3, 3, 4}, "y": c.shape},
			Want:   map[string]float64{"y": c.value, "x'": c.gradient},
		}.checkLayer)
	}
}

func TestSimilarityIsFiniteAtZero(t *testing.T) {
	for loss, want := range map[string]float64{
		"euclidean_norm(w)":                     0,
		"sum(l2_normalise(w))":                  0,
		"cosine_similarity(w, x)":               0,
		"contrastive_loss(w, w * x, 0)":         0.5,
		"kl_divergence(log_softmax(w), [0, 1])": math.Ln2,
	} {
		n := build(t, 1, "", "input x [2]; param w [2] = 0; output y = w * x; loss "+loss)
		near(t, loss, n.loss(), 1e-7, want)
		if g := digest(n.gradient("w")); math.IsNaN(g) || math.IsInf(g, 0) {
			t.Errorf("the gradient of %s is %v", loss, n.gradient("w"))
		}
	}
}

func TestGaussianSampleDrawsOnlyInTraining(t *testing.T) {
	n := build(t, 4000, "", "input x; param centre = 3; output y = gaussian_sample(centre + 0 * x, log(4)); loss (y - 3) ** 2")
	mean, variance := stat.MeanVariance(n.output(), nil)
	near(t, "the mean and variance in prediction", []float64{mean, variance}, 1e-9, 3, 0)
	near(t, "the variance in training", n.loss(), 0.05, 4)
}
