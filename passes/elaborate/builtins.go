package elaborate

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
	"github.com/netc/netc/passes/elaborate/internal/tensors"
)

// builtins holds the body of each builtin of the library, whose declaration names the arguments and checks their types.
var builtins = map[string]func(builtinCall) value{
	"abs": unary(ir.Abs), "floor": unary(ir.Floor), "sqrt": unary(ir.Sqrt), "exp": unary(ir.Exp), "log": unary(ir.Log),
	"tanh": unary(ir.Tanh), "sigmoid": unary(ir.Sigmoid), "softplus": unary(ir.Softplus),
	"erf": unary(ir.Erf), "sin": unary(ir.Sin), "cos": unary(ir.Cos),

	"sign":     builtinSign,
	"maximum":  func(c builtinCall) value { return c.extreme(ir.Max) },
	"minimum":  func(c builtinCall) value { return c.extreme(ir.Min) },
	"hardtanh": builtinHardtanh,
	"fmod":     func(c builtinCall) value { return c.pairwise(c.arg("x"), c.arg("y"), c.fmod) },
	"where":    func(c builtinCall) value { return c.where(c.arg("condition"), c.arg("yes"), c.arg("no")) },
	"float":    func(c builtinCall) value { return tensor{Node: c.g.Cast(c.x().Node, ir.Float)} },
	"stop_gradient": func(c builtinCall) value {
		return tensor{Node: c.g.Apply(ir.StopGradient, c.build.Quantity(c.x()).Node)}
	},
	"is_missing":     func(c builtinCall) value { return tensor{Node: c.nanTests.Add(c.g, c.build.Real(c.x()).Node)} },
	"random":         builtinRandom,
	"positions":      builtinPositions,
	"moved_together": builtinMovedTogether, "image_range": builtinImageRange,

	// Integers, besides a conversion to each type.
	"convert_like":     builtinConvertLike,
	"are_integers":     builtinAreIntegers,
	"integer_quotient": ofIntegers(ir.Div),
	"bitwise_and":      ofIntegers(ir.And),
	"bitwise_xor":      ofIntegers(ir.Xor),

	// Reductions.
	"sum":      func(c builtinCall) value { return c.reduce(ir.Sum, c.bool("batch")) },
	"greatest": func(c builtinCall) value { return c.reduce(ir.ReduceMax, false) },
	"is_max":   func(c builtinCall) value { return c.build.IsMax(c.x(), c.axes("axis")) },
	"argmax":   builtinArgmax,

	// Rearranging.
	"reshape":    builtinReshape,
	"transpose":  func(c builtinCall) value { return c.build.Transpose(c.x(), c.axes("order")) },
	"broadcast":  func(c builtinCall) value { return c.build.Broadcast(c.x(), c.asShape(c.arg("shape"))) },
	"slice":      builtinSlice,
	"concat":     builtinConcat,
	"as_size":    builtinAsSize,
	"size_range": builtinSizeRange,
	"extend":     builtinExtend,
	"history":    builtinHistory,

	// Classes.
	"as_class":    builtinAsClass,
	"token_types": builtinTokenTypes,
	"undropped":   builtinUndropped,
	"one_hot":     func(c builtinCall) value { return c.build.OneHot(c.x(), c.int("axis")) },
	"rows":        builtinRows,
	"gather":      func(c builtinCall) value { return c.build.Gather(c.x(), c.tensor("indices"), c.int("axis")) },
	"scatter_add": func(c builtinCall) value { return c.build.ScatterAdd(c.x(), c.tensor("indices"), c.int("axis")) },

	// Order.
	"ranked":       builtinRanked,
	"unsuppressed": builtinUnsuppressed,
	"as_length":    builtinAsLength,

	// What the compiler knows.
	"type":           func(c builtinCall) value { return text(typeName(c.arg("value"))) },
	"shape":          func(c builtinCall) value { return sizesOf(c.x().Shape) },
	"classes":        func(c builtinCall) value { return number(c.x().Classes) },
	"area":           builtinArea,
	"longest":        builtinLongest,
	"bounds":         builtinBounds,
	"in_range":       builtinInRange,
	"bounded":        builtinBounded,
	"before_sigmoid": builtinBeforeSigmoid,

	// Lists and starting weights.
	"len":    func(c builtinCall) value { return number(len(c.list("items"))) },
	"append": func(c builtinCall) value { return c.appended(c.list("items"), c.arg("item")) },
	"repeat": func(c builtinCall) value {
		return slices.Repeat(list{c.arg("item")}, c.budget.List(max(c.int("count"), 0)))
	},
	"range":   builtinRange,
	"product": builtinProduct,
	"uniform": builtinUniform,
	"normal":  builtinNormal,
}

