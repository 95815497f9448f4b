package conformance

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/ir"
)

var little = binary.LittleEndian

// fill draws an operand's bytes from a range, mostly from its ends.
func (k *bareKernel) fill(operand, low, high int) int {
	random := rand.New(rand.NewPCG(uint64(operand), uint64(len(k.memory[operand]))))
	for i := range k.memory[operand] {
		k.memory[operand][i] = byte([]int{low, low, high, high, low + random.IntN(high+1-low)}[random.IntN(5)])
	}
	return operand
}

func (k *bareKernel) integer(operand int, at []int) int64 {
	var bits [8]byte
	copy(bits[:], k.at(operand, at))
	return k.Operands[operand].Type.Wrap(int64(little.Uint64(bits[:])))
}

func addFloat(to []byte, x float32) {
	little.PutUint32(to, math.Float32bits(math.Float32frombits(little.Uint32(to))+x))
}

// TestNarrowMoves reads and writes each narrow type with every tail, and in every way that lanes can lie in memory.
func TestNarrowMoves(t *testing.T) {
	t.Parallel()
	var kernels []*bareKernel
	for length := 1; length <= 19; length++ {
		for i, strides := range [][]int{{length + 3, 1}, {1, 0}, {2 * length, 2}, {1, 3}, {5 * length, 5}} {
			own := []ir.Type{ir.Int8, ir.Uint16, ir.Uint8, ir.Int16}[(length+i)%4]
			for _, to := range []ir.Type{ir.Int, []ir.Type{ir.Int16, ir.Uint8}[(length+i)%2]} {
				k := newBareKernel(fmt.Sprint(own, " to ", to, strides), 1, 0, 3, length)
				from := k.fill(k.operand(own, strides...), 1, 254)
				kernels = append(kernels, k.store(k.expr(ir.Cast, to, k.read(from)), []int{length + 2, 1}, func(want []byte, at []int) {
					copy(want, little.AppendUint64(nil, uint64(k.integer(from, at))))
				}))
			}
		}
	}
	runBare(t, slices.Concat(kernels, halfKernels(), gatherKernels()))
}

func halfValue(t ir.Type, bits uint16) float32 {
	if t == ir.BFloat16 {
		return math.Float32frombits(uint32(bits) << 16)
	}
	sign, exponent, mantissa := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch exponent {
	case 0:
		return float32(sign * math.Ldexp(mantissa, -24))
	case 31:
		return math.Float32frombits(uint32(bits>>15)<<31 | 0xff<<23 | uint32(mantissa)<<13)
	}
	return float32(sign * math.Ldexp(1024+mantissa, exponent-25))
}

// halfKernels copy and convert all floats of 16 bits, but for converting signalling NaNs, on which machines differ.
func halfKernels() (kernels []*bareKernel) {
	for _, t := range []ir.Type{ir.BFloat16, ir.Float16} {
		for _, stride := range []int{0, 1, 2} {
			for _, isCast := range []bool{false, true} {
				k := newBareKernel(fmt.Sprint(t, " by ", stride), 0, 0, 1<<16+7)
				from := k.operand(t, stride)
				for i := range k.Axes[0].Size {
					bits := uint16(i)
					if isCast && t == ir.Float16 && bits&0x7fff > 0x7c00 {
						bits |= 0x200
					}
					little.PutUint16(k.at(from, []int{i}), bits)
				}
				value, want := k.read(from), func(want []byte, at []int) { copy(want, k.at(from, at)) }
				if isCast {
					value, want = k.expr(ir.Cast, ir.Float, value), func(want []byte, at []int) {
						little.PutUint32(want, math.Float32bits(halfValue(t, little.Uint16(k.at(from, at)))))
					}
				}
				kernels = append(kernels, k.store(value, []int{1}, want))
			}
		}
	}
	return kernels
}

// gatherKernels look up rows of bytes, with the lanes along a row and across the rows.
func gatherKernels() (kernels []*bareKernel) {
	const rows, width = 19, 21
	for along, strides := range [][]int{{1, rows}, {width, 1}} {
		k := newBareKernel("gather", along, 0, rows, width)
		table, indices := k.fill(k.operand(ir.Int8, width, 1), -128, 127), k.operand(ir.Int, 1, 0)
		k.Operands[table].Strides[0] = 0
		for row := range rows {
			little.PutUint32(k.at(indices, []int{row, 0}), uint32(row*7%rows))
		}
		value := k.read(table)
		k.Exprs[value].Via, k.Exprs[value].Scale = indices, width
		kernels = append(kernels, k.store(value, strides, func(want []byte, at []int) { want[0] = k.memory[table][at[0]*7%rows*width+at[1]] }))
	}
	return kernels
}

