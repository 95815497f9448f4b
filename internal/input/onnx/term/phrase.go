package term

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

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
	"+": added, "-": added, "*": multiplied, "/": multiplied, "%": multiplied, "**": raised,
}

// longestPhrase is the length beyond which an operand gets a statement of its own.
const longestPhrase = 72

func (p *printer) phrase(t *Term) phrase {
	binds, isOperator := operators[t.op]
	switch {
	case t.op == opDeclared:
		return phrase{text: t.Label, binds: atomic}
	case t.isConversion() && t.operand(0).op == opDeclared && t.operand(0).Type == t.Type && t.operand(0).classes == 0:
		return p.phrase(t.operand(0))
	case t.op == opConstant && t.Type.IsInteger():
		return p.integers(t)
	case t.op == opConstant:
		return p.floats(t)
	case t.op == opSequence:
		return phrase{text: p.sequences[t.operand(0)][t.item], binds: atomic}
	case t.op == opPast:
		panic(Refusef("the cache %q is used before the new steps are joined to it", t.Label))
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
		return phrase{text: p.plain(t.operand(0), called) + "[" + strconv.Itoa(t.item) + "]", binds: called}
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
	result.binds = called
	result.text = t.op + "(" + rest + ")"
	if !isStage {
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

// floats writes a number as it is, and declares anything larger as a weight.
func (p *printer) floats(t *Term) phrase {
	value, isUniform := t.Uniform()
	switch {
	case t.values.count == 0:
		panic(Refusal("a tensor is empty"))
	case !t.IsKnown():
		return p.openSizes(t)
	case isUniform && len(t.Shape) == 0 && value < 0:
		return phrase{text: FormatNumber(value), binds: negated}
	case isUniform && len(t.Shape) == 0:
		return phrase{text: FormatNumber(value), binds: atomic}
	case isUniform && t.Is(value):
		return phrase{text: "broadcast(" + FormatNumber(value) + ", " + p.Sizes(t.Shape).text + ")", binds: called}
	case t.values.contains(math.IsNaN):
		return p.withNaN(t)
	}
	keyword, name := "buffer", "table"
	if t.learned && !t.values.contains(func(v float64) bool { return !(math.Abs(v) < 1e30) }) {
		keyword, name = "param", "weight"
	}
	name = p.names.numbered(name)
	p.line(t.origin, "\t%s %s%s", keyword, name, p.shape(t.Shape))
	p.store(name, t)
	if p.showsBounds && t.isCounting() {
		return phrase{text: "bounded(" + name + ", 0, " + strconv.Itoa(t.values.count-1) + ")", binds: called}
	}
	return phrase{text: name, binds: atomic}
}

// withNaN writes a constant as a quotient that is 0 / 0 where it has NaN, which no weights file may hold.
func (p *printer) withNaN(t *Term) phrase {
	table := func(otherwise func(value float64) float64) string {
		name := p.names.numbered("table")
		p.line(t.origin, "\tbuffer %s%s", name, p.shape(t.Shape))
		p.listing.Weights = append(p.listing.Weights, Stored{Name: name, Shape: t.Shape.Sizes(), At: func(i int) float64 {
			if math.IsNaN(t.values.at(i)) {
				return 0
			}
			return otherwise(t.values.at(i))
		}})
		return name
	}
	dividend := table(func(value float64) float64 { return value })
	divisor := table(func(float64) float64 { return 1 })
	return phrase{text: "(" + dividend + " / " + divisor + ")", binds: called}
}

// openSizes writes a constant that holds run-time lengths.
func (p *printer) openSizes(t *Term) phrase {
	items := make([]string, t.values.count)
	for i, v := range t.Values() {
		s, _ := p.Size(v)
		switch {
		case !isOpen(v):
			items[i] = FormatNumber(v)
		case isPeriodic(v):
			amount, _ := p.Periodic(v)
			items[i] = "float(" + p.formatPeriodic(amount) + ")"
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
