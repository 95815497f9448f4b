package starter

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/data"
)

// tablePlan fills in table.net.tmpl.
type tablePlan struct {
	Name, File      string
	Rows            int
	Inputs          []field
	Target          field
	LeftOut         []string
	Numbers, OneHot []string // the arguments of concat
	Classes         int      // of the target, or 0 for a quantity
	Time, Group     string   // as the train statement spells them, or ""
	recipe

	taken     namer
	spellings map[string]int // how many columns have each name, as the readers compare names
	width     int            // of the features
	marks     data.Marks     // of the columns that are read as numbers
	hasVector bool
	group     *profile // or nil
	warnings  []string
	distances distances // between the sampled rows, by their inputs
}

// field is an input or a target.
type field struct {
	Name, Rest string
	Comments   []string
}

func forTable(file *os.File, o Options) (*Net, error) {
	if o.Target == "" {
		return nil, errors.New("say which column to predict, with --target COLUMN")
	}
	table, target, err := data.OpenTable(file, o.Target)
	if err != nil {
		return nil, err
	}
	s, err := surveyTable(table, target)
	if err != nil {
		return nil, err
	}
	plan := &tablePlan{Name: netName(o.Path), File: data.Plain(filepath.Base(o.Path)), taken: newNamer(), spellings: map[string]int{}}
	for _, p := range s.columns {
		plan.spellings[data.Simplify(p.header)]++
	}
	if err := plan.addTarget(s.target, o.Task); err != nil {
		return nil, err
	}
	excluded, err := plan.setAside(s, o.Ignore)
	if err != nil {
		return nil, err
	}
	rowsPerCase := 1.0
	if plan.group != nil && !plan.group.unsettled { // all rows of a group have one target, so they are no more evidence than one
		s.sampleOnePer(plan.group)
		rowsPerCase = plan.group.rowsPerValue()
	}
	plan.distances = newDistances(len(s.target.sampled))
	inputs, err := plan.chooseInputs(s, excluded)
	if err != nil {
		return nil, err
	}
	for _, in := range gathered(inputs) {
		plan.addInput(in, s.target)
	}
	if err := plan.marks.Check(table); err != nil {
		return nil, err
	}
	plan.recipe = tableRecipe(plan.Rows, plan.width)
	plan.validate(couldBeNoise(plan.distances, plan.targetDistances(s.target)), plan.Classes == 0)
	plan.Margin = math.Round(plan.Margin * rowsPerCase)
	return render("table.net.tmpl", plan, plan.notes())
}

// setAside finds the rows' time and group, and gives the reason for each column that is no input whatever its values.
func (t *tablePlan) setAside(s *survey, ignore []string) (excluded map[*profile]string, err error) {
	if excluded, err = exclusions(s.columns, ignore); err != nil {
		return nil, err
	}
	excluded[s.target] = ""
	var rest []*profile
	for _, p := range s.columns {
		if _, isExcluded := excluded[p]; isExcluded {
			continue
		}
		if reason := s.leak(p, t.Classes == 0); reason != "" {
			excluded[p] = reason
		} else {
			rest = append(rest, p)
		}
	}
	t.group = chooseGroup(rest)
	if t.group != nil {
		t.Group = dsl.Quote(t.group.header)
		excluded[t.group] = "it groups the rows, and new rows will come from new groups"
	}
	time, err := chooseTime(rest)
	t.Time = columnList(time)
	if len(rest) > len(time) {
		for _, p := range calendarParts(time) {
			excluded[p] = "it dates the row, and a net would learn the calendar by heart"
		}
	}
	return excluded, err
}

func (t *tablePlan) targetDistances(target *profile) distances {
	d := newDistances(len(target.sampled))
	if t.Classes > 0 {
		d.addClasses(target.sampledClasses())
	} else {
		d.addNumbers(target.sampledNumbers())
	}
	return d
}

// IsVector reports whether the numbers are one input with an axis, which needs no concat.
func (t *tablePlan) IsVector() bool { return len(t.Numbers) == 1 && t.hasVector }

