package term

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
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
}

// Listing is a net's source and weights.
type Listing struct {
	Source  string
	Origins []string // for each line, where its terms came from
	Weights []safetensors.Weight
}

// Print writes a net. No more terms may be built on its terms afterwards.
func (b *Builder) Print(net Net) *Listing {
	var roots []*Term
	for _, result := range slices.Concat(net.Outputs, net.States) {
		roots = append(roots, result.Value)
	}
	if net.Loss != nil {
		roots = append(roots, net.Loss.Prediction)
	}
	absorb(roots)
	p := printer{Builder: b, names: net.Names, uses: countUses(roots), phrases: map[*Term]phrase{}, bounded: map[ir.Dim]bool{}}
	p.line("", "// %s", net.Comment)
	p.line("", "net %s {", net.Name)
	for _, input := range net.Inputs {
		p.declare("input", input.Value, input.Comment)
	}
	if net.Loss != nil {
		p.declare("target", net.Loss.Target, "")
	}
	for _, state := range net.States {
		p.line("", "\tstate %s%s", state.Name, p.shape(state.Value.Shape))
	}
	p.line("", "")
	for _, t := range ordered(roots...) {
		b.Origin = t.origin
		if p.phrases[t] = p.phrase(t); p.uses[t] > 1 {
			p.name(t)
		}
	}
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
	names   *Names
	uses    map[*Term]int
	phrases map[*Term]phrase
	bounded map[ir.Dim]bool // the run-time lengths that have been declared
	source  strings.Builder
	blank   bool // the last line is
	listing Listing
}

// phrase is how a term is written where it is used.
type phrase struct {
	text   string
	binds  precedence
	holder *Term // the one call in the text that has weights, which takes its statement's name
}

type precedence uint8

const (
	piped precedence = iota
	compared
	added
	multiplied
	negated
	raised
	called
	atomic
)

var operators = map[string]precedence{
	"==": compared, "!=": compared, "<": compared, "<=": compared, ">": compared, ">=": compared,
	"+": added, "-": added, "*": multiplied, "/": multiplied, "**": raised,
}

// longestPhrase is the length beyond which an operand gets a statement of its own.
const longestPhrase = 72

func (p *printer) line(origin, format string, args ...any) {
	if format == "" && p.blank {
		return
	}
	fmt.Fprintf(&p.source, format+"\n", args...)
	p.listing.Origins, p.blank = append(p.listing.Origins, origin), format == ""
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

func (p *printer) declare(keyword string, t *Term, comment string) {
	var sizes []string
	for _, d := range t.Shape {
		if sizes = append(sizes, p.formatDim(d)); d.Varies() && !p.bounded[d] && keyword == "input" {
			sizes[len(sizes)-1], p.bounded[d] = fmt.Sprint(p.formatDim(d), " <= ", d.Size), true
		}
	}
	declaration := t.Label
	if sizes != nil {
		declaration += " [" + strings.Join(sizes, ", ") + "]"
	}
	if t.classes == 1<<8 {
		declaration += " byte"
	} else if t.classes > 0 {
		declaration += fmt.Sprintf(" class(%d)", t.classes)
	}
	p.line(t.origin, "\t%s %s%s", keyword, declaration, beside(comment))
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
		name, origin = p.names.forWeights(holder), holder.origin
		for _, a := range holder.args {
			if a.isWeight {
				p.store(name+"."+a.name, a.term)
			}
		}
	} else {
		name = p.names.numbered(cmp.Or(nouns[t.op], t.op))
	}
	p.line(origin, "\t%s = %s", name, spelt.text)
	p.phrases[t] = phrase{text: name, binds: atomic}
	return p.phrases[t]
}

var nouns = map[string]string{
	"==": "mask", "!=": "mask", "<": "mask", "<=": "mask", ">": "mask", ">=": "mask", "+": "sum", "-": "difference",
	"*": "product", "/": "ratio", "**": "power", "neg": "negative", opSlice: "part", opItem: "part", "reshape": "shaped",
	"transpose": "turned", "concat": "joined", "float": "number",
}

func (p *printer) store(name string, t *Term) {
	if !t.IsKnown() {
		panic(Refusal("its weights are not constants, or are past the limit on what is computed from constants"))
	}
	values := make([]float32, len(t.values))
	for i, v := range t.values {
		values[i] = float32(v)
	}
	p.listing.Weights = append(p.listing.Weights, safetensors.Weight{Name: name, Shape: t.Shape.Sizes(), Values: values})
}

