package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// defaultDrop trains a category's class for new values, and is too little to harm the others.
const defaultDrop = 0.02

// rawKind is what a declaration says of its raw values.
type rawKind struct {
	ir.RawKind
	values  []dsl.Expr
	options []*dsl.Option
}

func rawKindOf(written dsl.Expr) (kind rawKind) {
	switch e := written.(type) {
	case *dsl.Name:
		kind.RawKind = ir.RawKind(e.Text)
	case *dsl.Call:
		kind.RawKind = ir.RawKind(e.Layer.Text)
		for _, a := range e.Arguments {
			if a.Name == nil {
				kind.values = append(kind.values, a.Value)
			} else {
				kind.options = append(kind.options, &dsl.Option{Name: a.Name, Value: a.Value})
			}
		}
	default:
		panic(fault.Newf("the kind stands alone after the shape, as in input stops [3] hashed(1000)").At(written.At()))
	}
	return kind
}

// describeRaw makes a variable the numbers for times, amounts or strings.
func (f *frame) describeRaw(v *ir.Variable, kind rawKind) {
	r, dims := &v.Raw, v.Shape.Example()
	r.Kind = kind.RawKind
	switch {
	case v.Role != ir.Input && r.Kind != ir.AmountKind:
		panic(fault.Newf("only an input can be declared with %s", r.Kind))
	case r.Kind == ir.WordsKind && (len(dims) == 0 || len(dims) > 1 && dims.Varies()):
		panic(fault.Newf("words need an axis for themselves; write %s [64] words(…), or [n <= 256]", v.Name))
	case r.Kind != ir.WordsKind && dims.Varies():
		panic(fault.Newf("%s needs a fixed shape, not %s", r.Kind, shapes.Format(dims)))
	case !r.IsString() && kind.values != nil:
		panic(fault.Newf("%s takes only options, by name", r.Kind))
	}
	values := f.flatten(f.evalAll(kind.values))
	known := options{"drop": into(f, &r.Drop, asDrop)}
	switch r.Kind {
	case ir.TimeKind:
		v.Shape = shapes.Of(true, slices.Concat(dims, ir.Dims(ir.TimeWidth)))
		known = options{"order": into(f, &r.Order, oneOf(`"dmy", "mdy" or "ymd"`, "dmy", "mdy", "ymd"))}
	case ir.AmountKind:
		known = options{"decimal": into(f, &r.Decimal, oneOf(`"." or ","`, ".", ","))}
	case ir.CategoryKind:
		if len(values) == 0 || !is[text](values[0]) {
			panic(fault.Newf(`a category lists its values, as in category("a", "b"); hashed(COUNT) needs no list`))
		}
		_, r.Names = classesOf(values)
		v.Classes = len(r.Names) + 1
		r.Drop = defaultDrop
	case ir.HashedKind:
		v.Classes = hashClasses(r.Kind, values)
		r.Drop = defaultDrop
	case ir.WordsKind:
		v.Classes = hashClasses(r.Kind, values)
		known = options{"pairs": into(f, &r.Pairs, asBool), "letters": into(f, &r.Letters, f.asLetters)}
	}
	if r.IsString() {
		v.Type = ir.Int
	}
	f.readOptions(kind.options, known)
}

func hashClasses(kind ir.RawKind, values list) int {
	if len(values) == 1 {
		if count := asSize(values[0], "the number of classes"); count >= 2 && count <= ir.ExactIntegers {
			return count
		}
	}
	panic(fault.Newf("%s takes a number of classes from 2 to %d, as in %[1]s(16384)", kind, ir.ExactIntegers))
}

func oneOf(wanted string, choices ...string) converter[string] {
	return func(v value, role string) string {
		if choice, _ := v.(text); slices.Contains(choices, string(choice)) {
			return string(choice)
		}
		panic(mismatch(v, role, wanted))
	}
}

func asDrop(v value, role string) float64 {
	if v == number(0) {
		return 0
	}
	return asProportion(v, role)
}

func (f *frame) asLetters(v value, role string) [2]int {
	sizes := each(f.elaborator, v, role, asSize)
	if len(sizes) == 0 || len(sizes) > 2 || !slices.IsSorted(sizes) {
		panic(mismatch(v, role, "the fewest and the most in a run, such as [3, 5]"))
	}
	return [2]int{sizes[0], sizes[len(sizes)-1]}
}

// readData returns the value of an input or a target. In training, a category loses some values to its last class.
func (f *frame) readData(v *ir.Variable) tensor {
	x := tensor{Node: f.g.Read(v), Classes: v.Classes}
	if v.Raw.Drop > 0 && f.isIn(training) {
		f.randomStreams++
		draw := f.g.Random(v.Shape, f.randomStreams)
		isDropped := f.g.Apply(ir.Less, draw, f.g.Splat(draw, v.Raw.Drop))
		x.Node = f.g.Apply(ir.Where, isDropped, f.g.Const(ir.Int, v.Shape, float64(v.Classes-1)), x.Node)
	}
	return x
}

func builtinUndropped(c builtinCall) value {
	x := c.x()
	if x.Op == ir.Where && x.Classes > 0 {
		x.Node = x.Args[2]
	}
	if x.Op != ir.Read || x.Classes == 0 || x.Var.Raw.Kind != ir.CategoryKind && x.Var.Raw.Kind != ir.HashedKind {
		return none{}
	}
	return x
}
