package codegen

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// layout returns the file that tells the runtime where everything lies.
func (g *generator) layout() []byte {
	var body source
	for _, p := range g.programs {
		g.program(&body, p)
	}
	if g.model.Training != nil {
		g.training(&body)
	}
	g.net(&body)

	var file source
	file.printf("%s\npackage %s\n\nimport (\n", g.header(), g.Package)
	if len(g.tables) > 0 {
		file.printf("_ \"embed\"\n")
		body.printf("\n//go:embed %s\nvar embeddedTables []byte\n", tablesName)
	}
	file.printf("\"unsafe\"\n\nrt %q\n)\n%s", g.Runtime, &body)
	return file.Bytes()
}

func placesOf(p *plan.Program) map[*ir.Variable]plan.Variable {
	places := map[*ir.Variable]plan.Variable{}
	for _, v := range p.Variables {
		places[v.Variable] = v
	}
	return places
}

func (g *generator) program(s *source, p program) {
	s.printf("\n// %sProgram %s.\nvar %[1]sProgram = rt.Program{\n", p.name, p.purpose)
	var work plan.Cycles
	for _, step := range describe(p.Program) {
		work += plan.Cycles(step.FLOPs/2) * g.plans.Machine.PerLane(g.plans.Machine.Arithmetic)
	}
	packing := slices.IndexFunc(g.programs, func(other program) bool { return other.PreparesLike(p.Program) })
	s.printf("Slot: %d, Packing: %d, Batch: %d, Work: %.4g, Prepared: %d, Scratch: %d, PerExample: %d, Banded: %d,\n",
		p.slot, min(packing, p.slot), p.Batch, work, p.Sizes[plan.Prepared], p.Sizes[plan.Scratch], p.Sizes[plan.PerExample], p.Sizes[plan.Banded])
	if p.in != nil {
		g.ports(s, p)
	}
	if len(p.Stages[0].Steps) > 0 {
		s.printf("Prepare: %s,\n", p.stageName(0))
	}
	var stages []string
	for i := 1; i < len(p.Stages); i++ {
		stages = append(stages, p.stageName(i))
	}
	s.printf("Stages: []func(*rt.Frame){%s},\n}\n", strings.Join(stages, ", "))
}

func (g *generator) ports(s *source, p program) {
	places := placesOf(p.Program)
	s.printf("In: []rt.Port{\n")
	for _, r := range p.in {
		for _, v := range r.variables {
			g.port(s, v, r.offset(v), places[v], 0)
		}
	}
	for i, lookup := range g.plans.Lookups {
		for _, indices := range lookup.Indices {
			if place, used := places[indices.Copy]; used {
				g.port(s, indices.Of, cmp.Or(g.input.offset(indices.Of), g.example.offset(indices.Of)), place, i+1)
			}
		}
	}
	s.printf("},\nOut: []rt.Port{\n")
	packed := 0 // results that no struct holds follow one another
	for _, v := range p.out.variables {
		g.port(s, v, cmp.Or(p.out.offset(v), strconv.Itoa(packed)), places[v], 0)
		packed += v.Type.Size() * v.Shape.Example().Len()
	}
	s.printf("},\n")
	if p.Program == g.plans.Stream {
		s.printf("State: []rt.Carry{\n")
		for i, v := range g.model.Stream.State {
			s.printf("{In: %s, Out: %s, Size: %d},\n", address(places[v].Address), address(places[g.model.Stream.Next[i].To].Address), v.Type.Size()*v.Shape.Len())
		}
		s.printf("},\n")
	}
	if p.Shortest != nil {
		s.printf("Shortest: %#v,\n", p.Shortest)
	}
}

// offset returns Go for where a variable's field lies, or "" if the struct has no such field.
func (r *record) offset(v *ir.Variable) string {
	if r.fields[v] == "" {
		return ""
	}
	return "unsafe.Offsetof(" + r.Type + "{}." + r.fields[v] + ")"
}

// port writes an rt.Port. The lookup counts from 1, with 0 for none.
func (g *generator) port(s *source, v *ir.Variable, field string, place plan.Variable, lookup int) {
	s.printf("{Name: %q, At: %s, Field: %s", v.Name, address(place.Address), field)
	if place.Region == plan.PerExample {
		s.printf(", Stride: %d", place.Strides[0]*v.Type.Size())
	}
	inner := v.Shape.Example()
	if inner.Varies() {
		s.printf(", Axes: []rt.Axis{")
		for ; inner.Varies(); inner = inner[1:] {
			s.printf("{%s, Stride: %d}, ", g.extent(inner[0]), inner[1:].Len()*v.Type.Size())
		}
		s.printf("}")
	}
	s.printf(", Len: %d", inner.Len())
	if element := v.FieldType(); element.IsInteger() {
		s.printf(", Element: rt.%s", strings.ToUpper(element.String()[:1])+element.String()[1:])
	}
	if v.Classes > 0 {
		s.printf(", Classes: %d", v.Classes)
	}
	if v.Names != nil {
		s.printf(", First: 1")
	}
	if lookup > 0 {
		s.printf(", Lookup: %d", lookup)
	}
	s.printf("},\n")
}

// net writes the rt.Net. It comes last, since all that is written before may add derived symbols.
func (g *generator) net(s *source) {
	places := placesOf(g.plans.One)
	s.printf("\nvar compiledNet = rt.Net{\nWeights: []rt.Weight{\n")
	for _, w := range g.model.Weights {
		s.printf("{Name: %q, Shape: %#v, Start: %d", w.Name, w.Shape.Sizes(), places[w].Element())
		for i, value := range []float64{w.Init.Mean, w.Init.Uniform, w.Init.Normal} {
			if math.IsNaN(value) {
				s.printf(", Mean: rt.Unfitted()")
			} else if value != 0 {
				s.printf(", %s: %v", [...]string{"Mean", "Uniform", "Normal"}[i], float32(value))
			}
		}
		if w.Init.Values != nil {
			s.printf(", Given: %s", address(g.tables.add(w.Init.Values)))
		}
		s.printf("},\n")
	}
	last := slices.MaxFunc(g.programs, func(a, b program) int { return a.slot - b.slot })
	s.printf("},\nSize: %d, Chunk: %d, Slots: %d,\n", g.plans.One.Sizes[plan.Weights]/ir.Float.Size(), g.plans.Chunk, last.slot+1)
	if metadata := g.model.Metadata(); len(metadata) > 0 {
		s.printf("Metadata: %#v,\n", metadata)
	}
	if g.model.Training != nil {
		s.printf("Source: %q,\n", g.model.Training.Source)
	}
	if g.Approved != "" {
		s.printf("Approved: %q,\n", g.Approved)
	}
	if len(g.tables) > 0 {
		s.printf("Tables: &embeddedTables,\n")
	}
	list(s, "Lengths: []rt.Length", g.model.Lengths, func(length ir.Length) { s.printf("Name: %q, Bound: %d", length.Name, length.Bound) })
	list(s, "Derived: []rt.Derived", g.derived, func(d ir.Symbol) {
		if d.Base < ir.FirstRows {
			s.printf("Of: %s, Add: %d, Div: %d, Scale: %d, Plus: %d", g.symbol(d.Base.Symbol()), d.Add, d.Div, d.Scale, d.Plus)
		}
	})
	s.printf("}\n")
}
