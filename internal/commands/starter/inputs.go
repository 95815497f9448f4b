package starter

import (
	"errors"
	"fmt"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/data"
)

// input is the columns that one input takes.
type input struct {
	columns    []*profile
	classes    []class // nil for quantities
	isNumbered bool
}

// chooseInputs judges each column, and notes why any is left out.
func (t *tablePlan) chooseInputs(s *survey, excluded map[*profile]string) (inputs []input, err error) {
	for i := 0; i < len(s.columns); i++ {
		p := s.columns[i]
		if run := numberedRun(s.columns[i:], excluded); len(run) > 0 {
			inputs = append(inputs, input{columns: run, isNumbered: true})
			i += len(run) - 1
			continue
		}
		reason, isExcluded := excluded[p]
		v := verdict{leftOut: reason}
		if !isExcluded {
			if v, err = p.judgeInput(i == 0 && len(s.columns) > 2); err != nil {
				return nil, err
			}
		}
		if v.leftOut != "" {
			t.LeftOut = append(t.LeftOut, fmt.Sprintf("%s: %s", describe(p, i), data.Plain(v.leftOut)))
		} else if p != s.target {
			inputs = append(inputs, input{columns: []*profile{p}, classes: v.classes})
		}
	}
	if len(inputs) == 0 {
		return nil, errors.New(strings.Join(append([]string{"no column can serve as an input"}, t.LeftOut...), "\n\t"))
	}
	return inputs, nil
}

func describe(p *profile, index int) string {
	if name := data.Plain(p.header); name != "" {
		return name
	}
	return fmt.Sprintf("column %d", index+1)
}

// numberedRun returns the numeric columns such as pixel0, pixel1 and so on that start the list, if there are enough for a vector.
func numberedRun(columns []*profile, excluded map[*profile]string) []*profile {
	const least = 8
	length := 0
	for ; length < len(columns); length++ {
		p := columns[length]
		name, isNumbered := data.Successor(columns[0].header, length)
		if _, isExcluded := excluded[p]; isExcluded || !isNumbered || p.header != name || p.others > 0 || p.numbers == 0 {
			break
		}
	}
	if length < least {
		return nil
	}
	return columns[:length]
}

// gathered joins inputs of one kind, if there are too many: each is a field of a Go struct, which nobody would fill in
// one by one, and which Go compiles in time that grows with the square of their number.
func gathered(inputs []input) (joined []input) {
	const mostFields = 200
	if len(inputs) <= mostFields {
		return inputs
	}
	places := map[string]int{}
	for _, in := range inputs {
		kind := strings.Join(namesOf(in.classes), "\n")
		if _, isKnown := places[kind]; !isKnown {
			places[kind] = len(joined)
			joined = append(joined, input{classes: in.classes})
		}
		into := &joined[places[kind]]
		into.columns = append(into.columns, in.columns...)
	}
	return joined
}

func (t *tablePlan) addInput(in input, target *profile) {
	f := t.declareInput(in, target)
	t.Inputs = append(t.Inputs, f)
	t.width += len(in.columns) * max(len(in.classes), 1)
	switch {
	case in.classes == nil:
		t.Numbers = append(t.Numbers, f.Name)
		t.hasVector = t.hasVector || len(in.columns) > 1
	case len(in.columns) > 1:
		t.OneHot = append(t.OneHot, "flatten(one_hot("+f.Name+"))")
	default:
		t.OneHot = append(t.OneHot, "one_hot("+f.Name+")")
	}
	for _, p := range in.columns {
		if in.classes == nil {
			t.marks.Merge(p.marks)
			t.distances.addNumbers(p.sampledNumbers())
		} else {
			t.distances.addClasses(p.sampledClasses())
		}
	}
}

func (t *tablePlan) declareInput(in input, target *profile) (f field) {
	p := in.columns[0]
	switch {
	case in.isNumbered:
		return t.declareRun(in.columns)
	case len(in.columns) > 1:
		return t.declareList(in, target)
	case in.classes == nil:
		f = t.declare(p, "")
		f.Comments = []string{p.span()}
	default:
		f = t.declareClasses(p, in.classes)
	}
	if suspicion := p.suspicion(target); suspicion != "" {
		f.Comments = append(f.Comments, suspicion)
		t.warnings = append(t.warnings, "check "+f.Name+". "+suspicion)
	}
	return f
}

func (t *tablePlan) declareRun(run []*profile) field {
	first := run[0].header
	f := field{Name: t.taken.name(strings.TrimRight(first, "0123456789")), Rest: fmt.Sprintf("[%d]", len(run))}
	if f.Name+"0" != first {
		f.Rest += " from " + dsl.Quote(first)
	}
	f.Comments = []string{data.Plain(fmt.Sprintf("The columns %s to %s.", first, run[len(run)-1].header))}
	return f
}

func (t *tablePlan) declareList(in input, target *profile) field {
	name, kind := "quantities", ""
	if in.classes != nil {
		name, kind = "categories", " "+classType(namesOf(in.classes))
	}
	for _, p := range in.columns {
		if suspicion := p.suspicion(target); suspicion != "" {
			t.warnings = append(t.warnings, "check "+data.Plain(p.header)+". "+suspicion)
		}
	}
	return field{Name: t.taken.name(name), Rest: fmt.Sprintf("[%d]%s from %s", len(in.columns), kind, columnList(in.columns))}
}

// columnList spells the name of a column, or a list of several.
func columnList(columns []*profile) string {
	quoted := make([]string, len(columns))
	for i, p := range columns {
		quoted[i] = dsl.Quote(p.header)
	}
	if len(quoted) > 1 {
		return "[" + wrappedList(quoted) + "]"
	}
	return strings.Join(quoted, "")
}
