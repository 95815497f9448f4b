package term

import (
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// Scan is a scan statement that is being built. The terms that depend on its elements or states make up its step.
type Scan struct {
	elements, states []*Term
	results          []*Term // the next states first
}

// Element returns what each step sees of a sequence along its first axis.
func (s *Scan) Element(sequence *Term) *Term {
	s.elements = append(s.elements, s.parameter(opElement, sequence, sequence.Shape[1:]))
	return s.elements[len(s.elements)-1]
}

// State returns a value that each step has from the one before, and the first has from start.
func (s *Scan) State(start *Term) *Term {
	s.states = append(s.states, s.parameter(opState, start, start.Shape))
	return s.states[len(s.states)-1]
}

func (s *Scan) parameter(op string, x *Term, shape ir.Shape) *Term {
	if x.step != nil {
		panic(nestedScan)
	}
	return x.b.fresh(Term{op: op, Shape: shape, Type: x.Type, args: []Arg{Operand("", x)}, step: s})
}

const nestedScan = Refusal("a scan cannot hold another")

// Close gives each state its next value. It returns those, and then further results of the step, as sequences.
func (s *Scan) Close(nexts, results []*Term) []*Term {
	s.results = slices.Concat(nexts, results)
	for i, state := range s.states {
		s.results[i] = nexts[i].Convert(state.Type)
	}
	b, steps := s.elements[0].b, s.elements[0].operand(0).Shape[:1]
	statement := Term{op: opScan, scan: s}
	for _, x := range slices.Concat(s.elements, s.states, s.results) {
		if x.step != nil && x.step != s {
			panic(nestedScan)
		}
		statement.args = append(statement.args, Operand("", x))
	}
	whole := b.fresh(statement)
	sequences := make([]*Term, len(s.results))
	for i, x := range s.results {
		if shape := slices.Concat(steps, x.Shape); x.step == nil {
			sequences[i] = x.Broadcast(shape)
		} else {
			sequences[i] = b.fresh(Term{op: opSequence, Shape: shape, Type: x.Type, args: []Arg{Operand("", whole)}, item: i})
		}
	}
	return sequences
}

// scan writes a scan statement, once all that it needs from outside has a phrase. It returns the names of its sequences.
func (p *printer) scan(t *Term) (sequences []string) {
	s, bind := t.scan, func(x *Term, noun string) string {
		p.phrases[x] = phrase{text: p.names.numbered(noun), binds: atomic}
		return p.phrases[x].text
	}
	var walks, states []string
	for _, x := range s.elements {
		walks = append(walks, bind(x, "element")+" in "+p.plain(x.operand(0), piped))
	}
	for _, x := range s.states {
		states = append(states, bind(x, "state")+" = "+p.plain(x.operand(0), piped))
	}
	p.line(t.origin, "\tscan %s {", strings.Join(walks, ", "))
	p.indent = "\t"
	for _, state := range states {
		p.line(t.origin, "\tstate %s", state)
	}
	p.spell(s, ordered(t))
	// An update changes what its state's name means, so every result has a name of its own by then.
	for _, x := range s.results {
		named := p.name(x).text
		if x.op == opState || x.op == opElement {
			named = p.names.numbered("result")
			p.line(x.origin, "\t%s = %s", named, p.phrases[x].text)
		}
		sequences = append(sequences, named)
	}
	for i, x := range s.states {
		p.line(t.origin, "\tupdate %s = %s", p.phrases[x].text, sequences[i])
	}
	p.indent = ""
	p.line(t.origin, "\t}")
	return sequences
}
