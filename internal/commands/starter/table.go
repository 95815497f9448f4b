package starter

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/data"
)

// tablePlan fills in table.net.tmpl.
type tablePlan struct {
	Name, File string
	Rows       int
	Inputs     []field
	Target     field
	Classes    int // of the target, or 0 for a quantity
	LeftOut    []string
	Lists      []string   // the declarations in the file of lists
	Base       *published // or nil
	Text       string     // the input that it reads
	roles
	features
	forecast
	recipe

	taken     namer
	spellings map[string]int // how many columns have each name, as the readers compare names
	warnings  []string
	distances distances // between the sampled rows, by their inputs
}

var errNoTarget = errors.New("say which column to predict, with --target COLUMN")

func forTable(o Options, base *published) (*Net, error) {
	if o.Target == "" {
		return nil, errNoTarget
	}
	file, err := os.Open(o.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, target, err := data.OpenTable(file, o.Target)
	if err != nil {
		return nil, err
	}
	s, err := surveyTable(table, target, o.Horizon > 0)
	if err != nil {
		return nil, err
	}
	plan := &tablePlan{Name: netName(o.Path), File: data.Plain(filepath.Base(o.Path)), Base: base, taken: newNamer(), spellings: map[string]int{}}
	plan.Horizon = o.Horizon
	if err := plan.layOut(s, o, table); err != nil {
		return nil, err
	}
	net, err := render("table", plan)
	if err == nil && plan.Lists != nil {
		lists := "// The values that have a class of their own. Any other shares one.\n\n" + strings.Join(plan.Lists, "\n")
		net.Beside = []File{{listsName, []byte(lists)}}
	}
	return net, err
}

func (t *tablePlan) layOut(s *survey, o Options, table *data.Table) error {
	for _, p := range s.columns {
		t.spellings[data.Simplify(p.header)]++
	}
	if t.Base != nil {
		t.taken.reserve(namesOfPublished)
	}
	target, err := t.addTarget(s.target, o.Task)
	if err != nil {
		return err
	}
	excluded, err := t.assignRoles(s, o.Ignore)
	if err != nil {
		return err
	}
	time := t.joinTime(excluded)
	inputs, err := t.chooseInputs(s, excluded)
	if err != nil {
		return err
	}
	inputs = append(time, inputs...)
	if checkMarks(append(inputs, target), table) != nil {
		readSeparators(inputs, table)
	}
	if err := checkMarks(append(inputs, target), table); err != nil {
		return err
	}
	switch {
	case t.Base != nil && t.Horizon > 0:
		err = t.Base.unsuited("a series")
	case t.Base != nil:
		err = readByPublished(inputs, t.Base)
	case t.Horizon > 0:
		t.Target.Rest = strings.TrimSpace(fmt.Sprintf("%s at %d", t.Target.Rest, t.Horizon))
		err = t.addPast(target)
	case len(inputs) == 0:
		err = errors.New(strings.Join(append([]string{"no column can serve as an input"}, t.LeftOut...), "\n\t"))
	}
	if err != nil {
		return err
	}
	rowsPerCase := t.rowsPerCase(s)
	t.distances = newDistances(len(s.target.sampled))
	t.addInputs(gathered(inputs), s.target)
	t.chooseRecipe(target, rowsPerCase)
	return nil
}

// rowsPerCase returns how many rows together are no more evidence than one, and suits the sample to the test for noise.
func (t *tablePlan) rowsPerCase(s *survey) float64 {
	switch {
	case t.Horizon > 0: // forecasts that overlap err together
		return float64(t.Horizon)
	case t.group != nil && !t.group.unsettled: // all rows of a group have one target
		s.sampleOnePer(t.group)
		return t.group.rowsPerValue()
	}
	s.sampleEvenly()
	return 1
}

func (t *tablePlan) chooseRecipe(target input, rowsPerCase float64) {
	load := tableLoad{
		rows:     t.Rows,
		cases:    float64(t.Rows) / rowsPerCase,
		features: t.numbers + t.width,
		embedded: t.embedded,
		noise:    expectedNoise(target.classes),
	}
	if t.EmbedsNumbers() {
		load.features += curvesPerNumber * t.numbers
	}
	if t.Horizon > 0 || t.raters != nil {
		load.noise = 1 // as the future and taste mostly are
	}
	t.recipe = tableRecipe(load)
	if t.Base != nil {
		t.recipe = headRecipe(t.Rows)
	}
	// A sample shows neither the course of a series, nor two ratings by one user, nor what a published model knows.
	isTestable := t.Horizon == 0 && t.raters == nil && t.Base == nil
	answers := newDistances(len(t.distances))
	answers.addInput(target)
	t.validate(isTestable && couldBeNoise(t.distances, answers), t.Classes == 0)
	t.Margin = math.Round(t.Margin * rowsPerCase)
}

// curvesPerNumber is what embed_numbers adds.
const curvesPerNumber = 3

// EmbedsNumbers is false for a series, which leaves the range of its curves, and for very many numbers, which are mostly
// the pixels or the samples of one signal.
func (t *tablePlan) EmbedsNumbers() bool { return t.Horizon == 0 && t.numbers <= 200 }

// Parts has the arguments of the concat that makes the features.
func (t *tablePlan) Parts() (parts []string) {
	if t.Past != "" {
		parts = append(parts, "moves", "robust_scale(last)")
	}
	if t.Text != "" {
		parts = append(parts, "mean(states, 0)")
	}
	if t.Numbers != nil {
		parts = append(parts, "numbers")
	}
	return append(parts, t.Others...)
}

// Time spells the columns that order the rows, if any do.
func (t *tablePlan) Time() string { return columnList(t.time) }

// Group spells the column that ties rows together, if one does.
func (t *tablePlan) Group() string {
	if t.group == nil {
		return ""
	}
	return dsl.Quote(t.group.header)
}

// ListsName is the file that has the Lists.
func (*tablePlan) ListsName() string { return listsName }

func (t *tablePlan) notes() []string {
	goal := "a quantity"
	if t.Classes > 0 {
		goal = "one of " + english.Plural(t.Classes, "class", "")
	}
	if t.Horizon > 0 {
		goal += ", " + t.Ahead()
	}
	notes := []string{fmt.Sprintf("predicts %s, %s, from %s in %s", t.Target.Name, goal, english.Plural(len(t.Inputs), "input", ""), english.Plural(t.Rows, "row", ""))}
	for _, line := range t.LeftOut {
		notes = append(notes, "left out "+line)
	}
	switch time, group := t.Time(), t.Group(); {
	case group != "" && t.Horizon > 0:
		notes = append(notes, fmt.Sprintf("takes a series for each %s, and holds out, and validates on, the latest rows by %s", group, time))
	case time != "" && group != "":
		notes = append(notes, fmt.Sprintf("holds out, and validates on, whole groups of %s: those that start last by %s", group, time))
	case time != "":
		notes = append(notes, "holds out, and validates on, the latest rows by "+time)
	case group != "":
		notes = append(notes, "holds out, and validates on, whole groups of "+group)
	}
	return slices.Concat(notes, t.warnings, t.noiseNotes())
}

// addTarget returns the target as the input that it would be.
func (t *tablePlan) addTarget(p *profile, task Task) (input, error) {
	target, err := p.judgeTarget(task)
	if err != nil {
		return input{}, err
	}
	target.columns = []*profile{p}
	t.Classes = len(target.classes)
	t.Target.Name = t.taken.name(p.header)
	declared := target
	if t.Classes == 0 {
		t.Rows = p.filled()
		if target.isPlain() {
			t.Target.Comments = []string{p.span()}
		}
	} else {
		for _, c := range target.classes {
			t.Rows += c.count
		}
		declared.typed = classType(namesOf(target.classes))
		t.warnOfSlips(t.Target.Name, target.classes)
		rarest := slices.MinFunc(target.classes, func(a, b class) int { return a.count - b.count })
		t.Target.Comments = []string{fmt.Sprintf("The rarest class has %s%s.", english.Plural(rarest.count, "row", ""), missingIn(p.rows-t.Rows))}
	}
	t.Target.Rest = t.spell(t.Target.Name, declared)
	if task == "" && p.isNumeric() && !p.hasFractions && !p.overflows && len(p.values) <= maxNumerals && t.Classes != 2 {
		guess, other := Classification, Regression
		if t.Classes == 0 {
			guess, other = other, guess
		}
		t.warnings = append(t.warnings, fmt.Sprintf("%s is a guess; --task %s gives the other kind of net", guess, other))
	}
	return target, nil
}
