package runtime

import (
	"fmt"
	"math"
	"unsafe"
)

// Limit is the range in which a loss needs the numbers of a field to lie.
type Limit struct {
	Low, High float32
	Also      float32 // a number that is allowed besides, or else Low
	Spans     []Span  // it holds for the elements that are in all of these
	Reason    string
}

// Span is a part of one axis: the elements whose index modulo Period is from Start up to End.
type Span struct{ Start, End, Period int }

// Allows reports whether the element at an index of one example may be x.
func (l *Limit) Allows(index int, x float32) bool {
	if l.Low <= x && x <= l.High || x == l.Also {
		return true
	}
	for _, span := range l.Spans {
		if at := index % span.Period; at < span.Start || at >= span.End {
			return true
		}
	}
	return false
}

// Refuse returns the end of a sentence about a field that holds x.
func (l *Limit) Refuse(x float32) error { return fmt.Errorf("holds %v, but %s", x, l.Reason) }

// surelyAllows is a quick test for the usual case, in which floats lie from 0 to High. Their bits are then in order too.
func (l *Limit) surelyAllows(floats []uint32) bool {
	if l.Low > 0 || l.High <= 0 {
		return false
	}
	// Adding the headroom carries a greater float into its sign bit. A word of 64 bits tests two at a time.
	const both, signBits = 1<<32 | 1, 1<<63 | 1<<31
	headroom := both * uint64(math.MaxInt32-math.Float32bits(l.High))
	var given, raised uint64
	for ; len(floats) > 8; floats = floats[8:] {
		a := uint64(floats[0]) | uint64(floats[1])<<32
		b := uint64(floats[2]) | uint64(floats[3])<<32
		c := uint64(floats[4]) | uint64(floats[5])<<32
		d := uint64(floats[6]) | uint64(floats[7])<<32
		given |= a | b | c | d
		raised |= (a + headroom) | (b + headroom) | (c + headroom) | (d + headroom)
	}
	for _, bits := range floats {
		given |= uint64(bits)
		raised |= uint64(bits) + headroom
	}
	return (given|raised)&signBits == 0
}

// keepsLimits is checkLimits for several examples of a regular field.
func (p *Port) keepsLimits(start unsafe.Pointer, examples int) bool {
	for i := range examples {
		if p.checkLimits(unsafe.Add(start, i*p.Stride), p.Len) != nil {
			return false
		}
	}
	return true
}

// checkLimits looks at some whole rows of a field, in a kernel's memory.
func (p *Port) checkLimits(start unsafe.Pointer, count int) error {
	for k := range p.Limits {
		limit := &p.Limits[k]
		if p.Element == Float32 && limit.surelyAllows(unsafe.Slice((*uint32)(start), count)) {
			continue
		}
		for i := range count {
			if x := p.kept().number(start, i); !limit.Allows(i, x) {
				return limit.Refuse(x)
			}
		}
	}
	return nil
}
