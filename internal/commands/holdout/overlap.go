package holdout

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"iter"
	"math"
	"slices"

	"github.com/netc/netc/internal/input/data"
)

// Fingerprints is a hash of each row of some data, as the net sees it. So it does not depend on the format of the file.
type Fingerprints []uint64

var seed = maphash.MakeSeed()

// Of passes some chunks on, and takes in their rows.
func (f *Fingerprints) Of(chunks iter.Seq2[data.Set, error]) iter.Seq2[data.Set, error] {
	return func(yield func(data.Set, error) bool) {
		for chunk, err := range chunks {
			if err == nil {
				f.add(chunk)
			}
			if !yield(chunk, err) {
				return
			}
		}
	}
}

func (f *Fingerprints) add(chunk data.Set) {
	var raw []byte
	for row := range chunk.Rows() {
		raw = raw[:0]
		for i := range chunk {
			column := &chunk[i]
			for k, value := range column.Row(row) {
				if column.Variable.Type.IsInteger() {
					raw = binary.LittleEndian.AppendUint64(raw, uint64(column.Integer(column.Start(row)+k)))
				} else {
					raw = binary.LittleEndian.AppendUint32(raw, canonicalBits(value))
				}
			}
		}
		*f = append(*f, maphash.Bytes(seed, raw))
	}
}

// canonicalBits are the same for both zeros, and for every NaN.
func canonicalBits(value float32) uint32 {
	switch {
	case value == 0:
		return 0
	case math.IsNaN(float64(value)):
		return math.MaxUint32
	}
	return math.Float32bits(value)
}

// CheckApart fails if the test rows are the training rows, or are largely taken from them. It sorts both.
//
// Where rows have few possible values, new ones repeat the training rows by chance: about as often as those repeat each other.
func CheckApart(training, test Fingerprints) error {
	slices.Sort(training)
	slices.Sort(test)
	if slices.Equal(training, test) {
		return fmt.Errorf("its %d rows are the training rows", len(test))
	}
	repeats := 0
	for _, row := range test {
		if _, found := slices.BinarySearch(training, row); found {
			repeats++
		}
	}
	if excess := float64(repeats)/float64(len(test)) - training.repeatedShare(); excess > tolerableExcess(len(test)) {
		return fmt.Errorf("%d of its %d rows are training rows", repeats, len(test))
	}
	return nil
}

// repeatedShare is the share of the sorted rows that equal another.
func (f Fingerprints) repeatedShare() float64 {
	repeated := 0
	for i, row := range f {
		if i > 0 && row == f[i-1] || i+1 < len(f) && row == f[i+1] {
			repeated++
		}
	}
	return float64(repeated) / float64(len(f))
}

// tolerableExcess lets the stray duplicates of published data pass and, by Hoeffding's bound, the bad luck of a few rows.
func tolerableExcess(rows int) float64 {
	const strays, falseAlarms = 1.0 / 3, 1e-3
	return max(strays, math.Sqrt(-math.Log(falseAlarms)/float64(2*rows)))
}
