package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
)

// netWriter writes the source of a random net, a statement at a time.
type netWriter struct {
	chooser
	t     *testing.T
	seed  uint64
	name  string
	lines []string

	// smooth leaves out functions with corners. Among very many elements, one would round to the other side.
	smooth bool
}

// tensor is a named value of the net, with the shape of one example.
type tensor struct {
	name  string
	shape []int
}

func (x tensor) String() string { return x.name }

func (x tensor) len() int { return ir.Dims(x.shape...).Len() }

func newNetWriter(t *testing.T, seed uint64) *netWriter {
	return &netWriter{chooser: chooser{rand.New(rand.NewPCG(seed, 5))}, t: t, seed: seed}
}

func (w *netWriter) line(format string, args ...any) {
	w.lines = append(w.lines, fmt.Sprintf(format, args...))
}

func (w *netWriter) model(lastLines ...string) *ir.Model {
	body := strings.Join(append(w.lines, lastLines...), "\n\t")
	return compile(w.t, fmt.Sprintf("net %s%d {\n\t%s\n}\n", w.name, w.seed, body))
}

// fresh returns a name that the next line may declare.
func (w *netWriter) fresh(prefix string) string { return fmt.Sprint(prefix, len(w.lines)) }

// begin names the net and declares its input.
func (w *netWriter) begin(name string, shape ...int) tensor {
	w.name = name
	w.line("input x %s", list(shape...))
	return tensor{"x", shape}
}

// let names an expression, and asks the compiler for its shape.
func (w *netWriter) let(format string, args ...any) tensor {
	name := w.fresh("h")
	w.line(name+" = "+format, args...)
	return tensor{name, w.model("output " + name).Outputs[0].To.Shape.Example().Sizes()}
}

func list[T any](items ...T) string {
	return strings.ReplaceAll(fmt.Sprint(items), " ", ", ")
}

func (c chooser) oneIn(n int) bool { return c.IntN(n) == 0 }

// between returns a number from low to high, both included.
func (c chooser) between(low, high int) int { return low + c.IntN(high-low+1) }

func (c chooser) divisor(n int) int {
	d := c.between(1, n)
	for n%d != 0 {
		d--
	}
	return d
}

func (w *netWriter) activation() string {
	if w.smooth || w.oneIn(2) {
		return pick(w.chooser, "tanh", "tanh", "silu", "gelu", `gelu(approximate: "tanh")`, "softplus", "sigmoid", "sin")
	}
	return pick(w.chooser, "relu", "relu", "relu", "relu6", "leaky_relu(slope: 0.1)", "abs", "clamp(low: -0.7, high: 1.1)")
}

// weightOptions are the last arguments of a dense or convolutional layer.
func (w *netWriter) weightOptions() string {
	return pick(w.chooser, "", "", "", "", ", bias: false", ", weight_norm: true", ", frozen: true")
}

func (w *netWriter) batchnorm() string {
	return pick(w.chooser, "batchnorm", "batchnorm", "batchnorm(momentum: 0.3, epsilon: 0.01)", "batchnorm(frozen: true)")
}

// finish returns x, and trains on it with some loss and optimiser for batches of the given size.
func (w *netWriter) finish(x tensor, batch int) {
	w.line("output features = %s", x)
	if len(x.shape) > 1 && w.oneIn(3) {
		w.line("target t %s", list(x.shape...))
		w.line("param gain %s = 1", list(x.shape[len(x.shape)-1]))
		w.line("loss mse(%s * gain, t)", x)
	} else {
		w.head(x)
	}
	// Adam would magnify the rounding of a gradient whose terms cancel, but for a large epsilon.
	optimiser := pick(w.chooser, "sgd(", "sgd(momentum: 0.5, ", "momentum(", "momentum(weight_decay: 0.1, ", "nesterov(",
		"nesterov(weight_decay: 0.1, ", "adam(epsilon: 1e-4, ", "adam(beta1: 0.8, weight_decay: 0.1, epsilon: 1e-4, ")
	w.line("train %srate: 0.003), batch: %d", optimiser, batch)
}

func (w *netWriter) head(x tensor) {
	units := 1 + w.size(20)
	vector, class := list(units), fmt.Sprintf("class(%d)", units)
	w.line("z = flatten(%s) |> dense(%d)", x, units)
	head := pick(w.chooser, []struct{ target, output, loss string }{
		{class, "softmax(z)", "cross_entropy(z, t)"},
		{class, "log_softmax(z)", "nll_loss(y, t)"},
		{vector, "softmax(z)", "cross_entropy(z, t / sum(t))"},
		{vector, "z", "mse(y, t)"},
		{vector, "z", "mae(y, t)"},
		{vector, "sigmoid(z)", "binary_cross_entropy(y, t)"},
		{vector + " class(2)", "z", "logistic_loss(y, t)"},
	}...)
	w.line("target t %s", head.target)
	w.line("output y = %s", head.output)
	w.line("loss %s", head.loss)
}