// builtinCall is the frame of a builtin. Its methods read an argument of the declared type.
type builtinCall struct{ *frame }

func (c builtinCall) arg(name string) value      { return c.scope.names[name] }
func (c builtinCall) bool(name string) bool      { return bool(c.arg(name).(boolean)) }
func (c builtinCall) number(name string) float64 { return float64(c.arg(name).(number)) }
func (c builtinCall) int(name string) int        { return int(c.number(name)) }
func (c builtinCall) list(name string) list      { return c.arg(name).(list) }
func (c builtinCall) tensor(name string) tensor  { return c.arg(name).(tensor) }
func (c builtinCall) x() tensor                  { return c.tensor("x") }

// axes reads an axis, a list of them, or none for all those of x.
func (c builtinCall) axes(name string) []int {
	if is[none](c.arg(name)) {
		return ir.AllAxes(c.x().Rank())
	}
	return each(c.elaborator, c.arg(name), "an axis", asInt)
}

func (c builtinCall) reduce(op ir.Op, batch bool) tensor {
	if batch {
		c.requireTraining("a sum over the batch")
		c.refuseInScan("a sum over the batch")
	}
	return c.build.Reduce(op, c.x(), tensors.Reduction{Axes: c.axes("axis"), Keep: c.bool("keep"), Batch: batch})
}

func unary(op ir.Op) func(builtinCall) value {
	return func(c builtinCall) value { return c.apply(op, c.arg("x")) }
}

// builtinSign remembers the call, which is to blame if training must pass through it.
func builtinSign(c builtinCall) value {
	result := c.apply(ir.Sign, c.arg("x"))
	if t, ok := result.(tensor); ok {
		c.signs[t.Node] = c.frame
		if c.scanning != nil {
			c.scanning.signs = append(c.scanning.signs, t.Node)
		}
	}
	return result
}

// builtinRandom draws numbers for each example and, in a scan, for each step.
func builtinRandom(c builtinCall) value {
	c.requireTraining("random numbers")
	dims := c.asShape(c.arg("shape"))
	c.randomStreams++
	if r := c.scanning; r != nil {
		return tensor{Node: c.elementOf(r, c.g.Random(shapes.Of(true, slices.Insert(dims, 0, r.steps)), c.randomStreams))}
	}
	return tensor{Node: c.g.Random(shapes.Of(true, dims), c.randomStreams)}
}

func builtinPositions(c builtinCall) value {
	shape := shapes.Of(false, ir.Shape{asDim(c.arg("size"), "a size")})
	return tensor{Node: c.g.Cast(c.g.Index(shape, ir.Identity(1)[0]), ir.Float)}
}

func builtinArgmax(c builtinCall) value {
	choice := c.build.ArgMax(c.x(), c.int("axis"), c.bool("keep"))
	if like, ok := c.arg("like").(tensor); ok {
		c.build.NameLike(choice, like)
	}
	return choice
}

func builtinReshape(c builtinCall) value {
	hasFree := false
	dims := each(c.elaborator, c.arg("shape"), "a size", func(v value, role string) ir.Dim {
		if v == number(-1) && !hasFree {
			hasFree = true
			return shapes.Free
		}
		return asDim(v, role)
	})
	return c.x().Rearranged(c.build.Reshape(c.x().Node, dims))
}

func builtinSlice(c builtinCall) value {
	x, dims := c.x(), c.x().Shape.Example()
	axis := shapes.Axis(c.int("axis"), dims)
	return x.Rearranged(c.build.Slice(x.Node, axis, c.sliceOf(c.arg("start"), c.arg("stop"), c.arg("step"), dims[axis])))
}

