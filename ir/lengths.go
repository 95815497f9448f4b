package ir

import (
	"cmp"
	"slices"
	"strings"
)

// Length is a size that each example chooses for itself, up to a bound.
type Length struct {
	Name  string
	Bound int

	Multiple int // if not 0, it divides the length

	// Terms are sizes of earlier lengths, which add up to this one. With none, it is the whole of some axis of an input.
	Terms []Dim

	// IsProduct says that there are two Terms, which are multiplied.
	IsProduct bool

	// IsContext adds the steps that a stream has had before the call.
	IsContext bool

	// IsFound says that the net computes it. Its only term is its bound, up to which kernels run; see Trim.
	IsFound bool
}

// Lengths lists the run-time lengths of a net. The i'th is the base FirstLength + i.
type Lengths []Length

// Format spells a size in the names of the lengths.
func (l Lengths) Format(d Dim) string {
	if !d.Varies() {
		return d.String()
	}
	return d.Symbol.Plain(l.of(d).Multiple).Format(l.of(d).Name)
}

func (l Lengths) of(d Dim) Length { return l[d.Symbol.Base-FirstLength] }

// Context returns the index of the length that counts a stream's steps up to the end of the call, or -1.
func (l Lengths) Context() int {
	return slices.IndexFunc(l, func(length Length) bool { return length.IsContext })
}

// Sum adds up some sizes, of which some may be negative. Where no Symbol can express the result, that becomes
// a further length. It fails if the result falls as a length grows, if it needs a length that the net finds, or if there is no room for another.
func (l *Lengths) Sum(sizes ...Dim) (Dim, bool) {
	terms, fixed := l.collect(sizes)
	switch {
	case len(terms) == 0:
		return Dim{Size: fixed}, true
	case slices.ContainsFunc(terms, func(term Dim) bool { return term.Symbol.Scale < 0 }):
		return Dim{}, false
	case len(terms) == 1:
		return terms[0].Plus(fixed), true
	case slices.ContainsFunc(terms, l.IsFound):
		return Dim{}, false
	}
	sum, ok := l.derived(l.sumOf(terms))
	return sum.Plus(fixed), ok
}

// derived returns the size of a length that follows from others, and adds it if it is new and there is room.
func (l *Lengths) derived(length Length) (Dim, bool) {
	i := slices.IndexFunc(*l, func(known Length) bool {
		return known.IsProduct == length.IsProduct && slices.Equal(known.Terms, length.Terms)
	})
	if i < 0 && len(*l) == MaxLengths {
		return Dim{}, false
	}
	if i < 0 {
		i = len(*l)
		*l = append(*l, length)
	}
	return LengthDim(i, (*l)[i].Bound), true
}

func (l Lengths) sumOf(terms []Dim) Length {
	sum, names := Length{Terms: terms}, make([]string, len(terms))
	for i, term := range terms {
		sum.Bound += term.Size
		names[i] = l.Format(term)
	}
	sum.Name = strings.Join(names, "+")
	return sum
}

func byQuotient(a, b Dim) int {
	s, t := a.Symbol, b.Symbol
	return cmp.Or(cmp.Compare(s.Base, t.Base), cmp.Compare(s.Div, t.Div), cmp.Compare(s.Add, t.Add))
}

func (l Length) isPlainSum() bool {
	return l.Terms != nil && !l.IsContext && !l.IsFound && !l.IsProduct
}

// collect gathers like terms, in an order that equal sums share, and sets the constants apart.
func (l Lengths) collect(sizes []Dim) (terms []Dim, fixed int) {
	var add func(size Dim)
	add = func(size Dim) {
		if !size.Varies() {
			fixed += size.Size
			return
		}
		fixed += size.Symbol.Plus
		size = size.Plus(-size.Symbol.Plus)
		i, isKnown := slices.BinarySearchFunc(terms, size, byQuotient)
		switch length := l.of(size); {
		case length.isPlainSum() && size.Symbol.Div == 1:
			for _, term := range length.Terms {
				add(term.Times(size.Symbol.Scale))
			}
		case isKnown:
			terms[i].Size += size.Size
			terms[i].Symbol.Scale += size.Symbol.Scale
		default:
			terms = slices.Insert(terms, i, size)
		}
	}
	for _, size := range sizes {
		add(size)
	}
	return slices.DeleteFunc(terms, func(term Dim) bool { return term.Symbol.Scale == 0 }), fixed
}

// Derive gives values to the settings of the lengths that follow from those that have some, after past steps of a stream.
func (l Lengths) Derive(values map[*Variable][]float64, past int) {
	for i, length := range l {
		if length.Terms == nil {
			continue
		}
		sum := 0
		for _, term := range Shape(length.Terms).Settled(values) {
			sum += term.Size
		}
		if length.IsProduct {
			sum = Shape(length.Terms).Settled(values).Len()
		}
		if length.IsContext {
			sum += past
		}
		values[LengthSettings[i]] = []float64{float64(sum)}
	}
}

// Settled returns the shape at those of the LengthSettings that have values.
func (s Shape) Settled(values map[*Variable][]float64) Shape {
	for i, setting := range LengthSettings {
		if value := values[setting]; value != nil {
			s = s.At(FirstLength+Base(i), int(value[0]))
		}
	}
	return s
}
