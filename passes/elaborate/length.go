package elaborate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// length is a number that depends on one run-time length: Dim / divisor, in lowest terms.
// On the way to a size it may be a fraction or negative, as in -floor(-n / 2).
type length struct {
	ir.Dim
	divisor int
}

// lengthMark+i stands for the name of Model.Lengths[i] in a text, until a report spells it.
// Unicode sets these characters aside for a program's own use.
const lengthMark = '\ufdd0'

func (l length) String() string {
	text := l.Symbol.Format(string(lengthMark + rune(l.Symbol.Base-ir.FirstLength)))
	if l.Symbol.Scale < 0 {
		text = "-(" + length{l.Times(-1), 1}.String() + ")"
	}
	if l.divisor > 1 {
		return "(" + text + ")/" + number(l.divisor).String()
	}
	return text
}

// spellLengths puts the names of the lengths into a message.
func (e *elaborator) spellLengths(message string) string {
	for i, declared := range e.model.Lengths {
		message = strings.ReplaceAll(message, string(lengthMark+rune(i)), declared.Name)
	}
	return message
}

// declareLengths names each n <= BOUND in the shape of an input, and returns the shape with n in its place.
func (f *frame) declareLengths(shape dsl.Expr, keyword string) dsl.Expr {
	written, ok := shape.(*dsl.List)
	if !ok {
		return shape
	}
	plain := &dsl.List{Pos: written.Pos, Items: slices.Clone(written.Items)}
	for i, item := range written.Items {
		if bounded, ok := item.(*dsl.Binary); ok && bounded.Op == "<=" {
			name, isName := bounded.Left.(*dsl.Name)
			if !isName {
				panic(failf("a run-time length is declared as NAME <= BOUND").at(bounded.Pos))
			}
			f.scope.bind(name, f.attempt(name.Pos, func() value {
				if keyword != "input" {
					panic(failf("prediction must know %s, so an input declares it; a target can then use the name", name.Text))
				}
				checkPlain(name)
				return f.declareLength(ir.Length{Name: name.Text, Bound: asSize(f.eval(bounded.Right), "a bound")})
			}))
			plain.Items[i] = name
		}
	}
	return plain
}

func (e *elaborator) declareLength(declared ir.Length) value {
	i := slices.IndexFunc(e.model.Lengths, func(known ir.Length) bool { return known.Name == declared.Name })
	switch {
	case i >= 0 && e.model.Lengths[i] != declared:
		panic(failf("%s has the bound %d already", declared.Name, e.model.Lengths[i].Bound))
	case i < 0 && len(e.model.Lengths) == ir.MaxLengths:
		panic(failf("a net may have at most %d run-time lengths", ir.MaxLengths))
	case i < 0:
		i, e.model.Lengths = len(e.model.Lengths), append(e.model.Lengths, declared)
	}
	return sizeOf(ir.LengthDim(i, declared.Bound))
}

// sizeOf returns the length of an axis as the source sees it.
func sizeOf(d ir.Dim) value {
	if d.Varies() {
		return length{d, 1}
	}
	return number(d.Size)
}

// sizesOf returns the shape of one example as the source sees it.
func sizesOf(shape ir.Shape) list {
	sizes := list{}
	for _, d := range shape.Example() {
		sizes = append(sizes, sizeOf(d))
	}
	return sizes
}

// asDim is asSize for where a run-time length will do too.
func asDim(v value, role string) ir.Dim {
	switch v := v.(type) {
	case length:
		if v.divisor > 1 || v.Symbol.Scale < 0 {
			panic(mismatch(v, role, "a whole number that grows with its run-time length"))
		}
		return v.Dim
	case tensor:
		if v.rank() == 0 && !v.Shape.HasBatch() {
			panic(failf("%s must be a number, or follow from one run-time length by +, -, * and floor(… / …) with numbers", role))
		}
	}
	return ir.Dim{Size: asSize(v, role)}
}

// longest returns a size, or lists of them, with each run-time length at its bound.
func (p *pass) longest(v value) value {
	return p.pairwise(v, v, func(size, _ value) value {
		if is[number](size) {
			return size
		}
		return number(asDim(size, "a size").Size)
	})
}

