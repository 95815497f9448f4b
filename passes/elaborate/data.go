package elaborate

import (
	"slices"
	"unicode/utf8"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// declared is a name that reaches the generated package. Inputs and targets are of one kind.
type declared struct{ kind, name string }

func (p *pass) declareOnce(kind string, name *dsl.Name) {
	checkPlain(name)
	if earlier, ok := p.declared[declared{kind, name.Text}]; ok {
		panic(fault.Newf("%s is declared already, on line %d", name.Text, earlier.Line).At(name.Pos))
	}
	p.declared[declared{kind, name.Text}] = name.Pos
}

func (f *frame) declareData(s *dsl.Data) {
	for _, field := range s.Fields {
		f.scope.bind(field.Name, f.attempt(field.Name.Pos, func() value {
			f.declareOnce("data", field.Name)
			described := f.describeField(s, field)
			variable := f.enlist(described)
			if described.Text != nil && described.Text.Types != nil {
				f.enlist(described.Text.Types)
			}
			f.checkLeaks(variable)
			return f.readData(variable)
		}))
	}
}

func (f *frame) describeField(s *dsl.Data, field *dsl.Field) *ir.Variable {
	variable := &ir.Variable{Name: field.Name.Text, Doc: s.Doc, Role: ir.Input, IsByte: field.IsByte}
	if s.Keyword == "target" {
		variable.Role = ir.Target
	}
	dims := f.declaredShape(&dsl.Shaped{Name: field.Name, Shape: f.declareLengths(field.Shape)})
	variable.Shape = shapes.Of(true, dims)
	switch {
	case field.IsByte:
		variable.Type, variable.Classes = ir.Int, 1<<8
	case field.Integer != "":
		variable.Type, _ = ir.IntegerType(field.Integer) // the grammar has the same names
	case field.Classes != nil:
		variable.Type = ir.Int
		variable.Classes, variable.Names = classesOf(f.flatten(f.evalAll(field.Classes)))
	case field.Text != nil:
		f.describeText(variable, field)
	case field.Raw != nil:
		f.describeRaw(variable, rawKindOf(field.Raw))
	case field.Medium == "audio":
		variable.Audio = f.describeAudio(variable, field.Options)
	case field.Medium == "image":
		variable.Image = f.describeImage(dims, field.Options)
	}
	if field.Rows != nil {
		f.placeWindow(variable, f.eval(field.Rows))
	}
	if field.Column != nil {
		f.nameColumns(variable, f.eval(field.Column))
	}
	return variable
}

// nameColumns takes the name of a column, or a list with one for each element.
func (f *frame) nameColumns(variable *ir.Variable, given value) {
	if !is[list](given) {
		variable.Column = asString(given, "the name of a column")
		return
	}
	variable.Columns = f.asColumns(given, "what follows from")
	elements := variable.RawShape()
	if variable.At.IsAxis {
		elements = elements[1:]
	}
	switch {
	case variable.Raw.Kind == ir.TimeKind && len(elements) == 0:
		variable.Raw.Parts = variable.Columns
		variable.Columns = nil
	case elements.Varies() || variable.IsMedium():
		panic(fault.Newf("a list of columns is for an input or a target of fixed size that is no image or audio"))
	case elements.Len() != len(variable.Columns):
		panic(fault.Newf("%s has %d elements, but the list has %d columns", variable.Name, elements.Len(), len(variable.Columns)))
	}
}

func areDeclaredAlike(a, b *ir.Variable) bool {
	haveSameClasses := a.Classes == b.Classes && a.IsByte == b.IsByte && slices.Equal(a.Names, b.Names)
	return a.Role == b.Role && a.Type == b.Type && a.Shape.Equal(b.Shape) && haveSameClasses
}

// enlist adds an input or a target to the model, or returns the one that an earlier pass added.
func (p *pass) enlist(v *ir.Variable) *ir.Variable {
	known := p.data[v.Name]
	switch {
	case p.entry != nil:
		p.entry.Inputs = append(p.entry.Inputs, v)
	case known == nil && v.Role == ir.Input:
		p.data[v.Name] = v
		p.model.Inputs = append(p.model.Inputs, v)
	case known == nil:
		p.data[v.Name] = v
		p.model.Targets = append(p.model.Targets, v)
	case !areDeclaredAlike(known, v):
		panic(fault.Newf("%s must be declared the same in training and in prediction", v.Name))
	default:
		return known
	}
	return v
}

// declareLengths names each n <= BOUND in the shape of an input or a target, and returns the shape with n in its place.
func (f *frame) declareLengths(shape dsl.Expr) dsl.Expr {
	written, ok := shape.(*dsl.List)
	if !ok {
		return shape
	}
	plain := &dsl.List{Pos: written.Pos, Items: slices.Clone(written.Items)}
	for i, item := range written.Items {
		f.refuseOpenSize(item)
		bounded, ok := item.(*dsl.Binary)
		if !ok || bounded.Op != "<=" {
			continue
		}
		name, multiple := bounded.BoundedLength()
		if name == nil {
			panic(fault.Newf("a run-time length is declared as NAME <= BOUND").At(bounded.Pos))
		}
		f.scope.bind(name, f.attempt(name.Pos, func() value {
			checkPlain(name)
			length := ir.Length{Name: name.Text, Bound: asSize(f.eval(bounded.Right), "a bound")}
			if multiple != nil {
				length.Multiple = asSize(f.eval(multiple), "what a length is a multiple of")
			}
			return sizeOf(f.lengths.Declare(length))
		}))
		plain.Items[i] = name
	}
	return plain
}

// classesOf reads a count of classes, or their names.
func classesOf(given list) (count int, names []string) {
	if len(given) == 1 && !is[text](given[0]) {
		return asSize(given[0], "the number of classes"), nil
	}
	seen := map[string]bool{}
	for _, v := range given {
		name := asString(v, "the name of a class")
		switch {
		case seen[name]:
			panic(fault.Newf("the class %s is named twice", v))
		case name == "" || !utf8.ValidString(name):
			panic(fault.Newf("the name of a class must be text, not %s", v))
		}
		seen[name] = true
		names = append(names, name)
	}
	return asSize(number(len(names)), "the number of classes"), names
}
