package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/netc/netc/internal/commands/score"
)

// Evaluation is how a net does on some examples.
type Evaluation struct {
	Loss         *float32 // nil if it was not measured
	Tallies      []*score.Tally
	NamesTargets bool       // whether each figure starts with its target's name, since there are several
	Goal         score.Goal // of the threshold that it suggests
}

func (e Evaluation) prefix(t *score.Tally) string {
	if e.NamesTargets {
		return t.Target.Name + "_"
	}
	return ""
}

// Figures returns the loss, and all that was measured of each target.
func (e Evaluation) Figures() Figures { return e.figures((*score.Tally).Figures) }

// Headline returns those figures that belong on one line.
func (e Evaluation) Headline() Figures { return e.figures((*score.Tally).Headline) }

func (e Evaluation) figures(of func(*score.Tally) []score.Figure) Figures {
	var figures Figures
	if e.Loss != nil {
		figures = Figures{lossFigure(*e.Loss)}
	}
	for _, t := range e.Tallies {
		figures = append(figures, Figures(of(t)).Prefixed(e.prefix(t))...)
	}
	return figures
}

// class is a line of the table of classes.
type class struct {
	Name      string `json:"class"`
	Precision number `json:"precision"`
	Recall    number `json:"recall"`
	Count     int    `json:"count"`
	missed    float64
}

// classesOf returns the classes that occur or are guessed.
func classesOf(t *score.Tally) (classes []class) {
	for i, c := range t.PerClass {
		if c.Occurs+c.Guessed > 0 {
			classes = append(classes, class{t.Spell(float32(i)), number(c.Precision()), number(c.Recall()), t.Counts[i], c.Occurs - c.Right})
		}
	}
	return classes
}

// MarshalJSON implements json.Marshaler.
func (e Evaluation) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for _, figure := range e.Figures() {
		object[figure.Name] = number(figure.Value)
	}
	for _, t := range e.Tallies {
		if classes := classesOf(t); classes != nil {
			object[e.prefix(t)+"classes"] = classes
		}
		for _, baseline := range t.Baselines() {
			object[e.prefix(t)+baseline.Name] = Figures(baseline.Figures)
		}
		if t.HasThreshold() {
			object[e.prefix(t)+"threshold"] = chooseThreshold(t, e.Goal)
		}
	}
	return json.Marshal(object)
}

// String has a line of the chief figures, and for each target its figures beside the baselines, its classes and its threshold.
func (e Evaluation) String() string {
	paragraphs := []string{e.figures(ofGuesses).String()}
	for _, t := range e.Tallies {
		paragraphs = append(paragraphs, comparison(t), classTable(t))
		if t.HasThreshold() {
			paragraphs = append(paragraphs, describeThreshold(t, e.Goal))
		}
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n\n")
}

// ofGuesses returns the figures of the first line, which scripts read.
func ofGuesses(t *score.Tally) []score.Figure {
	return slices.DeleteFunc(t.Headline(), func(f score.Figure) bool { return f.Name == score.AUC })
}

// comparison sets each figure beside those of the baselines.
func comparison(t *score.Tally) string {
	figures := t.Figures()
	baselines := t.Baselines()
	if figures == nil {
		return ""
	}
	lines := []string{subject(t) + "\tnet"}
	for _, baseline := range baselines {
		lines[0] += "\t" + baseline.Name
	}
	for _, figure := range figures {
		line := figure.Name + "\t" + spell(figure)
		for _, baseline := range baselines {
			line += "\t" + Figures(baseline.Figures).spell(figure.Name)
		}
		lines = append(lines, line)
	}
	if t.Weight != nil {
		lines = append(lines, "Each row is weighted by "+t.Weight.Name+".")
	}
	return aligned(lines)
}

// subject names a target, and the one of its two classes that is looked for.
func subject(t *score.Tally) string {
	if t.Classes() == 2 {
		return t.Target.Name + " = " + className(t, t.Positive)
	}
	return t.Target.Name
}

func className(t *score.Tally, class int) string { return printable(t.Spell(float32(class))) }

func classTable(t *score.Tally) string {
	const mostLines = 50
	all := classesOf(t)
	if all == nil {
		return ""
	}
	shown := all
	if len(all) > mostLines {
		slices.SortStableFunc(shown, func(a, b class) int { return cmp.Compare(b.missed, a.missed) })
		shown = shown[:mostLines]
	}
	lines := []string{t.Target.Name + "\tprecision\t recall\tcount"}
	for _, c := range shown {
		lines = append(lines, fmt.Sprintf("%s\t%9s\t%7s\t%5d", printable(c.Name), c.Precision.percent(), c.Recall.percent(), c.Count))
	}
	if len(shown) < len(all) {
		lines = append(lines, fmt.Sprintf("These are the most often missed of %d classes; --json has them all.", len(all)))
	}
	return aligned(lines)
}

// aligned makes a table of lines with tabs between their cells.
func aligned(lines []string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, strings.Join(lines, "\n"))
	_ = table.Flush() // a builder never fails
	return text.String()
}

// Examples shows the first few answers for each scalar target, above the guesses at them.
func (e Evaluation) Examples(prefix string) string {
	const width = 100
	var text strings.Builder
	for _, t := range e.Tallies {
		if t.First == nil || t.Target.Shape.Len() > 1 {
			continue
		}
		truths := prefix + t.Target.Name
		guesses := "predicted"
		for i, used := 0, len(truths); i < len(t.First) && used < width; i++ {
			truth := printable(t.Spell(t.First[i].Truth))
			guess := printable(t.Spell(t.First[i].Guess))
			truths += "\t" + truth
			guesses += "\t" + guess
			used += 2 + max(len(truth), len(guess))
		}
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "%s\n%s\n", truths, guesses)
		_ = table.Flush() // a builder never fails
	}
	return text.String()
}
