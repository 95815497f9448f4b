package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file converts products and convolutions of codes.

// The axes along which the operands of a product may have a scale and a zero point for each index.
const (
	alongRows    = -2
	alongColumns = -1
	alongFilters = 0
)

func qLinearMatMul(n *node) tensor {
	return n.requantised(matmul(n.dequantised(0, alongRows), n.dequantised(3, alongColumns)), 6, n.input(0))
}

// sumsBias returns a bias of 32 bits as floats. Its scale is the product of those of the operands at inputs 0 and 3.
func (n *node) sumsBias(i int) tensor {
	scale := n.parameter(1, 1).apply("*", n.parameter(4, 1)).rounded().shapedFor(n.input(i), -1)
	return grid{scale, scale.scalar(0)}.dequantise(n.input(i))
}

func qLinearConv(n *node) tensor {
	operands := []tensor{n.dequantised(0, 1), n.dequantised(3, alongFilters)}
	if n.has(8) {
		operands = append(operands, n.sumsBias(8))
	}
	return n.requantised(convolve(n.on(operands...)), 6, n.input(0))
}

// qGemm gives floats if the result has no scale.
func qGemm(n *node) tensor {
	units := alongColumns
	if n.flag("transB") {
		units = alongRows
	}
	y := gemm(n.on(n.dequantised(0, alongRows), n.dequantised(3, units)))
	if n.has(6) {
		y = y.apply("+", n.sumsBias(6).by("*", n.float("alpha", 1)))
	}
	if !n.has(7) {
		return y
	}
	return n.requantised(y, 7, n.input(0))
}

// plusInput adds an optional input.
func (n *node) plusInput(y tensor, i int) tensor {
	if n.has(i) {
		return y.apply("+", n.input(i))
	}
	return y
}

func matMulIntegerToFloat(n *node) tensor {
	a, b := n.input(0), n.input(1)
	return n.plusInput(matmul(n.grid(a, 2, 4, alongRows).dequantise(a), n.grid(b, 3, 5, alongColumns).dequantise(b)), 6)
}

func dynamicQuantiseMatMul(n *node) tensor {
	g := dynamicGrid(n.input(0))
	b := n.input(1)
	return n.plusInput(matmul(g.dequantise(g.quantise(n.input(0), safetensors.U8)), n.grid(b, 2, 3, alongColumns).dequantise(b)), 4)
}

// dynamicQuantiseLSTM has its weights transposed, with scales for each direction or for each of its units.
func dynamicQuantiseLSTM(n *node) []value {
	const firstScale = 8
	lstm := n.on()
	lstm.Output = n.Output
	lstm.inputs = slices.Clone(n.inputs[:min(firstScale, len(n.inputs))])
	for k := range 2 {
		codes := n.ranked(1+k, 3)
		scale := firstScale + 2*k
		shape := fixedSizes(codes.length(0), 1, n.input(scale).atoms.Len()/max(codes.length(0), 1))
		g := grid{n.parameter(scale, 1).reshape(shape), n.input(scale + 1).cast(floatKind).reshape(shape)}
		lstm.inputs[1+k] = g.dequantise(codes).transpose(0, 2, 1)
	}
	return lstmCell.convert(lstm)
}

func matMulNBits(n *node) tensor {
	if n.has(4) {
		panic(term.Refusal("g_idx is not supported"))
	}
	padded := n.ranked(1, 2).unpacked("the weights", n.int("bits", 4))
	if units := n.int("N", 0); padded.length(0) != units {
		panic(term.Refusef("the weights %s do not have N = %d rows", n.input(1), units))
	}
	codes := padded.merge(1, padded.rank()).run(1, 0, n.int("K", 0))
	return n.plusInput(matmul(n.input(0), n.packedGrid(codes, 2, 3, 1).dequantise(codes).transpose(1, 0)), 5)
}

// integerOperator describes MatMulInteger or ConvInteger.
type integerOperator struct {
	aAxis, bAxis int // along which a zero point may vary
	product      func(n *node) tensor
	terms        func(b tensor) int // of each sum
}

