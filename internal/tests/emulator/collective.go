package emulator

import "math"

func defineCollectives() {
	// Each mode gives the lane to read, and whether it is within bounds.
	shuffle("up", func(lane, b, _, bound int) (int, bool) { return lane - b, lane-b >= bound })
	shuffle("down", func(lane, b, _, bound int) (int, bool) { return lane + b, lane+b <= bound })
	shuffle("bfly", func(lane, b, _, bound int) (int, bool) { return lane ^ b, lane^b <= bound })
	shuffle("idx", func(lane, b, segment, bound int) (int, bool) {
		from := lane&segment | b&^segment
		return from, from <= bound
	})
	define("vote.sync.ballot.b32", 1, 2, ballot)

	for name, count := range map[string]int{"x1": 1, "x2": 2, "x4": 4} {
		for modifier, transposed := range map[string]bool{"": false, ".trans": true} {
			run := func(w *warp) { loadMatrices(w, transposed) }
			define("ldmatrix.sync.aligned.m8n8."+name+modifier+".shared.b16", count, 2, run)
			define("ldmatrix.sync.aligned."+name+modifier+".m8n8.shared.b16", count, 2, run)
		}
	}

	multiply("m16n8k4", "tf32", 4, unpackTF32)
	multiply("m16n8k8", "tf32", 8, unpackTF32)
	multiply("m16n8k8", "bf16", 8, unpackBfloat16)
	multiply("m16n8k16", "bf16", 16, unpackBfloat16)
}

// members returns the lanes that a source names, as the first enabled lane has it.
func (w *warp) members(source int) laneSet {
	return laneSet(w.source(source)[w.enabled.first()]) & w.present
}

func shuffle(mode string, pick func(lane, b, segment, bound int) (int, bool)) {
	run := func(w *warp) {
		w.converged(w.members(3))
		values := *w.source(0)
		for lane := range w.enabled.all {
			b := int(w.source(1)[lane] % warpSize)
			clamp := int(w.source(2)[lane] % warpSize)
			segment := int(w.source(2)[lane] >> 8 % warpSize)
			from, inBounds := pick(lane, b, segment, lane&segment|clamp&^segment)
			if !inBounds {
				from = lane
			}
			if !w.enabled.has(from) {
				w.failf(lane, "divergent warp: lane %d is not here to be read", from)
			}
			w.result(0)[lane] = values[from]
			if len(w.current.results) > 1 {
				*at[bool](w.result(1), lane) = inBounds
			}
		}
	}
	define("shfl.sync."+mode+".b32", 1, 4, run)
	define("shfl.sync."+mode+".b32", 2, 4, run)
}

func ballot(w *warp) {
	w.converged(w.members(1))
	var votes uint64
	for lane := range w.enabled.all {
		if *at[bool](w.source(0), lane) {
			votes |= 1 << lane
		}
	}
	for lane := range w.enabled.all {
		w.result(0)[lane] = votes
	}
}

// In the fragments of a matrix, each quad of lanes holds a row, and each of its lanes a word of that row.
const quad = 4

// loadMatrices reads matrices of 8×8 halfwords. Each eight lanes give the rows' addresses for one result.
func loadMatrices(w *warp, transposed bool) {
	const side, rowBytes = 8, 16
	w.converged(wholeWarp)
	shared := sharedSpace(w)
	var rows [warpSize][]byte
	for lane := range side * len(w.current.results) {
		a := w.access(lane, shared, w.address(shared, 0, lane), rowBytes, rowBytes)
		a.thread = severalLanes + thread(w.index)
		rows[lane] = a.read()
	}
	for i := range w.current.results {
		halfword := func(row, column int) uint16 {
			if transposed {
				row, column = column, row
			}
			return *element[uint16](rows[side*i+row], column)
		}
		for lane := range warpSize {
			row, column := lane/quad, lane%quad*2
			w.result(i)[lane] = join(halfword(row, column), halfword(row, column+1))
		}
	}
}

// An unpacking writes the elements of a word, which are neighbours along the summed axis.
type unpacking struct {
	perWord int
	unpack  func(to []float64, word uint32)
}

var (
	unpackTF32 = unpacking{1, func(to []float64, word uint32) {
		to[0] = float64(math.Float32frombits(word &^ tf32Dropped))
	}}
	unpackBfloat16 = unpacking{2, func(to []float64, word uint32) {
		to[0] = float64(widenBfloat16(uint16(word)))
		to[1] = float64(widenBfloat16(uint16(word >> 16)))
	}}
)

// multiply defines D = A·B + C for 16 rows and 8 columns. A register of A holds eight rows by four words of depth:
// the upper rows, then the lower, then the same further in. A register of B holds eight columns likewise.
// C and D hold two neighbouring columns of an upper row, then of a lower one.
func multiply(shape, types string, depth int, u unpacking) {
	const rows, columns, maxDepth, sums = 16, 8, 16, 4
	slabs := depth / (quad * u.perWord)
	firstB, firstC := 2*slabs, 3*slabs
	define("mma.sync.aligned."+shape+".row.col.f32."+types+"."+types+".f32", sums, firstC+sums, func(w *warp) {
		w.converged(wholeWarp)
		var a [rows][maxDepth]float64
		var b [columns][maxDepth]float64
		for slab := range slabs {
			for lane := range warpSize {
				k := (slab*quad + lane%quad) * u.perWord
				u.unpack(a[lane/quad][k:], uint32(w.source(2 * slab)[lane]))
				u.unpack(a[lane/quad+rows/2][k:], uint32(w.source(2*slab + 1)[lane]))
				u.unpack(b[lane/quad][k:], uint32(w.source(firstB + slab)[lane]))
			}
		}
		for lane := range warpSize {
			var d [sums]float64
			for i := range d {
				row, column := &a[lane/quad+i/2*rows/2], &b[lane%quad*2+i%2]
				d[i] = float64(*at[float32](w.source(firstC+i), lane))
				for k := range depth {
					d[i] += row[k] * column[k]
				}
			}
			for i, sum := range d {
				*at[float32](w.result(i), lane) = roundTowardsZero(sum)
			}
		}
	})
}

// roundTowardsZero is how tensor cores have been measured to round. It biases a long sum that stays in them.
func roundTowardsZero(a float64) float32 {
	const dropped = 1<<(52-23) - 1
	return float32(math.Float64frombits(math.Float64bits(a) &^ dropped))
}
