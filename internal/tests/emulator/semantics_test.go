package emulator_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/netc/netc/internal/tests/emulator"
)

// Where there is a GPU these tests run on it, and so hold the emulator to the hardware.

// Each body leaves %r0 in thread 5 of a warp.
var results = map[string]uint32{
	"sub.s32 %r0, %t, 7;":                     0xfffffffe,
	"div.s32 %r0, -7, 2;":                     0xfffffffd,
	"div.u32 %r0, -7, 2;":                     0x7ffffffc,
	"rem.s32 %r0, -7, %t;":                    0xfffffffe,
	"shr.s32 %r0, -8, 40;":                    0xffffffff,
	"shr.u32 %r0, -8, 28;":                    15,
	"shl.b32 %r0, %t, 32;":                    0,
	"min.u32 %r0, %t, -1;":                    5,
	"mul.hi.s32 %r0, %t, -1;":                 0xffffffff,
	"mul.hi.u32 %r0, %t, -1;":                 4,
	"brev.b32 %r0, %t;":                       0xa0000000,
	"clz.b32 %r0, %t;":                        29,
	"shf.l.wrap.b32 %r0, 0x80000000, %t, 1;":  11,
	"prmt.b32 %r0, 0x00008011, 0x22, 0x9410;": 0xff228011,

	"mul.wide.s32 %d0, %t, -1; mov.b64 {%r1, %r0}, %d0;":                    0xffffffff,
	"mov.b32 %r1, -1; cvt.u64.u32 %d0, %r1; mov.b64 {%r1, %r0}, %d0;":       0,
	"mov.b32 %r1, -1; cvt.s64.s32 %d0, %r1; mov.b64 {%r1, %r0}, %d0;":       0xffffffff,
	"st.shared.u8 [%s], 200; ld.shared.s8 %r0, [%s];":                       0xffffffc8,
	"mov.b32 %r0, -1; st.shared.u16 [%s], 0x8001; ld.shared.u16 %r0, [%s];": 0x8001,

	// 1+2⁻¹² squared, less 1+2⁻¹¹, is 2⁻²⁴ only if the product is not rounded.
	"fma.rn.f32 %r0, 0f3F800800, 0f3F800800, 0fBF801000;":               0x33800000,
	"max.f32 %r0, 0f7FC00000, 0f3F800000;":                              0x3f800000,
	"max.NaN.f32 %r0, 0f7FC00000, 0f3F800000; shr.u32 %r0, %r0, 22;":    0x1ff,
	"setp.ne.f32 %p0, 0f7FC00000, 0f00000000; selp.b32 %r0, 1, 2, %p0;": 2,
	"cvt.rmi.f32.f32 %r0, 0fBF000000;":                                  0xbf800000,
	"cvt.rni.s32.f32 %r0, 0f40200000;":                                  2,
	"cvt.rzi.s32.f32 %r0, 0f7F800000;":                                  0x7fffffff,
	"cvt.rzi.s32.f32 %r0, 0f7FC00000;":                                  0,
	"cvt.rzi.s64.f32 %d0, 0f7FC00000; mov.b64 {%r1, %r0}, %d0;":         0x80000000,
	"mov.b32 %r1, 0x3F801000; cvt.rna.tf32.f32 %r0, %r1;":               0x3f802000,
	"cvt.rn.bf16x2.f32 %r0, 0f3F808000, 0f3F818000;":                    0x3f803f82,

	"shfl.sync.bfly.b32 %r0, %t, 16, 31, -1;":                    21,
	"shfl.sync.down.b32 %r0, %t, 27, 31, -1;":                    5,
	"shfl.sync.up.b32 %r0, %t, 2, 0, -1;":                        3,
	"shfl.sync.idx.b32 %r0, %t, 2, 0x1c1f, -1;":                  6,
	"setp.lt.u32 %p0, %t, 3; vote.sync.ballot.b32 %r0, %p0, -1;": 7,

	// Lanes leave the loop one by one, and all must meet again for the shuffle.
	"mov.b32 %r0, 0; mov.b32 %r1, %t; again: add.s32 %r0, %r0, %r1; sub.s32 %r1, %r1, 1; setp.gt.s32 %p0, %r1, 0; " +
		"@%p0 bra again; shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1;": 10,
	// A copy of no bytes fills with zeros, whatever its source.
	"st.shared.b32 [%s], 9; mov.b32 %r1, 0; cp.async.ca.shared.global [%s], [%in+-4096], 4, %r1; cp.async.wait_all; " +
		"ld.shared.b32 %r0, [%s];": 0,
}