// productShape gives the strides of two factors and of their product.
type productShape struct {
	name            string
	vector, reduced int
	sizes           []int
	a, b, result    []int
}

func productShapes() (shapes []productShape) {
	for n := 1; n <= 17; n++ {
		m, depth := 1+n*5%9, 1+n*7%11
		wide := n + n%4*24
		shapes = append(shapes,
			productShape{"matrix", 1, 1, []int{m, wide, depth}, []int{depth, 0, 1}, []int{0, 1, wide}, []int{wide, 1, 0}},
			productShape{"dots", 2, 1, []int{m, depth, wide}, []int{wide, 0, 1}, []int{0, wide, 1}, []int{depth, 1, 0}})
	}
	return append(shapes,
		productShape{"deep", 1, 1, []int{13, 64, 300}, []int{300, 0, 1}, []int{0, 1, 64}, []int{64, 1, 0}},
		productShape{"windows", 1, 2, []int{14, 19, 4, 3}, []int{4, 0, 1, 4}, []int{0, 1, 57, 19}, []int{19, 1, 0, 0}},
		productShape{"depthwise", 1, 1, []int{9, 21, 3}, []int{21, 1, 21}, []int{0, 1, 21}, []int{21, 1, 0}},
		productShape{"unshared", 0, 1, []int{21, 40}, []int{1, 21}, []int{1, 21}, []int{1, 0}},
		productShape{"one sum", 0, 1, []int{150}, []int{1}, []int{1}, []int{0}})
}

func TestProductsOfWordsAreExact(t *testing.T) {
	t.Parallel()
	var kernels []*bareKernel
	for i, shape := range productShapes() {
		for j, signed := range []ir.Type{ir.Int8x4, ir.Int7x4} {
			k := newBareKernel(fmt.Sprint(shape.name, " of ", signed), shape.vector, shape.reduced, shape.sizes...)
			k.Accumulates = i%3 == 0
			if (i/2+j)%2 == 1 {
				shape.a, shape.b = shape.b, shape.a
			}
			u := k.fill(k.operand(ir.Uint8x4, shape.a...), 0, 255)
			s := k.fill(k.operand(signed, shape.b...), []int{-128, -64}[j], []int{127, 64}[j])
			sum := k.expr(ir.Sum, ir.Int, k.expr(ir.Mul, ir.Int, k.read(u), k.read(s)))
			kernels = append(kernels, k.store(sum, shape.result, func(want []byte, at []int) {
				for b := range ir.WordBytes {
					little.PutUint32(want, little.Uint32(want)+uint32(int32(k.at(u, at)[b])*int32(int8(k.at(s, at)[b]))))
				}
			}))
		}
	}
	runBare(t, kernels)
}

// TestDecodedProducts multiplies by the high nibbles of bytes, less a zero point and times a scale. All sums are small and whole.
func TestDecodedProducts(t *testing.T) {
	t.Parallel()
	var kernels []*bareKernel
	for i, shape := range productShapes() {
		k := newBareKernel(shape.name, shape.vector, shape.reduced, shape.sizes...)
		if i%4 == 3 {
			shape.a, shape.b = shape.b, shape.a
		}
		perRow := slices.Clone(shape.b)
		clear(perRow[len(perRow)-shape.reduced:])
		x, codes, scales := k.operand(ir.Float, shape.a...), k.fill(k.operand(ir.Uint8, shape.b...), 0, 255), k.operand(ir.Float, perRow...)
		for _, operand := range []int{x, scales} {
			for at := 0; at < len(k.memory[operand]); at += ir.Float.Size() {
				addFloat(k.memory[operand][at:], float32(at%7-3))
			}
		}
		nibble := k.expr(ir.ShiftRight, ir.Int, k.expr(ir.Cast, ir.Int, k.read(codes)), k.constant(ir.Int, 4))
		centred := k.expr(ir.Sub, ir.Float, k.expr(ir.Cast, ir.Float, nibble), k.constant(ir.Float, 8))
		sum := k.expr(ir.Sum, ir.Float, k.expr(ir.Mul, ir.Float, k.read(x), k.expr(ir.Mul, ir.Float, centred, k.read(scales))))
		if shape.name == "matrix" && !k.IsProduct() {
			t.Errorf("%s is not taken for a product", k.name)
		}
		kernels = append(kernels, k.store(sum, shape.result, func(want []byte, at []int) {
			float := func(operand int) float32 { return math.Float32frombits(little.Uint32(k.at(operand, at))) }
			addFloat(want, float(x)*float32(k.integer(codes, at)>>4-8)*float(scales))
		}))
	}
	runBare(t, kernels)
}
