package term

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// Net is what Print writes. Every name in it comes from Names, and every comment is one line.
type Net struct {
	Name, Comment string
	Names         *Names
	Inputs        []Binding
	States        []Binding // with the value that each has next
	Outputs       []Binding
	Loss          *Loss // may be nil
}

// Loss compares a prediction with a declared target by a layer.
type Loss struct {
	Layer              string
	Prediction, Target *Term
}

// Binding gives a term a name and a comment.
type Binding struct {
	Name, Comment string
	Value         *Term
	Kind          string // of an input, as source: byte, named classes or an image; "" for what Value says
	Column        string // of an input, as a quoted string, or ""
}

// Listing is a net's source and weights.
type Listing struct {
	Source  string
	Origins []string // for each line, where its terms came from
	Weights []Stored
}

// Stored is a weight of a listing.
type Stored struct {
	Name  string
	Shape []int
	At    func(i int) float64 // in row-major order

	// If the model holds the weight in few bits: their kind, and for integers what makes up each element.
	Kind              Kind
	Code, Scale, Zero func(i int) float64
}

func (n *Net) roots() (roots []*Term) {
	for _, result := range slices.Concat(n.Outputs, n.States) {
		roots = append(roots, result.Value)
	}
	if n.Loss != nil {
		roots = append(roots, n.Loss.Prediction)
	}
	return roots
}

// Print writes a net. No more terms may be built on its terms afterwards.
func (b *Builder) Print(net Net) *Listing {
	roots := append(b.finders(), net.roots()...)
	absorb(roots)
	p := printer{
		Builder: b, names: net.Names, uses: countUses(roots),
		phrases: map[*Term]phrase{}, bounded: map[ir.Dim]bool{}, sequences: map[*Term][]string{},
		showsBounds: slices.ContainsFunc(roots, func(t *Term) bool { return t.op == "as_class_if_known" }),
	}
	p.line("", "// %s", net.Comment)
	p.line("", "net %s {", net.Name)
	for _, hasSum := range []bool{false, true} { // whose terms the others declare
		for _, input := range net.Inputs {
			if slices.ContainsFunc(input.Value.Shape, func(d ir.Dim) bool { return b.addends(d) != nil }) == hasSum {
				p.declare("input", input)
			}
		}
	}
	if net.Loss != nil {
		p.declare("target", Binding{Name: net.Loss.Target.Label, Value: net.Loss.Target})
	}
	for _, state := range net.States {
		start := ""
		if t := state.Value.Type; t.IsInteger() {
			start = " = " + t.String() + "(0)"
		}
		p.line("", "\tstate %s%s%s", state.Name, p.shape(state.Value.Shape), start)
	}
	p.declareGrowth()
	p.line("", "")
	p.spell(nil, ordered(roots...))
	for _, root := range roots {
		if p.phrases[root].holder != nil || len(net.States) > 0 {
			p.name(root)
		}
	}
	p.line("", "")
	for _, output := range net.Outputs {
		p.line(output.Value.origin, "\toutput %s = %s%s", output.Name, p.phrases[output.Value].text, beside(output.Comment))
	}
	for _, state := range net.States {
		p.line(state.Value.origin, "\tupdate %s = %s", state.Name, p.phrases[state.Value].text)
	}
	if loss := net.Loss; loss != nil {
		p.line(loss.Prediction.origin, "\tloss %s(%s, %s)", loss.Layer, p.phrases[loss.Prediction].text, loss.Target.Label)
	}
	p.line("", "}")
	p.listing.Source = p.source.String()
	return &p.listing
}

type printer struct {
	*Builder
	names     *Names
	uses      map[*Term]int
	phrases   map[*Term]phrase
	bounded   map[ir.Dim]bool    // the run-time lengths that have been declared
	sequences map[*Term][]string // the names that each scan gives
	source    strings.Builder
	indent    string // beyond that of the net's own statements
	blank     bool   // whether the last line is empty
	listing   Listing

	showsBounds bool // of tables of positions, from which the compiler may prove that an output holds classes
}

