package team

import (
	"cmp"
	"slices"
)

// span runs from start up to end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// spans is a set of bytes. They are in order, and do not touch.
type spans []span

// merged returns the set of some spans, which it overwrites.
func merged(all []span) spans {
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	set := all[:0]
	for _, s := range all {
		if last := len(set) - 1; last >= 0 && s.start <= set[last].end {
			set[last].end = max(set[last].end, s.end)
		} else {
			set = append(set, s)
		}
	}
	return set
}

func (s spans) union(other spans) spans { return merged(slices.Concat(s, other)) }

func (s spans) intersection(other spans) (both spans) {
	for len(s) > 0 && len(other) > 0 {
		if common := (span{max(s[0].start, other[0].start), min(s[0].end, other[0].end)}); common.len() > 0 {
			both = append(both, common)
		}
		if s[0].end < other[0].end {
			s = s[1:]
		} else {
			other = other[1:]
		}
	}
	return both
}

func (s spans) without(other spans) spans {
	if len(s) == 0 || len(other) == 0 {
		return s
	}
	gaps, start := make(spans, 0, len(other)+1), s[0].start
	for _, taken := range other {
		gaps = append(gaps, span{start, taken.start})
		start = taken.end
	}
	return s.intersection(append(gaps, span{start, s[len(s)-1].end}))
}

// swept returns the bytes that the set covers as it moves by a stride for each of some indices.
// It also takes in gaps of up to slack bytes.
func (s spans) swept(indices span, stride, slack int) spans {
	first := indices.start * stride
	if stride < 0 {
		first, stride = (indices.end-1)*stride, -stride
	}
	var all []span
	for _, run := range s {
		run = span{run.start + first, run.end + first}
		if stride <= run.len()+slack {
			all = append(all, span{run.start, run.end + (indices.len()-1)*stride})
			continue
		}
		for i := range indices.len() {
			all = append(all, span{run.start + i*stride, run.end + i*stride})
		}
	}
	return merged(all)
}
