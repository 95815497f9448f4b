package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
)

// integerNet applies every operation to integers that it joins from 16-bit parts. It gives a small remainder
// of each result, so that no tolerance hides a wrong bit. TYPE stands for their type, and OTHER for another.
const integerNet = `
layer joined(parts) {
	return TYPE(sum(uint64(parts) * uint64([1, 65536, 4294967296, 281474976710656]), -1))
}

layer rest(x) {
	return int16(int64(x) % 251)
}

net Integers {
	input a [3, 19, 4] class(65536), b [3, 19, 4] class(65536), k [3, 19] class(19), own [n <= 5] TYPE, real [19]
	x = joined(a)
	y = joined(b)
	output arithmetic = rest(concat(x + y, x - y, x * y, -x, abs(x), sign(x), maximum(x, y), minimum(x, y), x ** 3 + 1))
	output divided = rest(concat(quotient(x, y), x % y, fmod(x, y), quotient(x, 7), quotient(x, 8), power(x, TYPE(uint8(y)))))
	output bits = rest(concat(bitwise_and(x, y), bitwise_or(x, y), bitwise_xor(x, y), opposite(x)))
	output chosen = rest(concat(where(x < y, x, y + 1), where(x >= y, x, 3), where(x == y, y, x * (y != 0))))
	output converted = rest(OTHER(x) * OTHER(y))
	output reduced = rest(concat(sum(x, 0), amax(x, 0), min(x, axis: 0), sum(x, 1), amax(y, 1), sum(broadcast(y[0, 0], 9))))
	output best = argmax(x)
	output moved = rest(concat(gather(x, k, 1), scatter_add(x, k, 1), cumsum(x), pad(x[:, ::2], [[4, 5]], value: 7), take(x, int8(y[0]) % 23 - 3, 1)))
	output product = rest(matmul(x, transpose(y)))
	output numbers = float(x) / 2 ** BITS
	root = 2 ** (BITS / 4 - 1)
	output truncated = rest(TYPE(abs(real) * root * root * root * root))
	output passed = own + TYPE(n)
}`

func integerCases(t *testing.T) (cases []*testCase) {
	ends := []float64{0, 0, 1, 1<<15 - 1, 1 << 15, 1<<16 - 1, 1<<16 - 1, 1 << 7}
	for i, own := range ir.IntegerTypes {
		other := ir.IntegerTypes[(i+3)%len(ir.IntegerTypes)]
		names := strings.NewReplacer("TYPE", own.String(), "OTHER", other.String(), "BITS", fmt.Sprint(own.Bits()))
		c := newCase(compile(t, names.Replace(integerNet)), uint64(i), 3, 1)
		c.Model.Name, c.Model.Doc = own.String(), ""
		random := rand.New(rand.NewPCG(uint64(i), 3))
		for _, v := range c.Model.Inputs[:2] {
			for k := 0; k < len(c.Values[v]); k += 4 {
				low, high := ends[random.IntN(len(ends))], ends[random.IntN(len(ends))]
				if random.IntN(3) > 0 {
					copy(c.Values[v][k:], []float64{low, high, high, []float64{high, low}[random.IntN(2)]})
				}
			}
		}
		cases = append(cases, c)
	}
	return cases
}

func TestIntegers(t *testing.T) {
	t.Parallel()
	wild := newCase(compile(t, `net Wild {
	input x [37]
	far = concat(x * 2 ** 31, x * 2 ** 63, x * 2 ** 64, x / 0, sqrt(x))
	output narrow = concat(int32(far) % 251, int8(far), uint16(far) % 251)
	output wide = int16(concat(int64(far) % 251, int64(uint64(far) % 251), uint32(far) % 251))
}`), 1, 3)
	learning := newCase(compile(t, `net Learning {
	input start, end int64, x [4]
	target y int32
	state count = int64(0)
	update count = count + 2 ** 40 + 1
	output p = dense(x, 1)[0] * (end + 3 - int8(start)) + count % 7
	loss mse(p, y)
}`), 1, 3, 1)
	conform(t, append(integerCases(t), wild, learning))
}
