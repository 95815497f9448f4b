package elaborate_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/netc/netc/ir"
)

const lengthBound = 13

// TestLengthsAgreeWithFixedShapes runs each layer at every length that it allows, beside a net that is fixed at that length.
func TestLengthsAgreeWithFixedShapes(t *testing.T) {
	const sequence, signal, image = "%s, 4", "2, %s", "2, %s, %s"
	for _, c := range []struct {
		shape, layer string
		shortest     int
	}{
		{sequence, "dense(x, 3) |> layernorm |> softmax(axis: 0) |> mean(axis: 0)", 1},
		{sequence, "variance(x, 0) + amax(x, 0) + mean(x) + mean(x, 1)[0]", 1},
		{sequence, "x[-1] * x[-3, 1] + x[1]", 3},
		{sequence, "x[:-1] * x[1:]", 2},
		{sequence, "x[-3:] * x[:3] + x[-1:-4:-1]", 4},
		{sequence, "x[::-1] * x", 1},
		{sequence, "x[::-2, 1:] + x[::2, :-1]", 1},
		{sequence, "x[-2:1:-3]", 4},
		{sequence, "x[:floor(shape(x)[0] / 2)] * x[shape(x)[0] - 2]", 2},
		{sequence, "concat(x[:2], x, x[-1:], broadcast([1, 2, 3, 4], 1, 4))", 2},
		{sequence, "reshape(x, -1, 2, 2) |> transpose(0, 2, 1) |> flatten |> reshape(-1, 2)", 1},
		{sequence, "reshape(x, 1, shape(x)[0], -1, 1) |> squeeze |> split(2, axis: 1) |> concat(axis: 1)", 2},
		{sequence, "x * (1 - shape(x)[0] / 3) + shape(x)[0] ** 2 + shape(x)[0] % 4 + ceil(shape(x)[0] / 5)", 1},
		{sequence, "matmul(transpose(x), x)", 1},
		{sequence, "lstm(x, 2, bidirectional: true)", 1},
		{sequence, "gru(x, 2, layers: 2)[-1]", 1},
		{sequence, "x |> sinusoidal_positions |> learned_positions(20)", 1},
		{sequence, "encoder(x, 2, 3, causal: true, padding: x[:, 0] > 0.5)", 1},
		{sequence, "attention(x[-1:], 2, memory: x)", 1},
		{sequence, "cross_entropy(x, softmax(x * x)) + mse(x, sin(x)) + binary_cross_entropy(mean(sigmoid(x), 0), [0, 1, 1, 0])", 1},
		{signal, "conv(x, 3, 3, stride: 2) |> conv(2, 2, stride: 2, pad: 1) |> maxpool(2)", 5},
		{signal, `conv(x, 2, 4, pad: "same") + causal_conv(x, 2, 3, dilation: 2) + x`, 1},
		{signal, `conv(x, 2, 3, pad: 2, pad_mode: "reflect") + conv(x, 2, 3, pad: 2, pad_mode: "circular")`, 3},
		{signal, `conv_transpose(x, 2, 4, stride: 2, pad: "same") + upsample(x, 2, "linear") + upsample(x)`, 1},
		{signal, "avgpool(x, 3, stride: 2, pad: 1, count_pad: false) |> batchnorm |> groupnorm(2)", 1},
		{signal, "pad(x, [[0, -shape(x)[1] % 4]], value: 2) |> reshape(2, -1, 4)", 1},
		{signal, `pad(x, [[(3 - shape(x)[1] % 3) % 3, 1]], "reflect")`, 3},
		{signal, "softmax(pad(x, [[0, 13 - shape(x)[1]]]))[:, :shape(x)[1]]", 1},
		{signal, "local_response_norm(x, 2) |> local_contrast_norm(3)", 1},
		{image, "conv(x, 2, 3, pad: 1) |> batchnorm |> avgpool(2) |> upsample |> global_avgpool", 2},
		{image, `global_maxpool(x) + global_lppool(pad(x, 1, "replicate"), 2)`, 1},
	} {
		t.Run(c.layer, func(t *testing.T) {
			at := func(sizes ...string) *net {
				shape := fmt.Sprintf(c.shape, sizes[0])
				if c.shape == image {
					shape = fmt.Sprintf(c.shape, sizes[0], sizes[1])
				}
				return build(t, 2, "layer tested(x) { return "+c.layer+" }", "input x ["+shape+`]
					param gain = 1
					output y = tested(x * gain)
					target probe [shape(y)]
					loss mean(y * probe)`)
			}
			for length := c.shortest; length <= lengthBound; length++ {
				other := lengthBound + c.shortest - length
				varying, fixed := at(fmt.Sprint("n <= ", lengthBound), fmt.Sprint("m <= ", lengthBound)), at(fmt.Sprint(length), fmt.Sprint(other))
				if shortest := ir.Shortest(program(varying.Model).Nodes(), ir.FirstLength, lengthBound); shortest > c.shortest {
					t.Fatalf("the shortest length is %d, want at most %d", shortest, c.shortest)
				}
				varying.setLengths(length, other)
				agree(t, varying, fixed)
			}
		})
	}
}

func agree(t *testing.T, got, want *net) {
	t.Helper()
	if g, w := got.concrete(got.Outputs[0].To.Shape), want.concrete(want.Outputs[0].To.Shape); !g.Equal(w) {
		t.Fatalf("the result has the shape %s, want %s", g, w)
	}
	near(t, "y", got.output(), 1e-12, want.output()...)
	near(t, "the loss", got.loss(), 1e-12, want.loss()...)
	got.step()
	want.step()
	for _, v := range got.Weights {
		near(t, v.Name, got.value(v), 1e-8, want.value(want.variable(v.Name))...)
	}
	near(t, "x'", got.gradient("x"), 1e-7, want.gradient("x")...)
}

func TestBytesAndEmbeddings(t *testing.T) {
	const body = `
		input text [%s] byte
		target next [shape(text)] byte
		output logits = embedding(text, 3) |> gru(2) |> dense(256)
		loss cross_entropy(logits, next)`
	n := build(t, 2, "", fmt.Sprintf(body, "n <= 512"))
	if text, next := n.Inputs[0], n.Targets[0]; !text.IsByte || !next.IsByte || text.Classes != 256 || text.Type != ir.Int ||
		!next.Shape.Equal(ir.Shape{ir.Batch, ir.LengthDim(0, 512)}) || !reflect.DeepEqual(n.Lengths, ir.Lengths{{Name: "n", Bound: 512}}) {
		t.Errorf("text is %+v, next is %+v, and the lengths are %v", text, next, n.Lengths)
	}
	n.setLengths(5)
	near(t, "the loss", n.loss(), 1e-12, build(t, 2, "", fmt.Sprintf(body, "5")).loss()...)
	n.checkGradients()
}

func TestSparseTables(t *testing.T) {
	for body, want := range map[string]bool{
		"e = embedding(k, 2)":                                    true,
		"e = embedding(k[1:], 2)":                                true,
		"scan c in k { e = embedding(c, 2) }":                    true,
		"shared e = embedding(2); e = e(k) + e(k[0])":            true,
		"e = embedding(k, 2, sparse: false)":                     false,
		"e = embedding(k[::-1], 2)":                              false,
		"v = embedding(k, 2); e = dense(v, 5, weight: v.weight)": false,
	} {
		n := build(t, 2, "", "input k [n <= 9] class(5)\n"+body+"\noutput e; loss sum(e * e)")
		if n.Weights[0].Sparse != want {
			t.Errorf("%s: Sparse is not %t", body, want)
		}
		n.setLengths(4)
		n.checkGradients()
	}
}