const keep = " st.global.b32 [%out], %r0;"

func TestInstructions(t *testing.T) {
	var bodies []string
	for body, want := range results {
		bodies = append(bodies, body+keep)
		output, err := run(t, emulator.Open(t), body+keep, 1, 32, nil)
		if err != nil || output[5] != want {
			t.Errorf("%s gives %#x and error %v, want %#x", body, output[5], err, want)
		}
	}
	assemble(t, bodies)
}

func TestApproximationsErrWithinTheirBound(t *testing.T) {
	input := make([]uint32, words)
	for i := range input {
		input[i] = math.Float32bits(float32(i+1) / 300)
	}
	output, err := run(t, strict(), "ld.global.b32 %r0, [%in]; tanh.approx.f32 %r0, %r0;"+keep, 1, words, input)
	check(t, err)
	worst := 0.0
	for i := range input {
		worst = max(worst, math.Abs(float64(math.Float32frombits(output[i]))/math.Tanh(float64(math.Float32frombits(input[i])))-1))
	}
	if worst < 0x1p-13 || worst > 0x1p-11 {
		t.Errorf("the worst relative error is %g", worst)
	}
}

// A layout maps a lane and the index of one of its values to a place in a column-major matrix. Each of the two is
// split into digits, lowest first, that have a size and a stride. The numbers are those of CUTLASS's traits for sm_80,
// which describe the fragments in other terms than the emulator does.
type layout struct{ lane, value [][2]int }

func (l layout) place(lane, value int) int {
	place := 0
	index := lane + 32*value
	for _, digit := range append(l.lane, l.value...) {
		place += index % digit[0] * digit[1]
		index /= digit[0]
	}
	return place
}

var sumLayout = layout{[][2]int{{4, 32}, {8, 1}}, [][2]int{{2, 16}, {2, 8}}}

// fragments loads twelve registers for each lane, runs an instruction, and stores the first four.
func fragments(instruction string) string {
	return "mad.wide.u32 %d0, %t, 48, %input; mad.wide.u32 %d1, %t, 16, %output; " +
		"ld.global.v4.b32 {%r0, %r1, %r2, %r3}, [%d0]; ld.global.v4.b32 {%r4, %r5, %r6, %r7}, [%d0+16]; " +
		"ld.global.v4.b32 {%r8, %r9, %r10, %r11}, [%d0+32]; " +
		instruction + " st.global.v4.b32 [%d1], {%r0, %r1, %r2, %r3};"
}

func mma(shape, types string) string {
	return fragments(fmt.Sprintf("mma.sync.aligned.%s.row.col.f32.%s.%[2]s.f32", shape, types) +
		" {%r0, %r1, %r2, %r3}, {%r4, %r5, %r6, %r7}, {%r8, %r9}, {%r0, %r1, %r2, %r3};")
}