// isLikeTorchCat recognises the arguments ([a, b], 1), whose axis would become a third part.
func isLikeTorchCat(given list) bool {
	if len(given) != 2 || !is[number](given[1]) {
		return false
	}
	parts, isList := given[0].(list)
	return isList && slices.ContainsFunc(parts, is[tensor])
}

func builtinConcat(c builtinCall) value {
	if given := c.list("parts"); isLikeTorchCat(given) {
		panic(fault.Newf("is %s an axis or a part? Write axis: …, which does not count the batch, or put it in the list", given[1]))
	}
	items := c.flatten(c.arg("parts"))
	if len(items) == 0 {
		panic(fault.Newf("there is nothing to join"))
	}
	c.budget.SpendOn(len(items), budget.Part)
	parts := c.asOperands("a part", items...)
	for i, part := range parts {
		if len(part.Shape.Example()) == 0 {
			parts[i] = c.build.Reshape(part, ir.Dims(1))
		}
	}
	if last := items[len(items)-1]; is[number](last) && len(parts[0].Shape.Example()) > 1 {
		panic(fault.Newf("%s cannot be joined to %s; if it is the axis, write axis: …, which does not count the batch", last, items[0]))
	}
	return tensor{Node: c.build.Concat(c.int("axis"), parts...)}
}

func builtinExtend(c builtinCall) value {
	margins := func(name string) []int { return each(c.elaborator, c.arg(name), "a margin", asInt) }
	return c.build.Extend(c.x(), margins("before"), margins("after"), c.number("value"))
}

func builtinAsClass(c builtinCall) value {
	count := c.arg("count")
	var names []string
	if is[list](count) {
		names = each(c.elaborator, count, "the name of a class", asString)
		count = number(len(names))
	}
	return c.build.AsClass(c.x(), asSize(count, "the count"), names)
}

func builtinRows(c builtinCall) value {
	table := c.tensor("table")
	if c.bool("sparse") && table.Op == ir.Read && table.Var.Role == ir.Parameter {
		table.Var.Sparse = true
	}
	return c.build.Rows(table, c.tensor("indices"))
}

func builtinLongest(c builtinCall) value {
	return c.pairwise(c.arg("size"), none{}, func(size, _ value) value {
		if is[number](size) {
			return size
		}
		return number(asDim(size, "a size").Size)
	})
}

func builtinBounds(c builtinCall) value {
	known := c.bounds.Of(c.x().Node)
	return list{number(known.Low), number(known.High)}
}

func builtinBounded(c builtinCall) value {
	c.bounds[c.x().Node] = analysis.Interval{Low: c.number("low"), High: c.number("high")}
	return c.x()
}

func builtinBeforeSigmoid(c builtinCall) value {
	if logits := analysis.BeforeSigmoid(c.g, c.budget, c.x().Node); logits != nil {
		return tensor{Node: logits}
	}
	return none{}
}

func builtinRange(c builtinCall) value {
	start, stop, step := 0, c.int("start"), asStep(c.arg("step"))
	if !is[none](c.arg("stop")) {
		start, stop = stop, c.int("stop")
	}
	items := c.newList(shapes.Steps(start, stop, step))
	for i := range items {
		items[i] = number(start + i*step)
	}
	return items
}

func builtinProduct(c builtinCall) value {
	var product value = number(1)
	for _, factor := range c.flatten(c.arg("numbers")) {
		product = c.apply(ir.Mul, product, factor)
	}
	return product
}

func builtinUniform(c builtinCall) value {
	low := asFinite(c.arg("low"), "a bound")
	if is[none](c.arg("high")) {
		return distribution{uniform: math.Abs(low)}
	}
	high := asFinite(c.arg("high"), "a bound")
	return distribution{mean: (low + high) / 2, uniform: math.Abs(high-low) / 2}
}

func builtinNormal(c builtinCall) value {
	return distribution{normal: asFinite(c.arg("deviation"), "the deviation"), mean: asFinite(c.arg("mean"), "the mean")}
}
