package runtime

import (
	"cmp"
	"fmt"
	"slices"
)

// Symbol is a length that is known only at run time.
type Symbol uint16

// The symbols. Those that a net derives from its lengths follow.
const (
	BatchSize Symbol = iota + 1
	NonzeroCount
	FirstLength
	FirstDerived = FirstLength + maxLengths

	maxLengths = 8
)

// Length is a size that each example chooses for itself.
type Length struct {
	Name      string
	Bound     int
	Multiple  int       // if not 0, it divides the length
	Terms     []Derived // of earlier lengths, if it is their sum
	IsProduct bool      // of its two Terms, in place of their sum
	IsContext bool      // it also counts the steps that a stream has had before the call
}

func (l *Length) check(value, shortest int) error {
	switch fits := shortest <= value && value <= l.Bound; {
	case l.Multiple > 0 && (!fits || value%l.Multiple != 0):
		return fmt.Errorf("the length %s is %d, but it must be a multiple of %d from %d to %d", l.Name, value, l.Multiple, shortest, l.Bound)
	case !fits:
		return fmt.Errorf("the length %s is %d, but it must be from %d to %d", l.Name, value, shortest, l.Bound)
	}
	return nil
}

// derive returns the value of a length that has Terms.
func (l *Length) derive(lengths *[maxLengths]int, past int) (sum int) {
	if l.IsProduct {
		a, b := &l.Terms[0], &l.Terms[1]
		return max(a.at(lengths[a.Of-FirstLength]), 0) * max(b.at(lengths[b.Of-FirstLength]), 0)
	}
	for _, term := range l.Terms {
		if term.Of == 0 {
			sum += term.Plus
		} else {
			sum += term.at(lengths[term.Of-FirstLength])
		}
	}
	if l.IsContext {
		sum += past
	}
	return max(sum, 0) // an entry may lack the terms
}

// Derived is Scale·⌊(Of + Add) / Div⌋ + Plus. With no Div, the trainer sets it.
type Derived struct {
	Of                    Symbol
	Add, Div, Scale, Plus int
}

func (d *Derived) at(of int) int { return d.Scale*((of+d.Add)/d.Div) + d.Plus }

// exampleError is a fault in one of the caller's examples.
type exampleError struct {
	number int
	err    error
}

func (e *exampleError) Error() string { return fmt.Sprintf("example %d: %v", e.number, e.err) }
func (e *exampleError) Unwrap() error { return e.err }

// measured is an example and its lengths.
type measured struct {
	lengths [maxLengths]int
	number  int
	shard   int // that takes it in a convoy
}

// sort brings together the examples whose lengths are equal. Only those go through a program together,
// so each gives what it would give alone, and none pays for padding.
func (f *Frame) sort(p *Program, b Records) error {
	if len(f.net.Lengths) == 0 && p.Conversions == nil {
		return nil
	}
	if err := f.encode(p, b); err != nil || len(f.net.Lengths) == 0 {
		return err
	}
	f.measured = f.measured[:0]
	for i := range b.count {
		m := measured{lengths: f.measure(p.In, b, i), number: i}
		for k, length := range f.net.Lengths {
			if length.Terms != nil {
				m.lengths[k] = length.derive(&m.lengths, int(f.Past))
			}
			if length.IsContext && m.lengths[k] > length.Bound {
				return fmt.Errorf("the stream has had %d of its %d steps, so %d more do not fit", f.Past, length.Bound, m.lengths[k]-int(f.Past))
			}
			if err := length.check(m.lengths[k], p.Shortest[k]); err != nil {
				return &exampleError{m.number, err}
			}
		}
		f.measured = append(f.measured, m)
	}
	slices.SortStableFunc(f.measured, func(a, b measured) int { return slices.Compare(a.lengths[:], b.lengths[:]) })
	return nil
}

// measure reads each length from the first slice that has it.
func (f *Frame) measure(ports []Port, b Records, example int) (lengths [maxLengths]int) {
	for i := len(ports) - 1; i >= 0; i-- {
		field, count := f.field(&ports[i], b, example), 1
		for _, axis := range ports[i].Axes {
			if count > 0 {
				field, count = axis.elements(field)
			}
			if ports[i].MayBeEmpty {
				count = max(count, len(emptyText))
			}
			if FirstLength <= axis.Symbol && axis.Symbol < FirstDerived {
				lengths[axis.Symbol-FirstLength] = count
			}
		}
	}
	return lengths
}

// alike returns how many of the sorted examples, from first on and before limit, have the same lengths.
func (f *Frame) alike(first, limit int) int {
	if len(f.net.Lengths) == 0 {
		return limit - first
	}
	end := first
	for end < limit && f.measured[end].lengths == f.measured[first].lengths {
		end++
	}
	return end - first
}

// chunk returns how many of some alike examples one of the shards is to take, with idle of them
// yet to take theirs in this round. The chunks come out near-equal, and fill whole rounds.
func (f *Frame) chunk(p *Program, first, alike, idle, frames int) int {
	if alike == 1 {
		return 1
	}
	most := cmp.Or(p.Chunk, f.net.Chunk)
	for k, length := range f.net.Lengths {
		most = min(most*length.Bound/cmp.Or(f.measured[first].lengths[k], length.Bound), p.Batch)
	}
	chunks := ceilDiv(alike, min(most, p.Batch))
	return ceilDiv(alike, idle+frames*ceilDiv(max(chunks-idle, 0), frames))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// sorted returns the number of the i'th of the sorted examples.
func (f *Frame) sorted(i int) int {
	if len(f.net.Lengths) == 0 {
		return i
	}
	return f.measured[i].number
}

// lengths returns those of the i'th of the sorted examples.
func (f *Frame) lengths(i int) *[maxLengths]int {
	if len(f.net.Lengths) == 0 {
		return nil
	}
	return &f.measured[i].lengths
}

// load copies in some alike examples, of those that a frame has sorted. It sets f.program to the form of p that suits them.
func (f *Frame) load(p *Program, b Records, sorter *Frame, first, count int) error {
	lengths := sorter.lengths(first)
	p = p.fitting(lengths)
	if p != f.program || count > f.capacity {
		if err := f.makeRoom(p, count, lengths); err != nil {
			return err
		}
	}
	return f.fill(b, sorter, first, count)
}

// fill is load for a frame that has its program, and room.
func (f *Frame) fill(b Records, sorter *Frame, first, count int) error {
	lengths := sorter.lengths(first)
	f.examples = count
	f.symbols[BatchSize] = count
	f.settings.examples = float32(count)
	for k := range f.net.Lengths {
		f.symbols[int(FirstLength)+k] = lengths[k]
		f.settings.lengths[k] = float32(lengths[k])
	}
	for k, d := range f.net.Derived {
		if d.Div > 0 {
			f.symbols[int(FirstDerived)+k] = d.at(f.symbols[d.Of])
		}
	}
	return f.put(f.program.In, b, sorter, first)
}
