package codegen

import (
	"cmp"
	"math"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/winograd"
)

// layout tells the runtime where everything lies.
func (g *generator) layout(file *goFile) {
	for _, p := range g.programs {
		p.declare(file, g.program(p))
	}
	if g.plans.Step != nil {
		file.declare(jen.Var().Id("compiledTraining").Op("=").Add(g.training()))
	}
	g.declareConversions(file)
	file.declare(jen.Var().Id("compiledNet").Op("=").Add(g.net()))
	if len(g.tables) > 0 {
		file.head.Anon("embed")
		file.declare(jen.Comment("//go:embed "+tablesName), jen.Var().Id("embeddedTables").Index().Byte())
	}
}

func placesOf(p *plan.Program) map[*ir.Variable]plan.Variable {
	places := map[*ir.Variable]plan.Variable{}
	for _, v := range p.Variables {
		places[v.Variable] = v
	}
	return places
}

func (g *generator) program(p program) jen.Code {
	var work plan.Cycles
	for _, step := range describe(p.Program) {
		work += plan.Cycles(step.FLOPs/2) * g.plans.Machine.PerLane(g.plans.Machine.Arithmetic)
	}
	var stages []jen.Code
	for i := 1; i < len(p.Stages); i++ {
		stages = append(stages, jen.Id(p.stageName(i)))
	}
	var layers []jen.Code
	if p.role == gradientRole {
		layers = each(plan.Steps(p.Stages[1].Body), g.layer)
	}
	places := placesOf(p.Program)
	return g.rt("Program").Add(rows(
		scalar("Slot", p.slot),
		scalar("Batch", p.Batch),
		number("Work", float32(work)),
		scalar("LeastShard", p.LeastShard(g.plans.Machine, work)),
		scalar("Temporary", p.Sizes[plan.Temporary]),
		scalar("Scratch", p.Sizes[plan.Scratch]),
		scalar("PerExample", p.Sizes[plan.PerExample]),
		scalar("Private", p.Sizes[plan.Private]),
		scalar("InnerPrivate", p.Sizes[plan.InnerPrivate]),
		g.boundary(p, places),
		field("History", g.history(p, places)),
		field("Shorter", g.programPointer(p.shorter().programID)),
		field("Screen", g.screen(p, places)),
		field("Convoys", g.convoys(p)),
		g.preparation(p),
		slice("Stages", jen.Func().Params(jen.Op("*").Add(g.rt("Frame"))), stages),
		table("Layers", g.rt("Layer"), layers),
	))
}

// boundary returns the fields of an rt.Program that say what it takes and gives, wherever it runs.
func (g *generator) boundary(p program, places map[*ir.Variable]plan.Variable) jen.Code {
	return someRows(
		table("In", g.rt("Port"), g.inPorts(p, places)),
		table("Out", g.rt("Port"), g.outPorts(p, places)),
		conversionsField(p),
		table("State", g.rt("Carry"), g.carries(p, places)),
		integers("Shortest", p.Shortest),
		integers("Longest", p.Longest),
	)
}

// screen returns the rt.Screen of a program, or nil if it needs none.
func (g *generator) screen(p program, places map[*ir.Variable]plan.Variable) *jen.Statement {
	place, isScreened := places[winograd.Peak]
	if !isScreened {
		return nil
	}
	peak := g.rt("Port").Add(g.port(winograd.Peak, nil, place, 0))
	return jen.Op("&").Add(g.rt("Screen"), rows(field("Peak", peak), field("Direct", g.programPointer(p.sibling(directRole)))))
}

func (g *generator) inPorts(p program, places map[*ir.Variable]plan.Variable) (ports []jen.Code) {
	if p.in == nil {
		return nil
	}
	for _, r := range p.in {
		for _, v := range r.variables {
			ports = append(ports, g.port(v, r.offset(v), places[v], 0, slice("Limits", g.rt("Limit"), g.portLimits(p, v))))
		}
	}
	for i, lookup := range g.plans.Lookups {
		for _, indices := range lookup.Indices {
			if place, used := places[indices.Copy]; used {
				offset := cmp.Or(g.input.offset(indices.Of), g.example.offset(indices.Of))
				ports = append(ports, g.port(indices.Of, offset, place, i+1))
			}
		}
	}
	return ports
}

func (g *generator) outPorts(p program, places map[*ir.Variable]plan.Variable) (ports []jen.Code) {
	if p.out == nil {
		return nil
	}
	packed := 0 // results that no struct holds follow one another
	for _, v := range p.out.variables {
		ports = append(ports, g.port(v, cmp.Or(p.out.offset(v), jen.Lit(packed)), places[v], 0, g.trimming(p.Program, v)...))
		packed += v.Type.Size() * v.Shape.Example().Len()
	}
	return ports
}

