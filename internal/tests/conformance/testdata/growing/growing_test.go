package growing

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

func tokens(count int) []int32 {
	all := make([]int32, count)
	for i := range all {
		all[i] = int32(i * i % 47)
	}
	return all
}

func feed(t *testing.T, s *Stream, tokens []int32) (out Output) {
	t.Helper()
	if err := s.Predict(&Input{tokens}, &out); err != nil {
		t.Fatal(err)
	}
	return out
}

// agree compares an output with that of Predict for the whole text.
func agree(t *testing.T, m *Model, got Output, text []int32) {
	t.Helper()
	var want Output
	if err := m.Predict(&Input{text}, &want); err != nil {
		t.Fatal(err)
	}
	for i := range want.Y {
		if !(math.Abs(float64(got.Y[i]-want.Y[i])) < 1e-5) {
			t.Fatalf("after %d steps the stream gives %v, and Predict %v", len(text), got, want)
		}
	}
}

func TestCloneAndTruncate(t *testing.T) {
	m, text := New(1), tokens(400)
	s := m.NewStream()
	agree(t, m, feed(t, s, text[:300]), text[:300])
	clone := s.Clone()
	if err := s.Truncate(17); err != nil {
		t.Fatal(err)
	}
	agree(t, m, feed(t, s, []int32{49, 48}), append(text[:17:17], 49, 48))
	agree(t, m, feed(t, clone, text[300:301]), text[:301])
	if s.Len() != 19 || clone.Len() != 301 || s.Truncate(20) == nil || s.Truncate(-1) == nil {
		t.Errorf("the lengths are %d and %d", s.Len(), clone.Len())
	}
	clone.Reset()
	agree(t, m, feed(t, clone, text[5:9]), text[5:9])
}

func TestErrorsLeaveTheStreamWhole(t *testing.T) {
	s := New(1).NewStream()
	for s.Len() < s.Cap()-200 {
		feed(t, s, tokens(200))
	}
	twin := s.Clone()
	if err := s.Predict(&Input{tokens(201)}, new(Output)); err == nil || !strings.Contains(err.Error(), "3800 of its 4000 steps, so 201 more") {
		t.Errorf("passing the bound gives %v", err)
	}
	if s.Predict(&Input{[]int32{1, 50}}, new(Output)) == nil || s.Predict(&Input{}, new(Output)) == nil {
		t.Error("a class out of range, or no token, is no error")
	}
	if feed(t, s, tokens(200)) != feed(t, twin, tokens(200)) || s.Len() != s.Cap() {
		t.Error("the errors changed the stream")
	}
}

func TestTokensAllocateNothing(t *testing.T) {
	s, in, out := New(1).NewStream(), &Input{tokens(1)}, new(Output)
	if count := testing.AllocsPerRun(20, func() { _ = s.Predict(in, out) }); count > 0 {
		t.Errorf("a token allocates %v times", count)
	}
}

func residentBytes(t *testing.T) int {
	statm, _ := os.ReadFile("/proc/self/statm")
	hugePages, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	var total, resident int
	if _, err := fmt.Sscan(string(statm), &total, &resident); err != nil || strings.Contains(string(hugePages), "[always]") {
		t.Skip("this system does not show small pages")
	}
	return resident * os.Getpagesize()
}

func TestShortStreamsTouchLittleMemory(t *testing.T) {
	const count, cacheBytes = 50, 2 * 4000 * 32 * 4
	streams := []*Stream{New(1).NewStream()}
	feed(t, streams[0], tokens(10))
	before := residentBytes(t)
	for range count {
		streams = append(streams, streams[0].Clone())
		feed(t, streams[len(streams)-1], tokens(1))
	}
	if grown := residentBytes(t) - before; grown > len(streams)*cacheBytes/3 {
		t.Errorf("%d short streams took %d kB", count, grown>>10)
	}
}
