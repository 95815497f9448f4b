package onnx

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
)

// array is a tensor that is simply stored, batch and all.
type array struct {
	shape  []int
	values []float32
}

// remapped returns the array of a shape whose element at each point is a's at another.
func (a array) remapped(shape []int, source func(point []int) []int) array {
	result := array{shape, make([]float32, ir.Dims(shape...).Len())}
	for i := range result.values {
		point := make([]int, len(shape))
		for axis, stride := range ir.Dims(shape...).Strides() {
			point[axis] = i / stride % shape[axis]
		}
		result.values[i] = a.values[ir.Affine{Steps: ir.Dims(a.shape...).Strides()}.At(source(point))]
	}
	return result
}

func list(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",") + ","
}

// TestViews moves a tensor with an open batch about at random. The batch is 5, which no other size has as a factor.
func TestViews(t *testing.T) {
	const batch = 5
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		a := array{[]int{batch, 4, 1, 6}, make([]float32, batch*24)}
		for i := range a.values {
			a.values[i] = float32(i)
		}
		x, lines := floats("v0", a.shape, a.values...), []string{"input v0 n,4,1,6"}
		const steps = 8
		for i := range steps {
			var node string
			switch axis := random.IntN(len(a.shape)); {
			case i%2 == 0:
				order := random.Perm(len(a.shape))
				a, node = a.remapped(ir.Dims(a.shape...).Pick(order).Sizes(), func(point []int) []int {
					source := make([]int, len(point))
					for k, axis := range order {
						source[axis] = point[k]
					}
					return source
				}), fmt.Sprintf("Transpose v%d perm=%s", i, list(order))
			case a.shape[axis]%batch != 0 && random.IntN(2) == 0:
				start := random.IntN(a.shape[axis])
				lines = append(lines, fmt.Sprintf("ints s%d %d", i, start), fmt.Sprintf("ints e%d 1000", i), fmt.Sprintf("ints a%d %d", i, axis))
				a, node = a.remapped(ir.Dims(a.shape...).With(axis, a.shape[axis]-start).Sizes(), func(point []int) []int {
					point[axis] += start
					return point
				}), fmt.Sprintf("Slice v%d s%[1]d e%[1]d a%[1]d", i)
			default:
				a.shape = regrouped(random, a.shape)
				open := slices.IndexFunc(a.shape, func(size int) bool { return size%batch == 0 })
				lines = append(lines, fmt.Sprintf("ints s%d %s", i, list(slices.Replace(slices.Clone(a.shape), open, open+1, -1))))
				node = fmt.Sprintf("Reshape v%d s%[1]d", i)
			}
			lines = append(lines, fmt.Sprintf("v%d = %s", i+1, node))
		}
		output := fmt.Sprint("v", steps)
		net, err := settle(build(append(lines, "output "+output)...), "m.onnx", Options{Sample: x})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		compare(t, interpret(t, net, x), floats(output, a.shape, a.values...), 0)
	}
}

// regrouped splits each size into factors, and merges neighbours at random.
func regrouped(random *rand.Rand, shape []int) []int {
	result := []int{1}
	for _, size := range shape {
		for _, factor := range random.Perm(24) {
			for factor > 1 && size%factor == 0 {
				if size /= factor; random.IntN(2) == 0 {
					result = append(result, 1)
				}
				result[len(result)-1] *= factor
			}
		}
		result[len(result)-1] *= size
	}
	return result
}
