package runtime

import (
	"math"
	"testing"
)

func TestConvoysAreEven(t *testing.T) {
	for _, lengths := range [][]int{{128, 146, 165, 183, 201, 219, 238, 256}, {90, 110, 150, 210, 220, 246, 254, 256}, {40, 50, 60, 150}} {
		f, other := &Frame{net: &Net{Lengths: []Length{{Bound: 256}}}}, new(Frame)
		for _, length := range lengths {
			f.measured = append(f.measured, measured{lengths: [maxLengths]int{length}})
		}
		total := f.bulk(f.measured)
		examples, form := f.muster(&Program{Scratch: 1}, 0, total, 2)
		f.deal(examples, []*Frame{f, other}, convoyRoom(form))
		first, second := f.bulk(examples[:f.convoy.examples]), f.bulk(examples[f.convoy.examples:])
		if len(examples) != len(lengths) || math.Abs(first-second) > total/25 {
			t.Errorf("of %v, %d examples make convoys of %.2f and %.2f", lengths, len(examples), first, second)
		}
	}
}
