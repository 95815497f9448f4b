// Package term builds expressions of netc's language and prints them as a net with its weights.
//
// The constructors fold constants, cancel moves that undo each other, and recognise layers that have been spelt out
// in arithmetic. So an importer states each operator once, whether its operands are shapes, weights or activations.
//
//	what a term is      term.go, arg.go, typing.go
//	constants           constant.go, elements.go, integer.go, codes.go
//	open sizes          size.go, periodic.go, found.go, example.go
//	constructors        elementwise.go, move.go, slice.go, lookup.go, reduce.go, product.go, quantise.go, scan.go, history.go
//	finding layers      recognise.go and mask.go as terms are made; absorb.go and tie.go on the whole net
//	printing            print.go, phrase.go, names.go, format.go
package term

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/internal/dag"
	"github.com/netc/netc/ir"
)

// The operations that are not calls.
const (
	opConstant = "constant"
	opDeclared = "declared" // an input or a state
	opSlice    = "slice"
	opItem     = "item" // of the list that a call returns

	opScan     = "scan" // the statement, which has no value
	opElement  = "element"
	opState    = "state"
	opSequence = "sequence" // a value of the step, for all steps
)

// Term is an expression whose value is one example's tensor.
type Term struct {
	Shape ir.Shape
	Type  ir.Type // an integer type, or Float
	Label string  // what the source should call it, if that is free

	op      string // a layer, an operator, or one of the above
	args    []Arg
	values  elements // of a constant
	learned bool     // a constant that training may change
	axes    []int    // that a reduction or a normalisation works along, or a transposition's order
	cuts    []Cut    // of a slice, one for each axis
	item    int      // which of a call's or a scan's results it is
	classes int      // of an input that holds integers
	signed  bool     // an input that cannot become classes
	grid    Grid     // that its elements are known to lie on, or of a quantise that of its codes
	step    *Scan    // that computes it anew in each step, or nil
	scan    *Scan    // of an opScan
	origin  string

	grown    *Term            // of a cache: what it is after the call
	stacked  map[[2]int]*Term // of a cache: those that it holds, by axis and index
	unfolded *Term            // of a constant that is another one transposed: that transposition

	b  *Builder
	id int
}

// Builder makes terms. It returns the same term for the same expression.
type Builder struct {
	Origin  string     // given to each new term, to say where it came from
	Lengths ir.Lengths // the run-time lengths that shapes may use

	NameLength func() string // names one that depends on values

	findings    []finding
	growth      *growth // nil unless the net has caches
	terms       map[string]*Term
	isCausal    map[*Term]bool // of the masks that have been checked
	count       int
	sizes       []Size         // that constants hold
	sizeNumbers map[Size]int   // the inverse of sizes
	periodics   []ir.Periodic  // that constants hold
	large       []largeInteger // that constants hold
	allowance   int            // the elements that folding may still produce
}

// NewBuilder returns a builder that has made nothing.
func NewBuilder() *Builder {
	return &Builder{terms: map[string]*Term{}, isCausal: map[*Term]bool{}, sizeNumbers: map[Size]int{}, allowance: baseAllowance}
}

// Refusal says why something cannot be expressed. Constructors panic with one, for the importer to report.
type Refusal string

// Refusef formats a refusal.
func Refusef(format string, args ...any) Refusal { return Refusal(fmt.Sprintf(format, args...)) }

// Declare returns an input or a state, whose name is final.
func (b *Builder) Declare(name string, shape ir.Shape, t ir.Type) *Term {
	return b.fresh(Term{op: opDeclared, Label: name, Shape: shape, Type: t})
}

// Call applies a layer of the library to x and further arguments. The caller works out the result's shape.
func (x *Term) Call(layer string, shape ir.Shape, args ...Arg) *Term {
	return x.b.add(Term{op: layer, Shape: shape, args: append([]Arg{Operand("", x)}, args...)}, nil)
}

// Item returns one of the tensors that a call gives as a list, which all have the call's shape.
func (x *Term) Item(i int) *Term {
	return x.b.add(Term{op: opItem, Shape: x.Shape, args: []Arg{Operand("", x)}, item: i}, nil)
}