var (
	matMulInteger = integerOperator{alongRows, alongColumns, matMul, func(b tensor) int { return b.size(b.axis(-min(b.rank(), 2))).Size }}
	convInteger   = integerOperator{1, alongFilters, convolve, func(b tensor) int { return b.dims().Len() / max(b.length(b.axis(0)), 1) }}
)

// operands takes the zero points off a node's inputs, and multiplies each by a scale.
func (op integerOperator) operands(n *node, aScale, bScale tensor) (a, b tensor) {
	a, b = n.input(0), n.input(1)
	a = grid{aScale, n.parameter(2, 0).shapedFor(a, op.aAxis)}.dequantise(a)
	b = grid{bScale.shapedFor(b, op.bAxis), n.parameter(3, 0).shapedFor(b, op.bAxis)}.dequantise(b)
	return a, b
}

// convert multiplies floats, which the compiler makes bytes of. Where those could round a sum that is wanted exactly,
// it takes the second operand digit by digit.
func (op integerOperator) convert(n *node) tensor {
	one := n.parameter(leftOut, 1)
	a, rest := op.operands(n, one, one)
	base := ir.ExactIntegers / math.MaxUint8 / max(op.terms(rest), 1)
	switch {
	case !n.usedExactly[n.Output[0]] || base > math.MaxUint8:
		return op.product(n.on(a, rest)).as(safetensors.I32)
	case base < 2 && n.GetOpType() == "ConvInteger":
		panic(term.Refusef("sums of %d terms may not fit 32 bits", op.terms(rest)))
	case base < 2:
		return op.product(n.on(a.as(safetensors.I32), rest.as(safetensors.I32)))
	}
	base = min(base, math.MaxInt8)
	total := one.scalar(0).as(safetensors.I32)
	for place := 1; place <= math.MaxUint8; place *= base {
		digits := rest.by("fmod", float64(base))
		rest = rest.apply("-", digits).by("/", float64(base))
		sums := op.product(n.on(a, grid{one, one.scalar(0)}.dequantise(digits.as(safetensors.I8))))
		total = total.apply("+", sums.as(safetensors.I32).by("*", float64(place)))
	}
	return total
}

// multiply converts Mul. A product of integers that is cast and scaled becomes one of its operands' own floats.
func multiply(n *node) []value {
	for i := 0; i < 2 && len(n.inputs) == 2; i++ {
		if y, ok := n.scaledProduct(i, 1-i); ok {
			return []value{y}
		}
	}
	return arithmetic("*")(n)
}

// scaledProduct moves the factor at one input into the operands of the integer product at another, if it can.
func (n *node) scaledProduct(sums, factor int) (tensor, bool) {
	cast := n.producer(sums, "Cast")
	if cast == nil || !n.input(sums).kind.IsFloat() {
		return tensor{}, false
	}
	op := matMulInteger
	product := cast.producer(0, "MatMulInteger")
	units := n.input(sums).rank() - 1
	if product == nil {
		op = convInteger
		product = cast.producer(0, "ConvInteger")
		units = 1
	}
	if product == nil || product.input(1).rank() < 2 {
		return tensor{}, false
	}
	aScale := n.parameter(leftOut, 1)
	bScale := n.input(factor)
	if scales := n.producer(factor, "Mul"); scales != nil {
		aScale, bScale = scales.input(0), scales.input(1)
	}
	if aScale.atoms.Len() > 1 || aScale.isKnown() && !bScale.isKnown() {
		aScale, bScale = bScale, aScale
	}
	y := n.input(sums)
	if n.input(factor).rank() > y.rank() || !aScale.variesOnlyAlong(noAxis, y) || !bScale.variesOnlyAlong(units, y) {
		return tensor{}, false
	}
	a, b := op.operands(product, aScale.reshape(nil).as(floatKind), bScale.merge(0, bScale.rank()).as(floatKind))
	return op.product(product.on(a, b)).as(y.kind), true
}

// variesOnlyAlong reports whether t, broadcast against y, is one number or has one for each index along an axis.
func (t tensor) variesOnlyAlong(axis int, y tensor) bool {
	t = t.raised(y.rank())
	varying := t.long(t.natural().order...)
	return t.batch() == unbatched && (len(varying) == 0 || len(varying) == 1 && varying[0] == axis && t.size(axis) == y.size(axis))
}