// offset returns where a variable's field lies, or nil if the struct has no such field.
func (r *record) offset(v *ir.Variable) *jen.Statement {
	if r.fields[v] == "" {
		return nil
	}
	return r.offsetOf(r.fields[v])
}

func (r *record) offsetOf(field string) *jen.Statement {
	return jen.Qual("unsafe", "Offsetof").Call(jen.Id(r.Type).Values().Dot(field))
}

// port returns an rt.Port. The lookup counts from 1, with 0 for none.
func (g *generator) port(v *ir.Variable, offset *jen.Statement, place plan.Variable, lookup int, more ...jen.Code) jen.Code {
	stride, firstClass := 0, 0
	if place.Region == plan.PerExample {
		stride = place.Strides[0] * v.Type.Size()
	}
	if v.Names != nil {
		firstClass = 1
	}
	var element *jen.Statement
	if t := v.FieldType(); t.IsInteger() {
		element = g.rt(camel(t.String()))
	}
	var axes []jen.Code
	inner := v.Shape.Example()
	for ; inner.Varies(); inner = inner[1:] {
		axis := len(v.Shape) - len(inner)
		axes = append(axes, jen.Values(g.extent(inner[0]), scalar("Stride", place.Strides[axis]*v.Type.Size())))
	}
	return jen.Values(
		scalar("Name", v.Name),
		field("At", g.address(place.Address)),
		field("Field", offset),
		scalar("Stride", stride),
		slice("Axes", g.rt("Axis"), axes),
		scalar("Len", inner.Len()),
		field("Element", element),
		scalar("Classes", v.Classes),
		scalar("First", firstClass),
		scalar("Lookup", lookup),
		jen.List(more...),
		scalar("Encoded", g.encoded(v)),
		scalar("MayBeEmpty", v.MayBeEmpty),
	)
}

// net returns the rt.Net. It comes last, since all that is written before may add derived symbols.
func (g *generator) net() jen.Code {
	places := placesOf(g.plans.One)
	hot := g.hotWeights()
	weights := each(g.model.PredictionWeights(), func(w *ir.Variable) jen.Code { return g.weight(w.Owner(), hot[places[w].Start]) })
	training := cmp.Or(g.model.Training, &ir.Training{})
	return g.rt("Net").Add(rows(
		table("Weights", g.rt("Weight"), weights),
		scalar("Chunk", g.plans.Chunk),
		integers("Packings", g.packings),
		scalar("Slots", g.slots),
		dictionary("Metadata", g.model.Metadata()),
		g.codec(),
		scalar("Source", training.Source),
		scalar("SourceText", training.Text),
		scalar("Approved", g.Approved),
		field("Tables", pointerTo("embeddedTables", len(g.tables) > 0)),
		table("Lengths", g.rt("Length"), each(g.model.Lengths, g.length)),
		table("Derived", g.rt("Derived"), each(g.derived, g.derivation)),
	))
}

// codec returns the field that tells the runtime of weights of few bits.
func (g *generator) codec() *jen.Statement {
	if len(g.model.Stored.Metadata) == 0 {
		return nil
	}
	return field("Codec", g.rt("NewCodec").Call(stringMap(g.model.Stored.Metadata)))
}

func (g *generator) weight(w *ir.Variable, isHot bool) jen.Code {
	mean := number("Mean", float32(w.Init.Mean))
	if math.IsNaN(w.Init.Mean) {
		mean = field("Mean", g.rt("Unfitted").Call())
	}
	var given *jen.Statement
	if w.Init.Values != nil {
		given = g.address(g.tables.add(w.Init.Values))
	}
	return jen.Values(
		scalar("Name", w.Name),
		integers("Shape", w.Shape.Sizes()),
		scalar("IsHot", isHot),
		scalar("IsParameter", w.Role == ir.Parameter),
		mean,
		number("Uniform", float32(w.Init.Uniform)),
		number("Normal", float32(w.Init.Normal)),
		field("Given", given),
	)
}

func (g *generator) length(length ir.Length) jen.Code {
	terms := each(length.Terms, func(term ir.Dim) jen.Code {
		if !term.Varies() {
			return jen.Values(scalar("Plus", term.Size))
		}
		return g.derivation(term.Symbol)
	})
	return jen.Values(scalar("Name", length.Name), scalar("Bound", length.Bound), scalar("Multiple", length.Multiple),
		slice("Terms", g.rt("Derived"), terms), scalar("IsProduct", length.IsProduct), scalar("IsContext", length.IsContext))
}

// derivation returns an rt.Derived, which is empty for the rows of a look-up.
func (g *generator) derivation(d ir.Symbol) jen.Code {
	if d.Base >= ir.FirstRows {
		return jen.Values()
	}
	return jen.Values(field("Of", g.symbol(d.Base.Symbol())),
		scalar("Add", d.Add), scalar("Div", d.Div), scalar("Scale", d.Scale), scalar("Plus", d.Plus))
}
