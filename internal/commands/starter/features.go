package starter

import (
	"fmt"
	"strings"
)

// This file writes the expressions that turn a table's inputs into one vector.

// features is what the body of a table's net starts with.
type features struct {
	Steps   []string // statements that come first
	Numbers []string // to be scaled
	Others  []string // vectors that are ready

	numbers, width int // how many values the two lists have
	embedded       int // the weights in tables of embeddings
	hasVector      bool
}

// The sizes of embeddings.
const categorySize, proseSize, pairSize = 8, 16, 16

func (f *features) addNumbers(count int, expression string) {
	f.Numbers = append(f.Numbers, expression)
	f.numbers += count
	f.hasVector = f.hasVector || count > 1
}

func (f *features) addVector(size int, format string, args ...any) {
	f.Others = append(f.Others, fmt.Sprintf(format, args...))
	f.width += size
}

// IsVector reports whether the numbers are one input with an axis, which needs no concat.
func (f *features) IsVector() bool { return len(f.Numbers) == 1 && f.hasVector }

func (f *features) addQuantity(name string, in input) {
	const enoughBlanks = 10 // to learn what it means that a number is missing
	f.addNumbers(in.values(), name)
	if p := in.columns[0]; in.values() == 1 && p.rows-p.filled() >= enoughBlanks {
		f.addVector(1, "is_missing(%s)", name)
	}
}

func (f *features) addCategory(name string, in input) {
	const mostOneHot = 32
	size := in.size
	expression := "one_hot(" + name + ")"
	if in.size > mostOneHot {
		// From near 0, a value that training never meets says next to nothing.
		size = categorySize
		expression = fmt.Sprintf("embedding(%s, %d, init: normal(0.01))", name, categorySize)
		f.embedded += in.size * size
	}
	if in.values() > 1 {
		expression = "flatten(" + expression + ")"
	}
	f.addVector(in.values()*size, "%s", expression)
}

func (f *features) addPair(names []string, sizes int) {
	f.addVector(3*pairSize, "embed_pair(%s, %d)", strings.Join(names, ", "), pairSize)
	f.embedded += sizes * pairSize
}

func (f *features) addProse(name string, in input) {
	f.addVector(proseSize, "bag(%s, %d)", name, proseSize)
	f.embedded += in.size * proseSize
}

// addMoments takes the times of a row. Now is the one that dates it, or "".
func (f *features) addMoments(names []string, now string) {
	const calendarSize = 11
	for _, name := range names {
		f.Steps = append(f.Steps, fmt.Sprintf("%s = fill_missing(%[1]s)", name))
		f.addVector(calendarSize, "calendar(%s)", name)
		if name == now {
			// New rows lie beyond all of these, where a curve would be a guess.
			f.addVector(1, "robust_scale(days(%s))", name)
			continue
		}
		f.addNumbers(1, "days("+name+")")
		if now != "" {
			f.addNumbers(1, fmt.Sprintf("days_between(%s, %s)", name, now))
		}
	}
}

// values is how many cells an example has of an input.
func (in input) values() int {
	if in.kind == moment {
		return 1
	}
	return len(in.columns) * max(len(in.lags), 1)
}