func (t *tablePlan) notes() []string {
	goal := "a quantity"
	if t.Classes > 0 {
		goal = "one of " + english.Plural(t.Classes, "class", "")
	}
	notes := []string{fmt.Sprintf("predicts %s, %s, from %s in %s", t.Target.Name, goal, english.Plural(len(t.Inputs), "input", ""), english.Plural(t.Rows, "row", ""))}
	for _, line := range t.LeftOut {
		notes = append(notes, "left out "+line)
	}
	switch {
	case t.Time != "" && t.Group != "":
		notes = append(notes, fmt.Sprintf("holds out, and validates on, whole groups of %s: those that start last by %s", t.Group, t.Time))
	case t.Time != "":
		notes = append(notes, "holds out, and validates on, the latest rows by "+t.Time)
	case t.Group != "":
		notes = append(notes, "holds out, and validates on, whole groups of "+t.Group)
	}
	return slices.Concat(notes, t.warnings, t.recipe.notes())
}

// declare names a column. The rest of its declaration says from where it comes, unless the name is enough.
func (t *tablePlan) declare(p *profile, kind string) field {
	f := field{Name: t.taken.name(p.header), Rest: kind}
	if simple := data.Simplify(p.header); data.Simplify(f.Name) != simple || t.spellings[simple] > 1 {
		f.Rest = strings.TrimSpace(kind + " from " + dsl.Quote(p.header))
	}
	return f
}

func (t *tablePlan) declareClasses(p *profile, classes []class) field {
	f := t.declare(p, classType(namesOf(classes)))
	if rare := singletons(classes); len(rare) > 0 {
		t.warnings = append(t.warnings, fmt.Sprintf("check %s. Only one row has %s, which may be a slip.", f.Name, data.Quote(rare...)))
	}
	return f
}

func (t *tablePlan) addTarget(p *profile, task Task) error {
	classes, err := p.judgeTarget(task)
	if err != nil {
		return err
	}
	if t.Classes = len(classes); classes == nil {
		t.marks.Merge(p.marks)
		t.Target, t.Rows = t.declare(p, ""), p.numbers
		t.Target.Comments = []string{p.span()}
	} else {
		rarest := slices.MinFunc(classes, func(a, b class) int { return a.count - b.count })
		for _, c := range classes {
			t.Rows += c.count
		}
		t.Target = t.declareClasses(p, classes)
		t.Target.Comments = []string{fmt.Sprintf("The rarest class has %s%s.", english.Plural(rarest.count, "row", ""), missingIn(p.rows-t.Rows))}
	}
	if task == "" && p.isNumeric() && !p.hasFractions && !p.overflows && len(p.values) <= maxNumerals && t.Classes != 2 {
		guess, other := Classification, Regression
		if t.Classes == 0 {
			guess, other = other, guess
		}
		t.warnings = append(t.warnings, fmt.Sprintf("%s is a guess; --task %s gives the other kind of net", guess, other))
	}
	return nil
}

// exclusions gives the reason for each column that is left out whatever it holds.
func exclusions(columns []*profile, ignore []string) (map[*profile]string, error) {
	excluded, headers, uses := map[*profile]string{}, []string{}, map[string]int{}
	for _, p := range columns {
		headers, uses[p.header] = append(headers, p.header), uses[p.header]+1
	}
	for _, name := range ignore {
		i := slices.Index(headers, data.Tidy(name))
		if i < 0 {
			i = slices.IndexFunc(headers, func(header string) bool { return data.Simplify(header) == data.Simplify(name) })
		}
		if i < 0 {
			return nil, fmt.Errorf("there is no column %s to ignore; the header has %s", data.Quote(name), data.Quote(headers...))
		}
		excluded[columns[i]] = "--ignore names it"
	}
	for _, p := range columns {
		switch {
		case excluded[p] != "":
		case p.header == "":
			excluded[p] = "it has no name"
		case uses[p.header] > 1:
			excluded[p] = "another column has the same name"
		case !utf8.ValidString(p.header):
			return nil, fmt.Errorf("the header's %w", data.NotUTF8(p.header))
		}
	}
	return excluded, nil
}
