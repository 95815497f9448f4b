package report

import (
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
	NamesTargets bool // whether each figure starts with its target's name, since there are several
}

func (e Evaluation) prefix(t *score.Tally) string {
	if e.NamesTargets {
		return t.Target.Name + "_"
	}
	return ""
}

// Figures returns the loss, and each target's accuracy or RMSE and R².
func (e Evaluation) Figures() Figures {
	var figures Figures
	if e.Loss != nil {
		figures = Figures{lossFigure(*e.Loss)}
	}
	for _, t := range e.Tallies {
		figures = append(figures, Figures(t.Figures()).Prefixed(e.prefix(t))...)
	}
	return figures
}

// class is a line of the table of classes.
type class struct {
	Name      string `json:"class"`
	Precision number `json:"precision"`
	Recall    number `json:"recall"`
	Count     int    `json:"count"`
	missed    int
}

// classesOf returns the classes that occur or are guessed.
func classesOf(t *score.Tally) (classes []class) {
	for i, c := range t.PerClass {
		if c.Occurs+c.Guessed > 0 {
			classes = append(classes, class{t.Spell(float32(i)), number(c.Precision()), number(c.Recall()), c.Occurs, c.Occurs - c.Right})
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
	}
	return json.Marshal(object)
}

// String has the figures on a line, and a table for each target that has classes.
func (e Evaluation) String() string {
	const mostLines = 50
	var text strings.Builder
	text.WriteString(e.Figures().String())
	for _, t := range e.Tallies {
		all := classesOf(t)
		if all == nil {
			continue
		}
		shown := all
		if len(all) > mostLines {
			slices.SortStableFunc(shown, func(a, b class) int { return b.missed - a.missed })
			shown = shown[:mostLines]
		}
		table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
		fmt.Fprintf(table, "\n\n%s\tprecision\t recall\tcount", t.Target.Name)
		for _, c := range shown {
			fmt.Fprintf(table, "\n%s\t%9s\t%7s\t%5d", printable(c.Name), c.Precision.percent(), c.Recall.percent(), c.Count)
		}
		_ = table.Flush() // a builder never fails
		if len(shown) < len(all) {
			fmt.Fprintf(&text, "\nThese are the most often missed of %d classes; --json has them all.", len(all))
		}
	}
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
		truths, guesses := prefix+t.Target.Name, "predicted"
		for i, used := 0, len(truths); i < len(t.First) && used < width; i++ {
			truth, guess := printable(t.Spell(t.First[i].Truth)), printable(t.Spell(t.First[i].Guess))
			truths, guesses, used = truths+"\t"+truth, guesses+"\t"+guess, used+2+max(len(truth), len(guess))
		}
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "%s\n%s\n", truths, guesses)
		_ = table.Flush() // a builder never fails
	}
	return text.String()
}
