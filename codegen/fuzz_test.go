package codegen_test

import (
	"bytes"
	"fmt"
	"go/format"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
)

// FuzzSource expects a report or a package, whatever the text. It starts from the nets of the manual.
func FuzzSource(f *testing.F) {
	for _, page := range []string{"language", "sequences", "optimisers", "neurons"} {
		text, err := os.ReadFile("../docs/" + page + ".md")
		if err != nil {
			f.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```netc\n(.*?)```").FindAllSubmatch(text, -1) {
			f.Add(string(block[1]))
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, "import") {
			t.Skip("it would read other files")
		}
		if model := accepted(t, source); model != nil {
			generate(t, source, model)
		}
	})
}

// FuzzComposition reaches what changed bytes seldom do: nets that are odd, but accepted.
func FuzzComposition(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		source := compose(t, seed)
		generate(t, source, accepted(t, source))
	})
}

// compose adds random statements to a net, and keeps each that leaves it accepted.
func compose(t *testing.T, seed uint64) string {
	c := composer{Rand: rand.New(rand.NewPCG(seed, 0)), names: []string{"x"}}
	body, end := "input x "+c.pick(shapes)+"\ninput k "+c.pick(shapes[:3])+" class(3)\n", ""
	source := func(body, end string) string { return "net N {\n" + body + "output " + c.last() + "\n" + end + "}\n" }
	for range 4 + c.IntN(12) {
		name := fmt.Sprint("v", len(c.names))
		longer := body + strings.ReplaceAll(c.fill(c.pick(statements)), "Y", name) + "\n"
		if c.names = append(c.names, name); accepted(t, source(longer, end)) != nil {
			body = longer
		} else {
			c.names = c.names[:len(c.names)-1]
		}
	}
	for _, ending := range []string{"loss sum(tanh(X))", c.pick(endings), c.pick(endings)} {
		if longer := end + c.fill(ending) + "\n"; accepted(t, source(body, longer)) != nil {
			end = longer
		}
	}
	return source(body, end)
}

// accepted returns nil for a source that is rightly refused.
func accepted(t *testing.T, source string) *ir.Model {
	model, err := elaborate.Source("fuzz.net", []byte(source))
	if err != nil && strings.Contains(err.Error(), ": internal error: ") {
		t.Fatalf("%v\n%s", err, source)
	}
	return model
}

func generate(t *testing.T, source string, model *ir.Model) {
	t.Log(source)
	verify := func(program, pass string, result fmt.Stringer) {
		if p, ok := result.(passes.Verifier); ok {
			if err := p.Verify(); err != nil {
				t.Fatalf("%s after %s: %v", program, pass, err)
			}
		}
	}
	target := []string{"AVX512", "AVX2", "NEON"}[len(source)%3]
	pkg, err := codegen.Generate(model, codegen.Options{Package: "p", Runtime: "rt", Target: target, Trace: verify})
	if err != nil {
		if !strings.Contains(err.Error(), "needs more than") {
			t.Fatal(err)
		}
		return
	}
	for _, file := range pkg.Files {
		if file.Name != "netc_steps.go" {
			continue
		}
		if formatted, err := format.Source(file.Data); err != nil || !bytes.Equal(formatted, file.Data) {
			t.Errorf("%s is not as gofmt leaves it (%v)", file.Name, err)
		}
	}
}

type composer struct {
	*rand.Rand
	names []string
}

func (c *composer) pick(choices []string) string { return choices[c.IntN(len(choices))] }

func (c *composer) last() string { return c.names[len(c.names)-1] }

var hole = regexp.MustCompile(`\b[XWNAB]\b`)

// fill puts the newest value for X, any value for W, a size for N, an axis for A and a condition for B.
func (c *composer) fill(template string) string {
	return hole.ReplaceAllStringFunc(template, func(kind string) string {
		return c.pick(map[string][]string{
			"X": {c.last()}, "W": c.names, "N": {"1", "1", "2", "2", "3", "4", "17"}, "A": {"0", "1", "-1"}, "B": {"true", "false"},
		}[kind])
	})
}

var shapes = []string{
	"", "[1]", "[4]", "[n <= 6]", "[1, 1]", "[3, 4]", "[n <= 7, 4]", "[2, n <= 9]", "[n <= 1, 2]", "[n <= 4, m <= 3]",
	"[2, 4, 4]", "[1, 5, 1]", "[17, 3, 3]", "[2, n <= 5, 4]", "[16, 8, 8]",
}

