package runtime

import (
	goruntime "runtime"
	"unsafe"
)

// Screen finds the examples that hold a no-data value, such as NaN or -9999. Winograd's tiles would carry that
// to results whose windows do not hold it, so they are predicted again by a program that has none.
type Screen struct {
	Peak   Port     // the greatest magnitude that enters the net's layers
	Direct *Program // predicts one example
}

// leastExtreme lies above any pixel of eight bits, and below the usual no-data values.
const leastExtreme = 512

// screen notes the extreme examples of a frame that has just run, which start at first among the sorted ones.
func (t *shards) screen(member *Frame, first int) {
	peak := &member.program.Screen.Peak
	for i := range member.examples {
		if magnitude := *(*float32)(unsafe.Add(member.pointer(peak.At), i*peak.Stride)); !(magnitude < leastExtreme) {
			t.extremes = append(t.extremes, t.frames[0].sorted(first+i))
		}
	}
}

// predictExtremes replaces the results of the examples that the shards have noted.
func (m *Model) predictExtremes(t *shards, weights *snapshot, b, out Records) error {
	p := t.program.Screen.Direct
	lease := m.pools[p.Slot].take(weights)
	for ; lease == nil; lease = m.pools[p.Slot].take(weights) {
		goruntime.Gosched()
	}
	defer lease.release()
	f := m.frameOf(lease, p)
	for _, i := range t.extremes {
		if err := f.sort(p, b.slice(i, 1)); err != nil {
			return err
		}
		if err := f.predictAlone(p, b.slice(i, 1), out.slice(i, 1)); err != nil {
			return err
		}
	}
	return nil
}
