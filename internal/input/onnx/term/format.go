package term

import (
	"math"
	"strconv"
	"strings"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// FormatNumber writes the fewest digits that give the same float32, and whole numbers in full.
func FormatNumber(x float64) string {
	switch {
	case math.IsNaN(x):
		panic(Refusal("a setting is not a number"))
	case x > math.MaxFloat32:
		return "inf"
	case x < -math.MaxFloat32:
		return "-inf"
	case x == math.Trunc(x) && math.Abs(x) < 1e9:
		return strconv.Itoa(int(x))
	}
	return strconv.FormatFloat(x, 'g', -1, 32)
}

func joinInts(list []int) string {
	items := make([]string, len(list))
	for i, n := range list {
		items[i] = strconv.Itoa(n)
	}
	return strings.Join(items, ", ")
}

// formatDim spells a size as an expression of the language.
func (b *Builder) formatDim(d ir.Dim) string {
	if !d.Varies() {
		return strconv.Itoa(d.Size)
	}
	length := b.Lengths[d.Symbol.Base-ir.FirstLength]
	s := d.Symbol.Plain(length.Multiple)
	text := length.Name
	if terms := b.addends(d); length.IsProduct {
		text = "area(" + b.Sizes(terms).text + ")"
	} else if terms != nil {
		text = strings.Join(b.formatDims(terms), " + ")
		if s.Div > 1 || s.Scale != 1 {
			text = "(" + text + ")"
		}
	}
	if s.Div > 1 && s.IsExact(length.Multiple) {
		text += " / " + strconv.Itoa(s.Div)
	} else if s.Div > 1 {
		if s.Add > 0 {
			text = "(" + text + " + " + strconv.Itoa(s.Add) + ")"
		}
		text = "floor(" + text + " / " + strconv.Itoa(s.Div) + ")"
	}
	if s.Scale != 1 {
		text = strconv.Itoa(s.Scale) + " * " + text
	}
	switch {
	case s.Plus > 0:
		text += " + " + strconv.Itoa(s.Plus)
	case s.Plus < 0:
		text += " - " + strconv.Itoa(-s.Plus)
	}
	return text
}

func (b *Builder) formatDims(shape ir.Shape) []string {
	sizes := make([]string, len(shape))
	for i, d := range shape {
		sizes[i] = b.formatDim(d)
	}
	return sizes
}

// addends returns the terms of the sum or the product that a size follows from, or nil if it follows from a length that has a name.
func (b *Builder) addends(d ir.Dim) []ir.Dim {
	if !d.Varies() || b.growth.countsSteps(d) || b.Lengths.IsFound(d) {
		return nil
	}
	return b.Lengths[d.Symbol.Base-ir.FirstLength].Terms
}

// Describe spells a size for a message.
func (b *Builder) Describe(s Size) string {
	switch {
	case !s.Batched:
		return b.formatDim(s.Dim)
	case s.IsUnit():
		return "batch"
	}
	return "batch * " + b.formatDim(s.Dim)
}

// subscripts spells a slice's cuts.
func (x *Term) subscripts() string {
	texts := make([]string, len(x.cuts))
	for axis, c := range x.cuts {
		texts[axis] = x.b.formatCut(c, x.operand(0).Shape[axis])
	}
	for len(texts) > 1 && texts[len(texts)-1] == ":" {
		texts = texts[:len(texts)-1]
	}
	return strings.Join(texts, ", ")
}

func (b *Builder) formatCut(c Cut, axis ir.Dim) string {
	if c.single && c.Start == axis.Plus(-1) && c.Start.Size > 1 {
		return "-1"
	}
	if c.single {
		return b.formatPosition(c.Start, axis)
	}
	var start, stop, step string
	if c.Step > 0 && c.Start != (ir.Dim{}) || c.Step < 0 && c.Start != axis.Plus(-1) {
		start = b.formatPosition(c.Start, axis)
	}
	if c.Step != 1 {
		step = ":" + strconv.Itoa(c.Step)
	}
	if c != From(c.Start, c.Step, axis) {
		direction := c.Step / ints.Abs(c.Step)
		end, ok := Size{Dim: c.Start}.Sum(Size{Dim: c.Count.Plus(-1).Times(c.Step * direction).Plus(1)}, direction)
		if !ok {
			panic(Refusal("a slice ends at no fixed distance from either end of a run-time axis"))
		}
		stop = b.formatPosition(end.Dim, axis)
	}
	return start + ":" + stop + step
}

// formatPosition counts from the end of a run-time axis where it can.
func (b *Builder) formatPosition(at, axis ir.Dim) string {
	if back, ok := (Size{Dim: at}).Sum(Size{Dim: axis}, -1); ok && at.Varies() && back.IsFixed() && back.Size < 0 {
		return strconv.Itoa(back.Size)
	}
	return b.formatDim(at)
}