func TestMatrixProducts(t *testing.T) {
	for _, c := range []struct {
		body           string
		depth, perWord int
		a, b           layout
	}{
		{
			mma("m16n8k8", "tf32"), 8, 1,
			layout{[][2]int{{4, 16}, {8, 1}}, [][2]int{{2, 8}, {2, 64}}},
			layout{[][2]int{{4, 8}, {8, 1}}, [][2]int{{2, 32}}},
		},
		{
			mma("m16n8k16", "bf16"), 16, 2,
			layout{[][2]int{{4, 32}, {8, 1}}, [][2]int{{2, 16}, {2, 8}, {2, 128}}},
			layout{[][2]int{{4, 16}, {8, 1}}, [][2]int{{2, 8}, {2, 64}}},
		},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		input := make([]uint32, 32*12)
		deal := func(l layout, first, registers, perWord int) []float32 {
			matrix := make([]float32, 32*registers*perWord)
			for i := range matrix {
				lane, value := i%32, i/32
				x := float32(random.IntN(200) - 100)
				matrix[l.place(lane, value)] = x
				input[12*lane+first+value/perWord] |= math.Float32bits(x) >> (16 * (perWord - 1 - value%perWord))
			}
			return matrix
		}
		sums, a, b := deal(sumLayout, 0, 4, 1), deal(c.a, 4, 4, c.perWord), deal(c.b, 8, 2, c.perWord)
		for i := range sums {
			for k := range c.depth {
				sums[i] += a[i%16+16*k] * b[i/16+8*k]
			}
		}

		output, err := run(t, emulator.Open(t), c.body, 1, 32, input)
		check(t, err)
		for i := range sums {
			got, want := math.Float32frombits(output[i]), sums[sumLayout.place(i/4, i%4)]
			if got != want {
				t.Fatalf("depth %d: lane %d has %g in register %d, want %g", c.depth, i/4, got, i%4, want)
			}
		}
		assemble(t, []string{c.body})
	}
}

func TestTensorCoresTruncate(t *testing.T) {
	const one, justUnderTwo = 0x3f800000, 0x3fffffff
	input := make([]uint32, 12)
	input[0], input[4], input[8] = math.Float32bits(1<<23), justUnderTwo, one
	output, err := run(t, emulator.Open(t), mma("m16n8k8", "tf32"), 1, 32, input)
	check(t, err)
	if got := math.Float32frombits(output[0]); got != 1<<23+1 {
		t.Errorf("the sum is %f, and was not rounded towards zero", got)
	}
	input[0] = 0
	output, err = run(t, emulator.Open(t), mma("m16n8k8", "tf32"), 1, 32, input)
	check(t, err)
	if output[0] != 0x3fffe000 {
		t.Errorf("the product is %#x, and kept its factor's low bits", output[0])
	}
}

func TestLoadsOfMatrices(t *testing.T) {
	// Halfword i of the rows, in the order of the lanes that name them, holds i. The rows lie in reverse.
	const fill = "mul.lo.u32 %r0, %t, 0x80008; add.u32 %r0, %r0, 0x10000; add.u32 %r1, %r0, 0x20002; " +
		"add.u32 %r2, %r1, 0x20002; add.u32 %r3, %r2, 0x20002; mad.lo.s32 %r4, %t, -16, %tile; " +
		"st.shared.v4.b32 [%r4+496], {%r0, %r1, %r2, %r3}; bar.sync 0; "
	for modifier, l := range map[string]layout{
		"":       {[][2]int{{32, 2}}, [][2]int{{2, 1}, {4, 64}}},
		".trans": {[][2]int{{4, 16}, {8, 1}}, [][2]int{{2, 8}, {4, 64}}},
	} {
		body := fragments(fill + "ldmatrix.sync.aligned.m8n8.x4" + modifier + ".shared.b16 {%r0, %r1, %r2, %r3}, [%r4+496];")
		output, err := run(t, emulator.Open(t), body, 1, 32, nil)
		check(t, err)
		for i := range 32 * 8 {
			got, want := int(uint16(output[i/2]>>(i%2*16))), l.place(i/8, i%8)
			if got != want {
				t.Fatalf("ldmatrix%s: halfword %d of lane %d is %d, want %d", modifier, i%8, i/8, got, want)
			}
		}
		_, err = run(t, strict(), strings.Replace(body, "bar.sync 0;", "", 1), 1, 32, nil)
		wantError(t, err, "race")
		assemble(t, []string{body})
	}
}

func BenchmarkLoop(b *testing.B) {
	const body = "st.shared.b32 [%s], %t; mov.b32 %r0, 0; mov.b32 %r1, 0; again: ld.shared.b32 %r2, [%s]; " +
		"fma.rn.f32 %r0, %r0, %r0, %r0; add.s32 %r1, %r1, 1; setp.lt.s32 %p0, %r1, 1000; @%p0 bra again;"
	for b.Loop() {
		_, err := run(b, strict(), body, 4, 256, nil)
		check(b, err)
	}
	b.ReportMetric(float64(b.N)*4*256*5000/b.Elapsed().Seconds(), "instructions/s")
}