func (p *printer) phrase(t *Term) phrase {
	binds, isOperator := operators[t.op]
	switch {
	case t.op == opDeclared, t.op == "float" && t.operand(0).classes == 0:
		return phrase{text: ordered(t)[0].Label, binds: atomic}
	case t.op == opConstant:
		return p.constant(t)
	case t.op == opExample:
		panic(Refusal("a value depends on the position of an example in the batch"))
	case isOperator:
		left := binds
		if binds == compared || binds == raised {
			left++
		}
		return phrase{text: p.plain(t.operand(0), left) + " " + t.op + " " + p.plain(t.operand(1), binds+1), binds: binds}
	case t.op == "neg":
		return phrase{text: "-" + p.plain(t.operand(0), raised), binds: negated}
	case t.op == opSlice:
		return phrase{text: p.plain(t.operand(0), called) + "[" + t.subscripts() + "]", binds: called}
	case t.op == opItem:
		return phrase{text: p.plain(t.operand(0), called) + "[" + t.args[1].text + "]", binds: called}
	}
	return p.call(t)
}

// plain returns an operand that holds no weights and binds at least so tightly.
func (p *printer) plain(t *Term, least precedence) string {
	spelt := p.phrases[t]
	if spelt.holder != nil || spelt.binds == piped || len(spelt.text) > longestPhrase/2 {
		spelt = p.name(t)
	}
	if spelt.binds < least {
		return "(" + spelt.text + ")"
	}
	return spelt.text
}

// call writes a layer of one tensor as a stage of a pipeline, where that reads better.
func (p *printer) call(t *Term) phrase {
	var result phrase
	var args []string
	isStage := len(t.operands()) == 1 && t.args[0].term != nil
	for i, a := range t.args {
		text := a.text
		switch {
		case a.isWeight:
			result.holder = t
			continue
		case i == 0 && isStage:
			continue
		case a.term != nil:
			text = p.plain(a.term, piped)
		}
		if a.name != "" {
			text = a.name + ": " + text
		}
		args = append(args, text)
	}
	rest := strings.Join(args, ", ")
	if result.binds, result.text = called, t.op+"("+rest+")"; !isStage {
		return result
	}
	x := t.operand(0)
	subject := p.phrases[x]
	if subject.holder != nil && result.holder != nil || len(subject.text)+len(rest) > longestPhrase && (rest != "" || subject.holder == nil) {
		subject = p.name(x)
	}
	if result.holder == nil && subject.binds != piped && (subject.binds != called || x.op == opSlice) {
		result.text = t.op + "(" + strings.Join(append([]string{subject.text}, args...), ", ") + ")"
		return result
	}
	return phrase{subject.text + " |> " + strings.TrimSuffix(result.text, "()"), piped, cmp.Or(result.holder, subject.holder)}
}

// constant writes a number as it is, and declares anything larger as a weight.
func (p *printer) constant(t *Term) phrase {
	value, isUniform := t.Uniform()
	switch {
	case len(t.values) == 0:
		panic(Refusal("a tensor is empty"))
	case !t.IsKnown():
		return p.openSizes(t)
	case isUniform && len(t.Shape) == 0 && value < 0:
		return phrase{text: FormatNumber(value), binds: negated}
	case isUniform && len(t.Shape) == 0:
		return phrase{text: FormatNumber(value), binds: atomic}
	case isUniform && t.Is(value):
		return phrase{text: "broadcast(" + FormatNumber(value) + ", " + p.Sizes(t.Shape).text + ")", binds: called}
	}
	keyword, name := "buffer", "table"
	if t.learned && !slices.ContainsFunc(t.values, func(v float64) bool { return !(math.Abs(v) < 1e30) }) {
		keyword, name = "param", "weight"
	}
	name = p.names.numbered(name)
	p.line(t.origin, "\t%s %s%s", keyword, name, p.shape(t.Shape))
	p.store(name, t)
	return phrase{text: name, binds: atomic}
}

// openSizes writes a constant that holds run-time lengths.
func (p *printer) openSizes(t *Term) phrase {
	items := make([]string, len(t.values))
	for i, v := range t.values {
		s, _ := p.Size(v)
		switch {
		case !isOpen(v):
			items[i] = FormatNumber(v)
		case s.Batched:
			panic(Refusal("a value depends on the size of the batch"))
		default:
			items[i] = "float(" + p.formatDim(s.Dim) + ")"
		}
	}
	if len(t.Shape) == 0 {
		return phrase{text: items[0], binds: called}
	}
	return phrase{text: "reshape(concat(" + strings.Join(items, ", ") + "), " + p.Sizes(t.Shape).text + ")", binds: called}
}