var statements = strings.Split(`Y = X + W
Y = X * X - W / N
Y = X ** N
Y = X ** W
Y = X % N
Y = X > W
Y = X * 0
Y = where(X < W, W, N)
Y = maximum(X, W) |> floor
Y = stop_gradient(X) + W
Y = gelu(X)
Y = log(sigmoid(X))
Y = prelu(X, B)
Y = straight_through(X, sign)
Y = softmax(X, A)
Y = cumsum(X, A)
Y = sum(X, A, B)
Y = mean(X)
Y = amax(X, A, B)
Y = is_max(X, A)
Y = argmax(X, A, B)
Y = one_hot(X, A)
Y = transpose(X)
Y = flatten(X)
Y = reshape(X, N, -1)
Y = broadcast(X, N, shape(X))
Y = broadcast(N, shape(X))
Y = X[A]
Y = X[::-N]
Y = X[:, A:]
Y = X[:-1]
Y = concat(X, W, axis: A)
Y = concat(X, X, N)
Y = extend(X, [A], [A], N)
Y = pad(X, N, "reflect")
Y = pad(X, N)
Y = matmul(X, W)
Y = matmul(X, transpose(X))
Y = dense(X, N, B)
Y = dense(X, N, weight_norm: B, frozen: B)
Y = dense(X, N) |> dense(N)
shared sY = dense(shape(X)[-1]); Y = sY(sY(X))
param Y [shape(X)]
param wY [N, N]; Y = matmul(X, transpose(wY))
param wY; Y = wY * X
buffer Y [shape(X)]; if training { update Y = sum(X, [], batch: true) }
Y = conv(X, N, N, N, N)
Y = conv(X, N, 3, pad: 1)
Y = conv(X, 16, 3, pad: "same", dilation: N)
Y = depthwise_conv(X, N, N)
Y = conv_transpose(X, N, N, N)
Y = causal_conv(X, N, N, stream: B)
Y = maxpool(X, N, N, ceil_mode: B)
Y = avgpool(X, N, N, 1, count_pad: B)
Y = max_unpool(maxpool(X, 2), X, 2)
Y = global_avgpool(X)
Y = upsample(X, N, "linear")
Y = upsample(X, N)
Y = batchnorm(X, frozen: B)
Y = layernorm(X)
Y = groupnorm(X, N)
Y = dropout(X)
Y = random_shift(X, 1)
Y = random_flip(X, A)
Y = standardise(fill_missing(X))
Y = embedding(k, N, sparse: B)
Y = embedding(k, 1) * X
Y = take(X, k, A)
Y = take_along(X, as_class(W, N), A)
Y = scatter_add(X, as_class(X, N), A)
Y = rows(X, as_class(W, N))
Y = positions(shape(X)[A]) + X
Y = top_indices(X, N)
Y = rnn(X, N, bidirectional: B)
Y = gru(X, N, stream: B)
Y = attention(X, N, causal: B)
scan v in X { state Y = N; update Y = tanh(Y + sum(v)) }
scan v in X, stream: B { state Y [shape(v)]; update Y = v }
scan v in X { state Y [shape(v)]; update Y = Y }
scan v in X, u in W { state Y [shape(v)], oY [shape(v)]; tY = Y; update Y = oY * u; update oY = tY + v }
scan v in X { state Y [shape(v)]; update Y = concat(Y[1:], v[:1]) }
scan v in X { state Y [shape(v)]; update Y = softmax(Y[::-1] + v) }
scan v in X { Y = dropout(v) + W }
state Y [shape(X)]; oY = Y; update Y = X + oY
neurons Y [N]: tanh; X, 1 -> Y
neurons Y [2]; X[0] -> Y[0]; W -> Y[1] = N, frozen: B
over i < N, j < shape(X)[0] { Y[N * i + j] += X[j] }
over i < N, j < N { Y[i] += X[i + j] * W[j] }
Y = X; gradient Y { W' = sum(Y') }`, "\n")

var endings = []string{
	"output W", "output o = k", "output c = N", "loss mean(W * W)", "loss cross_entropy(X, k)", "entry e { output W }",
	"train sgd, batch: N", "train nesterov, gradients: clip_norm(1)", "train lbfgs", "train rmsprop, constraint: max_norm(N)",
	`train adamw, batch: "all", penalty: l1(N)`, "objective W { loss sum(X) }",
}