// spell finds the phrases of those terms that belong to the step of a scan or, given nil, to none.
func (p *printer) spell(step *Scan, terms []*Term) {
	for _, t := range terms {
		p.Origin = t.origin
		switch {
		case t.step != step, t.op == opElement, t.op == opState:
		case t.op == opScan:
			p.sequences[t] = p.scan(t)
		default:
			p.phrases[t] = p.phrase(t)
			if p.uses[t] > 1 {
				p.name(t)
			}
			p.nameFound(t)
		}
	}
}

func (p *printer) line(origin, format string, args ...any) {
	if format == "" && p.blank {
		return
	}
	fmt.Fprintf(&p.source, p.indent+format+"\n", args...)
	p.listing.Origins = append(p.listing.Origins, origin)
	p.blank = format == ""
}

func beside(comment string) string {
	if comment == "" {
		return ""
	}
	return " // " + comment
}

func (p *printer) shape(shape ir.Shape) string {
	if len(shape) == 0 {
		return ""
	}
	return " [" + p.Sizes(shape).text + "]"
}

// declare writes an input or a target. The first use of a run-time length gives its bound.
func (p *printer) declare(keyword string, b Binding) {
	declaration, t := b.Name, b.Value
	var sizes []string
	for _, d := range t.Shape {
		size := p.formatDim(d)
		if d.Varies() && p.addends(d) == nil && !p.bounded[d] && keyword == "input" {
			if multiple := d.Symbol.Div; multiple > 1 {
				size = fmt.Sprintf("multiple(%s, %d)", size, multiple)
			}
			size = fmt.Sprint(size, " <= ", d.Size)
			p.bounded[d] = true
		}
		sizes = append(sizes, size)
	}
	if sizes != nil {
		declaration += " [" + strings.Join(sizes, ", ") + "]"
	}
	switch {
	case b.Kind != "":
		declaration += " " + b.Kind
	case t.classes > 0:
		declaration += fmt.Sprintf(" class(%d)", t.classes)
	case t.Type.IsInteger():
		declaration += " " + t.Type.String()
	}
	if b.Column != "" {
		declaration += " from " + b.Column
	}
	p.line(t.origin, "\t%s %s%s", keyword, declaration, beside(b.Comment))
}

// name gives a term a statement of its own, unless it is a name or a number already.
func (p *printer) name(t *Term) phrase {
	spelt := p.phrases[t]
	if spelt.binds == atomic || t.IsKnown() && len(t.Shape) == 0 {
		return spelt
	}
	var name string
	origin := t.origin
	if holder := spelt.holder; holder != nil {
		name = p.names.forWeights(holder)
		origin = holder.origin
		for _, a := range holder.args {
			if a.isWeight {
				p.store(name+"."+a.name, a.term)
			}
		}
	} else {
		name = p.names.numbered(t.noun())
	}
	p.line(origin, "\t%s = %s", name, spelt.text)
	p.phrases[t] = phrase{text: name, binds: atomic}
	return p.phrases[t]
}

func (x *Term) noun() string {
	if x.isConversion() {
		return "number"
	}
	return cmp.Or(nouns[x.op], x.op)
}

var nouns = map[string]string{
	"==": "mask", "!=": "mask", "<": "mask", "<=": "mask", ">": "mask", ">=": "mask", "+": "sum", "-": "difference",
	"*": "product", "/": "ratio", "%": "rest", "**": "power", "neg": "negative", opSlice: "part", opItem: "part", "reshape": "shaped",
	"transpose": "turned", "concat": "joined",
}

func (p *printer) store(name string, t *Term) {
	if !t.IsKnown() {
		panic(Refusal("its weights are not constants, or are past the limit on what is computed from constants"))
	}
	p.listing.Weights = append(p.listing.Weights, t.stored(name))
}