// scalar returns a length as a value of the running net.
func (p *pass) scalar(l length) tensor {
	whole := p.g.Length(l.Dim)
	if l.divisor == 1 {
		return tensor{Node: whole}
	}
	return tensor{Node: p.g.Apply(ir.Div, whole, p.g.Splat(whole, float64(l.divisor)))}
}

// combineLengths performs an operation on lengths and whole numbers, if a length or a number can hold the result.
func combineLengths(op ir.Op, a, b value) (value, bool) {
	if op == ir.Mul && is[number](a) {
		a, b = b, a
	}
	x, xFits := asFraction(a)
	y, yFits := asFraction(b)
	ok := xFits && yFits
	switch {
	case !ok:
	case op == ir.Add:
		x.Dim, ok = addDims(x.Times(y.divisor), y.Times(x.divisor))
		x.divisor *= y.divisor
	case op == ir.Sub:
		return combineLengths(ir.Add, x, length{y.Times(-1), y.divisor})
	case op == ir.Mul && !y.Varies():
		x.Dim = x.Times(y.Size)
	case op == ir.Div && !y.Varies() && y.Size > 0:
		x.divisor *= y.Size
	case op == ir.Floor && x.Symbol.Scale > 0:
		x.Dim, ok = x.Over(x.divisor)
		x.divisor = 1
	case op == ir.Floor:
		x.Dim, ok = x.Times(-1).Plus(x.divisor - 1).Over(x.divisor)
		x.Dim, x.divisor = x.Times(-1), 1
	default:
		ok = false
	}
	if !ok || max(magnitude(x.Size), magnitude(x.Symbol.Scale), magnitude(x.Symbol.Plus), x.Symbol.Div, x.divisor) > maxElements {
		return nil, false
	}
	return x.reduced(), true
}

func asFraction(v value) (length, bool) {
	if n, ok := v.(number); ok && isWhole(float64(n)) && max(n, -n) <= maxElements {
		return length{ir.Dim{Size: int(n)}, 1}, true
	}
	l, ok := v.(length)
	return l, ok
}

func (l length) reduced() value {
	if l.Symbol.Scale == 0 {
		return number(l.Size) / number(l.divisor)
	}
	common := gcd(gcd(l.Symbol.Scale, l.Symbol.Plus), l.divisor)
	l.Size, l.Symbol.Scale, l.Symbol.Plus, l.divisor = l.Size/common, l.Symbol.Scale/common, l.Symbol.Plus/common, l.divisor/common
	return l
}

// addDims returns a + b, unless they vary in different ways.
func addDims(a, b ir.Dim) (ir.Dim, bool) {
	s, t := a.Symbol, b.Symbol
	switch {
	case !b.Varies():
		return a.Plus(b.Size), true
	case !a.Varies():
		return b.Plus(a.Size), true
	case s.Base != t.Base || s.Add != t.Add || s.Div != t.Div:
		return a, false
	case s.Scale+t.Scale == 0:
		return ir.Dim{Size: a.Size + b.Size}, true
	}
	s.Scale, s.Plus = s.Scale+t.Scale, s.Plus+t.Plus
	return ir.Dim{Size: a.Size + b.Size, Symbol: s}, true
}

// staysWithin reports whether an index that is in range at the bounds is so at every length from some least one on,
// which is how the generated code tells the lengths that it may run.
func (e *elaborator) staysWithin(index ir.Affine, points ir.Shape, axis ir.Dim) bool {
	if !axis.Varies() {
		return true // shorter lengths reach less far
	}
	base := axis.Symbol.Base
	bound, period := e.model.Lengths[base-ir.FirstLength].Bound, axis.Symbol.Div
	used := points.Pick(index.Axes())
	for _, d := range used {
		if d.Varies() && d.Symbol.Base != base {
			return false
		}
		div := cmp.Or(d.Symbol.Div, 1)
		period = min(period/gcd(period, div)*div, bound)
	}
	fits := func(n int) bool {
		e.spend(1)
		_, high := index.Range(points.At(base, n))
		return high < axis.Symbol.At(n) && !isEmpty(used.At(base, n))
	}
	least := 1
	for least < bound && !fits(least) {
		least++
	}
	// The room to spare is linear in lengths a period apart, so the two ends decide.
	for i := range min(period, bound-least+1) {
		if !fits(least+i) || !fits(bound-i) {
			return false
		}
	}
	return true
}

func magnitude(x int) int { return max(x, -x) }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return magnitude(a)
}
