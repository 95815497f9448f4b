package elaborate

import (
	"slices"

	"github.com/netc/netc/ir"
)

// The library's builtins.net declares the builtins, so their arguments arrive bound and of the declared types.

var elementwiseBuiltins = map[string]ir.Op{
	"abs": ir.Abs, "sign": ir.Sign, "floor": ir.Floor, "sqrt": ir.Sqrt, "exp": ir.Exp, "log": ir.Log,
	"tanh": ir.Tanh, "sigmoid": ir.Sigmoid, "softplus": ir.Softplus, "erf": ir.Erf, "sin": ir.Sin, "cos": ir.Cos,
	"maximum": ir.Max, "minimum": ir.Min,
}

func (f *frame) runBuiltin() value {
	args := make([]value, len(f.layer.Parameters))
	for i, p := range f.layer.Parameters {
		args[i] = f.scope.names[p.Name.Text]
	}
	name := f.layer.Name.Text
	if op, ok := elementwiseBuiltins[name]; ok {
		result := f.apply(op, args...)
		if t, ok := result.(tensor); ok && op == ir.Sign {
			if f.signs[t.Node] = f; f.scanning != nil {
				f.scanning.signs = append(f.scanning.signs, t.Node)
			}
		}
		return result
	}
	if f.layer.Parameters[0].Type != nil && f.layer.Parameters[0].Type.Text == "tensor" {
		return f.tensorBuiltin(name, args[0].(tensor), args[1:])
	}
	return f.otherBuiltin(name, args)
}

func (f *frame) tensorBuiltin(name string, x tensor, args []value) value {
	switch name {
	case "stop_gradient":
		return tensor{Node: f.g.Apply(ir.StopGradient, f.real(x).Node)}
	case "float":
		return tensor{Node: f.g.Cast(x.Node, ir.Float)}
	case "sum":
		if args[2].(boolean) {
			f.requireTraining("a sum over the batch")
			f.refuseInScan("a sum over the batch")
		}
		return f.reduce(ir.Sum, x, args[0], args[1].(boolean), args[2].(boolean))
	case "amax":
		return f.reduce(ir.ReduceMax, x, args[0], args[1].(boolean), false)
	case "is_missing":
		return f.isMissing(x)
	case "argmax":
		return f.argmax(x, args[0], bool(args[1].(boolean)), args[2])
	case "is_max":
		return f.isMax(x, args[0])
	case "reshape":
		return f.reshape(x, args[0])
	case "transpose":
		return f.transpose(x, args[0])
	case "broadcast":
		return f.broadcast(x, args[0])
	case "slice":
		return f.slice(x, args[0], args[1], args[2], args[3])
	case "extend":
		return f.extend(x, args[0], args[1], args[2].(number))
	case "one_hot":
		return f.oneHot(x, args[0])
	case "rows":
		return f.rows(x, args[0].(tensor), bool(args[1].(boolean)))
	case "as_class":
		return f.asClass(x, args[0])
	case "gather":
		return f.gather(x, args[0].(tensor), args[1])
	case "scatter_add":
		return f.scatterAdd(x, args[0].(tensor), args[1])
	case "shape":
		return sizesOf(x.Shape)
	case "classes":
		return number(x.classes)
	case "bounds":
		return list{number(f.bounds(x.Node).low), number(f.bounds(x.Node).high)}
	case "bounded":
		f.ranges[x.Node] = interval{float64(args[0].(number)), float64(args[1].(number))}
		return x
	case "before_sigmoid":
		if logits := f.beforeSigmoid(x.Node, map[*ir.Node]*ir.Node{}); logits != nil {
			return tensor{Node: logits}
		}
		return none{}
	}
	panic("no builtin " + name)
}

func (f *frame) otherBuiltin(name string, args []value) value {
	switch name {
	case "where":
		return f.where(args[0], args[1], args[2])
	case "concat":
		return f.concat(f.flatten(args[0]), args[1])
	case "random":
		f.requireTraining("random numbers")
		return tensor{Node: f.random(each(f.elaborator, args[0], "a size", asDim))}
	case "positions":
		return tensor{Node: f.g.Cast(f.g.Index(shapeOf(false, ir.Shape{asDim(args[0], "a size")}), ir.Identity(1)[0]), ir.Float)}
	case "longest":
		return f.longest(args[0])
	case "uniform":
		return uniform(args[0], args[1])
	case "normal":
		return distribution{normal: asFinite(args[0], "the deviation"), mean: asFinite(args[1], "the mean")}
	case "type":
		return text(typeName(args[0]))
	case "len":
		return number(len(args[0].(list)))
	case "range":
		return f.numberRange(args[0], args[1], args[2])
	case "append":
		return f.appended(args[0].(list), args[1])
	case "repeat":
		return slices.Repeat(list{args[0]}, f.afford(max(asInt(args[1], "the count"), 0)))
	case "product":
		var product value = number(1)
		for _, factor := range f.flatten(args[0]) {
			product = f.apply(ir.Mul, product, factor)
		}
		return product
	}
	panic("no builtin " + name)
}

func uniform(from, to value) distribution {
	low := asFinite(from, "a bound")
	if is[none](to) {
		return distribution{uniform: max(low, -low)}
	}
	high := asFinite(to, "a bound")
	return distribution{mean: (low + high) / 2, uniform: max(high-low, low-high) / 2}
}

func (e *elaborator) numberRange(start, stop, step value) list {
	if is[none](stop) {
		start, stop = number(0), start
	}
	first, stride := asInt(start, "the start"), asStep(step)
	items := e.newList(stepsBetween(first, asInt(stop, "the stop"), stride))
	for i := range items {
		items[i] = number(first + i*stride)
	}
	return items
}
