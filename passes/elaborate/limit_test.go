package elaborate_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestLossesLimitTheirTargets(t *testing.T) {
	for loss, want := range map[string]string{
		"logistic_loss(z, t)":                          "t: logistic_loss needs it to be from 0 to 1, or -1 []",
		"binary_cross_entropy(sigmoid(z), t / 255)":    "t: binary_cross_entropy needs it to be from 0 to 255 []",
		"binary_cross_entropy(softmax(z), 2 - t)":      "t: binary_cross_entropy needs it to be from 1 to 2 []",
		"binary_cross_entropy(sigmoid(z), x * 0.0625)": "x: binary_cross_entropy needs it to be from 0 to 16 []",
		"cross_entropy(flatten(z), flatten(t))":        "t: cross_entropy needs it to be from 0 to 1 []",
		"kl_divergence(log_softmax(z[1]), t[1])":       "t: kl_divergence needs it to be from 0 to 1 [{3 6 6}]",
		"contrastive_loss(z[0], z[1], t[0, 2])":        "t: contrastive_loss needs it to be from 0 to 1 [{0 3 6} {2 3 3}]",
		"logistic_loss(z[0, 0], float(k))":             "k: logistic_loss needs it to be from 0 to 1, or -1 []",
		"sum(z * in_range(steps[:, 1], 0, 5)[0])":      "steps: the net needs it to be from 0 to 5 [{1 2 2}]",
		"counts(z, t)":                         "t: counts needs it to be from 0 to 3.4028235e+38 []",
		"logistic_loss(z, t == 2)":             "",
		"logistic_loss(z, where(t < 0, 0, t))": "",
		"logistic_loss(z[0, :2], t[0, ::2])":   "",
		"logistic_loss(z[0, 0], yes)":          "",
		"mse(z, t)":                            "",
	} {
		n := build(t, 1, "layer counts(z, t) { return sum(exp(z) - z * in_range(t, 0, inf)) }",
			"input x [2, 3], steps [n <= 4, 2]; target t [2, 3], k class(3), yes class(2); output z = dense(x, 3); loss "+loss)
		var got []string
		for _, limit := range n.Limits {
			got = append(got, fmt.Sprint(limit.Of.Name, ": ", limit.Reason, " ", limit.Spans))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s has the limits %q, want %q", loss, got, want)
		}
	}
}
