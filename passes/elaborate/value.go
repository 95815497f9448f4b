package elaborate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
)

// value is the result of an expression. String describes it for a message.
type value interface{ String() string }

type (
	number  float64
	boolean bool
	text    string
	list    []value
	none    struct{}

	// tensor is a value of the running net. Its node leads with the batch if it differs between examples.
	tensor struct {
		*ir.Node
		classes int
	}

	// distribution is where starting weights come from.
	distribution struct{ mean, uniform, normal float64 }

	// poison stands for a value whose fault has been reported, and silences the faults that follow from it.
	poison struct{}

	// ambiguous is bound to a name that two imports declare.
	ambiguous struct{}
)

func (n number) String() string {
	if math.Abs(float64(n)) < 1e15 && isWhole(float64(n)) {
		return strconv.Itoa(int(n))
	}
	return strconv.FormatFloat(float64(n), 'g', -1, 64)
}

func (b boolean) String() string    { return strconv.FormatBool(bool(b)) }
func (t text) String() string       { return strconv.Quote(string(t)) }
func (none) String() string         { return "none" }
func (distribution) String() string { return "a distribution" }
func (poison) String() string       { return "a faulty value" }
func (ambiguous) String() string    { return "an ambiguous name" }
func (l list) String() string       { return l.abridged(3) }

func (l list) abridged(depth int) string {
	const shown = maxRank
	if depth == 0 {
		return "[…]"
	}
	var items []string
	for _, item := range l[:min(len(l), shown)] {
		if inner, ok := item.(list); ok {
			items = append(items, inner.abridged(depth-1))
		} else {
			items = append(items, item.String())
		}
	}
	if len(l) > shown {
		items = append(items, "…")
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (t tensor) String() string {
	if t.classes > 0 && t.rank() == 0 {
		return fmt.Sprintf("a class(%d)", t.classes)
	}
	return "a tensor " + sizesOf(t.Shape).String()
}

// dims returns a copy of the shape of one example, which is all that the source sees.
func (t tensor) dims() ir.Shape { return slices.Clone(t.Shape.Example()) }

func (t tensor) rank() int { return len(t.Shape.Example()) }

// lead returns the number of the node's axes that come before those of one example.
func (t tensor) lead() int { return len(t.Shape) - t.rank() }

// rearranged returns a tensor that holds some of t's elements.
func (t tensor) rearranged(n *ir.Node) tensor { return tensor{n, t.classes} }

func is[T value](v value) bool {
	_, ok := v.(T)
	return ok
}

func isPoison(v value) bool   { return is[poison](v) }
func isCallable(v value) bool { return is[callable](v) }
func isWhole(x float64) bool  { return x == math.Trunc(x) }

// mismatch is the fault of finding v where a role wants something else.
func mismatch(v value, role, wanted string) fault {
	if isPoison(v) {
		return fault{}
	}
	return failf("%s must be %s, not %s", role, wanted, v)
}

func as[T value](v value, role, wanted string) T {
	t, ok := v.(T)
	if !ok {
		panic(mismatch(v, role, wanted))
	}
	return t
}

func asBool(v value, role string) bool { return bool(as[boolean](v, role, "true or false")) }

func asInt(v value, role string) int {
	n, ok := v.(number)
	if !ok || !isWhole(float64(n)) {
		panic(mismatch(v, role, "a whole number"))
	}
	if math.Abs(float64(n)) > maxElements {
		panic(failf("%s is %s, which is beyond the limit of %d", role, n, maxElements))
	}
	return int(n)
}

func asSize(v value, role string) int {
	if n, ok := v.(number); !ok || n < 1 || !isWhole(float64(n)) {
		panic(mismatch(v, role, "a whole number from 1 up"))
	}
	return asInt(v, role)
}

// flatten returns the items of nested lists in order. Anything else is its own only item.
func (e *elaborator) flatten(v value) list {
	flat, ok := v.(list)
	if !ok {
		return list{v}
	}
	return e.appendFlat(make(list, 0, len(flat)), flat)
}

func (e *elaborator) appendFlat(items, nested list) list {
	e.deepen()
	e.afford(len(nested))
	for _, item := range nested {
		if inner, ok := item.(list); ok {
			items = e.appendFlat(items, inner)
		} else {
			items = append(items, item)
		}
	}
	checkLength(len(items))
	e.depth--
	return items
}

// each converts the items of nested lists.
func each[T any](e *elaborator, v value, role string, convert func(value, string) T) []T {
	items := e.flatten(v)
	converted := make([]T, len(items))
	for i, item := range items {
		converted[i] = convert(item, role)
	}
	return converted
}

func asFinite(v value, role string) float64 {
	n, ok := v.(number)
	if !ok || math.Abs(float64(n)) > math.MaxFloat32 {
		panic(mismatch(v, role, "a finite number"))
	}
	return float64(n)
}

func numbers(ints []int) list {
	items := make(list, len(ints))
	for i, n := range ints {
		items[i] = number(n)
	}
	return items
}

func (e *elaborator) newList(length int) list { return make(list, e.afford(length)) }

// appended returns l with one more item. Lists never change, so the first to do so may take the room behind l.
func (e *elaborator) appended(l list, item value) list {
	if checkLength(len(l) + 1); len(l) == cap(l) || l[:len(l)+1][len(l)] != nil {
		e.afford(len(l))
		l = slices.Clip(l)
	}
	return append(l, item)
}

// equal compares compile-time values. A tensor equals only itself.
func (e *elaborator) equal(a, b value) bool {
	if t, ok := a.(text); ok {
		e.spend(len(t) / 64)
	}
	e.spend(1)
	x, isList := a.(list)
	y, bothLists := b.(list)
	if !isList && !bothLists {
		return a == b
	}
	e.deepen()
	same := isList && bothLists && slices.EqualFunc(x, y, e.equal)
	e.depth--
	return same
}

func typeName(v value) string {
	switch v.(type) {
	case number:
		return "number"
	case length:
		return "length"
	case boolean:
		return "bool"
	case text:
		return "string"
	case list:
		return "list"
	case tensor:
		return "tensor"
	case callable:
		return "layer"
	case none:
		return "none"
	}
	return "other"
}
