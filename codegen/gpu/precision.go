package gpu

import (
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/passes/grid"
)

// Precision is how tensor cores round the factors of a product. Memory and sums are always float32.
type Precision uint8

// The precisions.
const (
	Float32 Precision = iota // three products of TF32 parts, as accurate as float32
	TF32
	BFloat16
)

// form is how tensor cores multiply at one precision.
type form struct {
	name        string
	instruction string
	speed       float64 // beside that of TF32
	convert     func(w *writer, floats fragment) (parts []fragment)
	products    [][2]int // of which parts of the two factors, the smallest first

	// Tensor cores round their sums towards zero, which would add up over many terms.
	// So they may start afresh for each few, and leave the long sum to an ordinary addition.
	startsAfresh bool
}

const ofTF32 = "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"

var forms = [...]form{
	Float32:  {"float32", ofTF32, 1.0 / 3, splitInTwo, [][2]int{{1, 0}, {0, 1}, {0, 0}}, true},
	TF32:     {"tf32", ofTF32, 1, roundToTF32, [][2]int{{0, 0}}, false},
	BFloat16: {"bfloat16", "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", 2, packBFloat16, [][2]int{{0, 0}}, false},
}

// on returns a device as products of this form find it.
func (f form) on(d grid.Device) *grid.Device {
	d.Products *= f.speed
	if f.startsAfresh {
		d.LargestTile /= 2 // the parts of its factors take the other registers
	}
	return &d
}

// String returns the precision's name.
func (p Precision) String() string { return forms[p].name }

// ParsePrecision returns the precision that has a name.
func ParsePrecision(name string) (Precision, error) {
	i := slices.IndexFunc(forms[:], func(f form) bool { return f.name == name })
	if i < 0 {
		return Float32, fmt.Errorf("the precision must be %s, %s or %s, not %q", Float32, TF32, BFloat16, name)
	}
	return Precision(i), nil
}

// splitInTwo returns the leading 11 bits of each float and the rest. It rounds with integers, which is faster than
// converting; where that spoils a NaN, the rest still has it. An infinity leaves NaN too.
func splitInTwo(w *writer, floats fragment) []fragment {
	var high, low fragment
	for _, x := range floats {
		rounded := w.compute(narrow, "and.b32", "%s, 0xffffe000", w.compute(narrow, "add.s32", "%s, 0x1000", x))
		high = append(high, rounded)
		low = append(low, w.compute(narrow, "sub.rn.f32", "%s, %s", x, rounded))
	}
	return []fragment{high, low}
}

// roundToTF32 makes up for the bits that tensor cores drop, which are on average half of the last place that they keep.
// A product does that in one instruction where rounding takes two, to within 0.7 of that place, and leaves exact numbers exact.
func roundToTF32(w *writer, floats fragment) []fragment {
	const halfAPlace = 0x1p-11 * math.Ln2 // of the average mantissa
	var rounded fragment
	for _, x := range floats {
		rounded = append(rounded, w.compute(narrow, "mul.rn.f32", "%s, 0f%08X", x, math.Float32bits(1+halfAPlace)))
	}
	return []fragment{rounded}
}

// packBFloat16 pairs terms that the instruction takes for neighbours. They are not, but both factors agree.
func packBFloat16(w *writer, floats fragment) []fragment {
	var pairs fragment
	for pair := range slices.Chunk(floats, 2) {
		pairs = append(pairs, w.compute(narrow, "cvt.rn.bf16x2.f32", "%s, %s", pair[1], pair[0]))
	}
	return []fragment{pairs}
}

// multiply adds to a sum the product of two times eight rows and eight columns.
func (f form) multiply(w *writer, sum fragment, upper, lower, columns []fragment) {
	from, to := sum, sum
	if f.startsAfresh {
		from = slices.Repeat(fragment{w.register(word{})}, len(sum))
		to = fragment{w.fresh(narrow), w.fresh(narrow), w.fresh(narrow), w.fresh(narrow)}
	}
	for _, parts := range f.products {
		a, b, c := upper[parts[0]], lower[parts[0]], columns[parts[1]]
		for k := 0; k < len(c); k += 2 {
			w.emit("%s %s, %s, %s, %s", f.instruction, list(to...), list(a[k], b[k], a[k+1], b[k+1]), list(c[k], c[k+1]), list(from...))
			from = to
		}
	}
	for i := 0; f.startsAfresh && i < len(sum); i++ {
		w.emit("add.rn.f32 %s, %[1]s, %s", sum[i], to[i])
	}
}
