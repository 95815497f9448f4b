package symbols

import (
	"cmp"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
)

// resolver walks a file in the order in which it would run.
type resolver struct {
	file      *File
	scope     *scope // in which names are looked up
	home      *scope // in which they are declared: a loop's indices end with its block, and its other names do not
	statement dsl.Statement
	inNet     bool
	latest    map[*Symbol]dsl.Pos // the last definition so far
	unknown   map[int]*scope      // the references that have found no symbol, by their index
}

func (f *File) resolve() {
	r := &resolver{file: f, scope: f.globals, home: f.globals, latest: map[*Symbol]dsl.Pos{}, unknown: map[int]*scope{}}
	for i, s := range f.Body {
		_, r.inNet = s.(*dsl.Net)
		r.statements(f.Body[i : i+1])
	}
	for i, s := range r.unknown { // a loop may read what its last round assigned further down
		reference := &f.References[i]
		reference.Symbol = s.find(reference.Text, false)
		if reference.Symbol != nil {
			reference.Definition = reference.Symbol.Name.Pos
		}
	}
	slices.SortFunc(f.References, func(a, b Reference) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
}

func (r *resolver) statements(body []dsl.Statement) {
	for _, s := range body {
		r.statement = s
		if compound, ok := s.(dsl.Compound); ok {
			r.compound(compound)
		} else {
			r.simple(s)
		}
	}
}

func (r *resolver) simple(s dsl.Statement) {
	switch s := s.(type) {
	case *dsl.Assign:
		r.assign(s.Value, s.Names...)
	case *dsl.Const:
		r.assign(s.Value, s.Name)
	case *dsl.Shared:
		r.stages(s.Stages)
		r.define(s.Name).holdsLayer = true
	case *dsl.Data:
		for _, field := range s.Fields {
			r.field(field)
		}
	case *dsl.Output:
		if s.Value != nil {
			r.assign(s.Value, s.Names...)
		} else {
			r.use(s.Names...)
		}
	case *dsl.Weight:
		r.options(s.Options)
		r.read(s.Shape, s.Init)
		r.define(s.Name)
	case *dsl.Statistic:
		r.options(s.Options)
		r.assign(s.Value, s.Name)
	case *dsl.State:
		for _, state := range s.States {
			r.read(state.Shape, state.Start)
			r.define(state.Name)
		}
	case *dsl.Neurons:
		r.stages(s.Activation)
		for _, array := range s.Arrays {
			r.read(array.Shape)
			r.define(array.Name)
		}
	case *dsl.Define:
		r.read(s.Indices...)
		r.assign(s.Value, s.Name)
	case *dsl.Update:
		r.read(s.Name, s.Value)
	case *dsl.Loss:
		r.read(s.Value)
	case *dsl.Return:
		r.read(s.Value)
	case *dsl.Require:
		r.read(s.Condition, s.Message)
	case *dsl.Train:
		r.stages(s.Optimizer)
		r.options(s.Options)
	case *dsl.Edges:
		r.read(s.Sources...)
		r.read(s.Targets...)
		r.read(s.Weights)
		r.options(s.Options)
	}
}

func (r *resolver) compound(s dsl.Compound) {
	outer, home := r.scope, r.home
	switch s := s.(type) {
	case *dsl.Net, *dsl.Entry:
		r.home = r.open(s)
	case *dsl.Layer:
		r.layer(s)
	case *dsl.Gradient:
		r.use(s.Of)
		r.home = r.open(s)
	case *dsl.Objective:
		r.use(s.Weights...)
	case *dsl.If:
		r.read(s.Condition)
	case *dsl.For:
		r.assign(s.Items, s.Names...)
	case *dsl.Scan:
		r.options(s.Options)
		for _, walk := range s.Walks {
			r.read(walk.Sequence)
		}
		elements := r.open(s)
		for _, walk := range s.Walks {
			r.defineIn(elements, walk.Name)
		}
	case *dsl.Over:
		for _, index := range s.Ranges {
			r.read(index.Limit)
		}
		indices := r.open(s)
		for _, index := range s.Ranges {
			r.defineIn(indices, index.Name)
		}
	}
	r.statements(s.Braces().Body)
	r.scope, r.home = outer, home
	if first, ok := s.(*dsl.If); ok {
		for branch := first.Else; branch != nil; branch = branch.Else {
			r.read(branch.Condition)
			r.statements(branch.Body)
		}
	}
}

// open enters the scope of a statement's block.
func (r *resolver) open(s dsl.Compound) *scope {
	r.scope = r.scope.nested()
	r.file.blocks = append(r.file.blocks, block{r.scope, int(s.Head().Start.Offset), int(s.Braces().End.Offset)})
	return r.scope
}

func (r *resolver) layer(s *dsl.Layer) {
	declared := r.define(s.Name)
	r.home = r.open(s)
	for _, p := range s.Parameters {
		r.read(p.Default)
		if declared.Statement == s { // it may have been declared twice
			r.home.symbols[p.Name.Text] = declared.parameters[p.Name.Text]
		}
		r.define(p.Name)
	}
}

// field resolves an input or a target, in whose shape n <= 8 and multiple(n, 2) <= 8 declare n.
func (r *resolver) field(field *dsl.Field) {
	if shape, ok := field.Shape.(*dsl.List); ok {
		for _, size := range shape.Items {
			r.size(size)
		}
	} else {
		r.read(field.Shape)
	}
	if field.Text != nil {
		r.read(field.Text.Path)
		r.options(field.Text.Options)
	}
	r.read(field.Classes...)
	r.read(field.Column)
	r.options(field.Options)
	r.define(field.Name)
}

func (r *resolver) size(size dsl.Expr) {
	if bounded, ok := size.(*dsl.Binary); ok && bounded.Op == "<=" {
		if name, multiple := bounded.BoundedLength(); name != nil {
			r.read(multiple)
			r.assign(bounded.Right, name)
			return
		}
	}
	r.read(size)
}

func (r *resolver) options(options []*dsl.Option) {
	for _, o := range options {
		r.read(o.Value)
	}
}

func (r *resolver) assign(value dsl.Expr, names ...*dsl.Name) {
	r.read(value)
	for _, name := range names {
		if strings.HasSuffix(name.Text, "'") { // a gradient goes by the name of its value
			r.use(name)
		} else if symbol := r.define(name); isWaitingLayer(value) {
			symbol.holdsLayer = true
		}
	}
}

// isWaitingLayer reports whether a call gives only named arguments, as in leaky_relu(slope: 0.2).
func isWaitingLayer(e dsl.Expr) bool {
	call, ok := e.(*dsl.Call)
	return ok && len(call.Arguments) > 0 && !slices.ContainsFunc(call.Arguments, func(a dsl.Argument) bool { return a.Name == nil })
}

func (r *resolver) define(name *dsl.Name) *Symbol {
	if r.scope.symbols[name.Text] != nil {
		return r.defineIn(r.scope, name)
	}
	return r.defineIn(r.home, name)
}

func (r *resolver) defineIn(s *scope, name *dsl.Name) *Symbol {
	symbol := s.symbols[name.Text]
	if symbol == nil {
		symbol = &Symbol{Name: name, File: r.file, Statement: r.statement, IsLocal: s != r.file.globals, IsInNet: r.inNet}
		s.symbols[name.Text] = symbol
	}
	r.latest[symbol] = name.Pos
	r.refer(*name, symbol)
	return symbol
}

func (r *resolver) refer(name dsl.Name, symbol *Symbol) {
	definition, isDefined := r.latest[symbol]
	if !isDefined && symbol != nil {
		definition = symbol.Name.Pos
	}
	r.file.References = append(r.file.References, Reference{name, symbol, definition})
}