// Before returns the operand of x if x is one of some layers, with no options and perhaps rounded, and otherwise x.
func (x *Term) Before(layers ...string) *Term {
	switch {
	case x.op == "reshape":
		return x.operand(0).Before(layers...).Reshape(x.Shape)
	case x.op == "fake_quantise":
		if before := x.operand(0).Before(layers...); before != x.operand(0) {
			return before
		}
	case slices.Contains(layers, x.op) && len(x.args) == 1:
		return x.operand(0)
	}
	return x
}

// Inputs returns the names of the inputs and states that x depends on.
func (x *Term) Inputs() []string {
	var names []string
	for _, t := range ordered(x) {
		if t.op == opDeclared {
			names = append(names, t.Label)
		}
	}
	return names
}

// add returns the term that equals t. If its operands are constants, fold gives its values, or none if it cannot.
func (b *Builder) add(t Term, fold func() elements) *Term {
	CheckShape(t.Shape)
	if t.Shape.Len() == 0 {
		return b.Constant(t.Shape, nil)
	}
	t.args = slices.DeleteFunc(slices.Clone(t.args), func(a Arg) bool { return a == Arg{} })
	t.settleTypes()
	key := t.key()
	if known := b.terms[key]; known != nil {
		return known
	}
	t.grid = cmp.Or(t.grid, t.inheritedGrid())
	operands := t.operands()
	for _, x := range operands {
		t.step = cmp.Or(t.step, x.step)
	}
	if fold != nil && !t.Shape.Varies() && !slices.ContainsFunc(operands, (*Term).isComputed) && b.afford(t.Shape.Len()) {
		if values := fold(); values.count > 0 {
			unfolded := t
			t = Term{op: opConstant, Shape: t.Shape, Type: t.Type, values: values}
			if !unfolded.isConversion() {
				t.relax()
			}
			if unfolded.op == "transpose" {
				t.unfolded = &unfolded
			}
			for _, x := range operands {
				if x.learned && x.values.count > 1 { // repeating one number does not make a weight
					t.learned, t.Label = true, x.Label
				}
			}
		}
	}
	b.terms[key] = b.fresh(t)
	return b.terms[key]
}

func (b *Builder) fresh(t Term) *Term {
	CheckShape(t.Shape)
	b.count++
	t.b, t.id, t.origin = b, b.count, b.Origin
	return &t
}

func (x *Term) key() string {
	var key strings.Builder
	fmt.Fprint(&key, x.op, x.Shape, x.axes, x.cuts, x.item)
	for _, a := range x.args {
		fmt.Fprintf(&key, "|%s:%s", a.name, a.text)
		if a.term != nil {
			fmt.Fprint(&key, a.term.id)
		}
	}
	return key.String()
}

// CheckShape refuses a shape that no tensor of the language can have.
func CheckShape(shape ir.Shape) {
	if len(shape) > ir.MaxRank {
		panic(Refusef("a tensor would have %d axes, and the limit is %d", len(shape), ir.MaxRank))
	}
	volume := 1.0
	for _, d := range shape {
		volume *= float64(max(d.Size, 1))
		if d.Size < 0 || volume > ir.MaxElements {
			panic(Refusef("a tensor would have the shape %s, and the limit is %d elements", shape, ir.MaxElements))
		}
	}
}

// operands returns the arguments that are tensors, without the weights.
func (x *Term) operands() []*Term {
	var operands []*Term
	for _, a := range x.args {
		if a.term != nil && !a.isWeight {
			operands = append(operands, a.term)
		}
	}
	return operands
}

// operand returns the i'th argument.
func (x *Term) operand(i int) *Term { return x.args[i].term }

// ordered returns the roots and all that they depend on, each after its operands.
func ordered(roots ...*Term) []*Term { return dag.Ordered(roots, (*Term).operands) }

func countUses(roots []*Term) map[*Term]int { return dag.Uses(roots, (*Term).operands) }

// Builder returns the builder that made x.
func (x *Term) Builder() *Builder { return x.b }
