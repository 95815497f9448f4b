package starter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/data"
)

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
		switch {
		case isExcluded:
		case slices.Contains(t.raters, p):
			v, err = p.judgeCategory()
		default:
			v, err = p.judgeInput(i == 0 && len(s.columns) > 2)
		}
		switch {
		case err != nil:
			return nil, err
		case v.leftOut != "":
			t.LeftOut = append(t.LeftOut, fmt.Sprintf("%s: %s", describe(p, i), data.Plain(v.leftOut)))
		case !isExcluded:
			v.columns = []*profile{p}
			inputs = append(inputs, v.input)
		}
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
		key := in.typed + "\n" + strings.Join(namesOf(in.classes), "\n")
		if place, isKnown := places[key]; isKnown && in.isGatherable() {
			joined[place].columns = append(joined[place].columns, in.columns...)
			joined[place].isNumbered = false
			continue
		}
		places[key] = len(joined)
		in.columns = slices.Clone(in.columns)
		joined = append(joined, in)
	}
	return joined
}

// isGatherable excepts the kinds that have an axis of their own, and hashes, whose columns would share their embeddings.
func (in input) isGatherable() bool { return in.kind == quantity || in.classes != nil }

// addInputs declares each input, and adds its features.
func (t *tablePlan) addInputs(inputs []input, target *profile) {
	var moments, raters []string
	var now string
	var raterClasses int
	for _, in := range inputs {
		if t.Horizon > 0 && in.kind == quantity && len(in.columns) == 1 {
			in.lags = t.lags()
		}
		name := t.declareInput(in, target)
		t.distances.addInput(in)
		switch {
		case in.kind == quantity:
			t.addQuantity(name, in)
		case in.kind == moment:
			moments = append(moments, name)
			if len(t.time) > 0 && in.columns[0] == t.time[0] {
				now = name
			}
		case in.isPublished:
			t.Text = name
		case in.kind == prose:
			t.addProse(name, in)
		case slices.Contains(t.raters, in.columns[0]) && t.takesBothRaters(inputs):
			raters = append(raters, name)
			raterClasses += in.size
		default:
			t.addCategory(name, in)
		}
	}
	t.addMoments(moments, now)
	if raters != nil {
		t.addPair(raters, raterClasses)
	}
}

func (t *tablePlan) takesBothRaters(inputs []input) bool {
	takes := func(p *profile) bool {
		return slices.ContainsFunc(inputs, func(in input) bool { return len(in.columns) == 1 && in.columns[0] == p })
	}
	return takes(t.raters[0]) && takes(t.raters[1])
}

// readByPublished gives the longest text to a published model.
func readByPublished(inputs []input, base *published) error {
	longest := 0
	for i, in := range inputs {
		if in.length > inputs[longest].length {
			longest = i
		}
	}
	if !base.takesText || len(inputs) == 0 || inputs[longest].kind != prose {
		return base.unsuited("this table")
	}
	inputs[longest] = input{columns: inputs[longest].columns, kind: prose, typed: base.Input, isPublished: true}
	return nil
}
