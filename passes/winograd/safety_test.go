package winograd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
)

// The beginnings of nets, which leave features h for a wide convolution to read.
const (
	picture  = "input x [3, 24, 24]; h = conv(x, 32, 1)\n"
	sequence = "input x [3, 96]; h = conv(x, 32, 1)\n"
	training = "\ntarget t [32]; loss mse(y, t); train sgd(rate: 0.1)"
)

func TestWhatIsShortened(t *testing.T) {
	const none, unscreened, screened = "", "one", "one direct"
	for _, test := range []struct{ why, body, want string }{
		{"a classifier", picture + "output y = conv(h, 32, 3) |> relu |> global_avgpool", unscreened},
		{"a strided shortcut", picture + "g = conv(h, 32, 3, pad: 1); output y = global_avgpool(conv(g, 8, 3, 2, 1) + conv(g, 8, 1, 2))", unscreened},
		{"a pooled sequence", sequence + "output y = causal_conv(h, 32, 5) |> global_maxpool", unscreened},
		{"dropout", sequence + "output y = conv(h, 32, 5) |> dropout(0.1) |> global_avgpool" + training, "one step"},
		{"a pool that drops a row", picture + "output y = conv(h, 32, 3) |> maxpool(3) |> global_avgpool", screened},
		{"a sequence behind a group norm", sequence + "output y = h |> groupnorm(4) |> gelu |> conv(32, 5)", unscreened},
		{"a stride", "input x [3, 40, 40]; output y = x |> conv(64, 1) |> conv(64, 3, stride: 2, pad: 1)", screened},
		{"a picture", picture + "output y = conv(h, 32, 3, pad: 1)", screened},
		{"a reflected picture", picture + `output y = conv(h, 32, 3, pad: 1, pad_mode: "reflect")`, screened},
		{"a decoder", picture + "output y = conv_transpose(h, 32, 4, stride: 2, pad: 1)", screened},
		{"a picture of any width", "input x [3, 24, n <= 99]; output y = x |> conv(32, 1) |> conv(32, 3, pad: 1)", screened},
		{"bytes, which are never extreme", "input x [3, 24, 24] byte; output y = float(x) / 255 |> conv(32, 1) |> conv(32, 3, pad: 1)", unscreened},
		{"a picture with its gaps filled", "input x [3, 24, 24]; output y = fill_missing(x, 0) |> conv(32, 1) |> conv(32, 3, pad: 1)", screened},
		{"an autoencoder", picture + "output y = h |> conv(32, 3, pad: 1) |> conv(3, 1); loss logistic_loss(y, sigmoid(x)); train sgd(rate: 0.1)", "one direct step"},

		{"raw data", "input x [32, 24, 24]; output y = conv(x, 32, 3) |> global_avgpool", none},
		{"a sequence", sequence + "output y = conv(h, 32, 5, pad: 2)", none},
		{"a norm of each of its steps", sequence + "output y = z_score(h, axis: 0) |> conv(32, 5)", none},
		{"a mask behind its group norm", sequence + "input mask [92]; output y = conv(groupnorm(h, 4), 32, 5) * mask", none},
		{"a stride along it", "input x [3, 400]; output y = x |> conv(128, 1) |> conv(128, 3, stride: 2, pad: 1)", none},
		{"a stride over a crop", "input x [3, 50, 50]; h = conv(x, 64, 1); output y = conv(h[:, :41, :41], 64, 3, stride: 2) |> global_avgpool", none},
		{"a stride of too many phases", "input x [3, 9000]; output y = x |> conv(64, 1) |> conv(64, 400, stride: 100) |> global_avgpool", none},
		{"one step of it", sequence + "output y = conv(h, 32, 5)[:, 40]" + training, none},
		{"a masked mean", sequence + "input mask [92]; output y = global_avgpool(conv(h, 32, 5) * mask)" + training, none},
		{"a masked maximum", sequence + "input bias [92]; output y = global_maxpool(conv(h, 32, 5) + bias)", none},
		{"a mask as a matrix", sequence + "input mask [92, 1]; output y = matmul(conv(h, 32, 5), mask)", none},
		{"a masked picture", picture + "input mask [24]; output y = conv(h, 32, 3, pad: 1) * mask", none},
		{"a masked filter", picture + "param w [32, 32, 3, 3]; output y = conv(h, 32, 3, pad: 1, weight: w * [1, 1, 0])", none},
		{"a window without padding", picture + "output y = conv(h, 32, 3, pad: [1, 0])", none},
		{"frames of a film", "input x [3, 4, 24, 24]; output y = x |> conv(32, 1) |> conv(32, [1, 3, 3], pad: [0, 1, 1])", none},
		{"a stream", "input x [3, 12, 24]; state past [32, 12, 2]; h = concat(past, conv(x, 32, 1), axis: 2); update past = h[:, :, -2:]; output y = conv(h, 32, 3, pad: [1, 0])", none},
	} {
		if got := shortened(t, test.body); got != test.want {
			t.Errorf("%s: got the programs %q, want %q", test.why, got, test.want)
		}
	}
}

// shortened names those of some programs in which a window is shortened, and the direct one if there is that.
func shortened(t *testing.T, body string) string {
	model, err := elaborate.Source("model.net", []byte("net N {\n"+body+"\n}"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	var before int
	passes.Compile(model, &plan.CPU, func(program, pass string, result fmt.Stringer) {
		p, isGraph := result.(ir.Program)
		if !isGraph {
			return
		}
		nodes := len(p.Nodes())
		if pass == "winograd" && (program == "direct" || nodes > before && slices.Contains([]string{"one", "stream", "step"}, program)) {
			names = append(names, program)
		}
		before = nodes
	})
	return strings.Join(names, " ")
}
