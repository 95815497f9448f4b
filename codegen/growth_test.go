package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/passes/elaborate"
)

// growing holds the bodies of nets in which $n is a count of layers, parts, inputs or outputs, or a hundredth of the edges.
var growing = []struct{ name, body string }{
	{"chain", "input x [16]; y = x; for i in range($n) { y = y |> dense(16) |> relu }"},
	{"residual", "input x [16]; y = x; for i in range($n) { y = y + (y |> dense(16) |> batchnorm |> relu) }"},
	{"concat", "input x [16]; p = []; for i in range($n) { p = append(p, tanh(dense(x, 4))) }; y = dense(concat(p), 16)"},
	{"slices", "input x [16]; h = dense(x, $n); y = 0; for i in range($n) { y = tanh(y + h[i]) }"},
	{"inputs", "input $names; y = concat($names) |> standardise |> dense(16)"},
	{"outputs", "input x [16]; y = dense(x, $n); p = []; for i in range($n) { p = append(p, y[i]) }; output $names = p"},
	{"full", "input x [$n]; neurons y [100]: tanh; x -> y"},
	{"sparse", "const n = 10 * $n; input x [n]; neurons y [n]: tanh; for i in range(n) { for k in range(10) { x[(7 * i + k) % n] -> y[i] } }"},
}

// BenchmarkGrowth compiles each net, with training, at two sizes. The greater should take ten times the time and memory.
func BenchmarkGrowth(b *testing.B) {
	for _, net := range growing {
		for _, n := range []int{1000, 10_000} {
			names := make([]string, n)
			for i := range names {
				names[i] = fmt.Sprint("v", i)
			}
			body := strings.NewReplacer("$names", strings.Join(names, ", "), "$n", fmt.Sprint(n)).Replace(net.body)
			b.Run(fmt.Sprint(net.name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					model, err := elaborate.Source("growth.net", []byte("net N {\n"+body+"\noutput y\nloss mean(y * y)\n}"))
					if err == nil {
						_, err = codegen.Generate(model, codegen.Options{Package: "p", Runtime: "rt"})
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
