package grid

import (
	"fmt"
	"strings"
)

// String lists the tasks of each stage, with their launches and parts.
func (p *Program) String() string {
	var b strings.Builder
	for stage, tasks := range p.Stages {
		if len(tasks) > 0 {
			fmt.Fprintf(&b, "stage %d:\n", stage)
		}
		for i, task := range tasks {
			fmt.Fprintf(&b, "\ttask %d after %v", i, task.After)
			if task.Time != nil {
				fmt.Fprint(&b, ", for each of ", task.Time.Axes)
			}
			b.WriteByte('\n')
			for _, launch := range task.Launches {
				launch.print(&b)
			}
		}
	}
	return b.String()
}

func (l *Launch) print(b *strings.Builder) {
	fmt.Fprintf(b, "\t\t%v blocks of %d", l.Blocks, l.Threads)
	if l.Time != nil {
		fmt.Fprint(b, ", through ", l.Time.Axes)
	}
	b.WriteByte('\n')
	for _, p := range l.Parts {
		fmt.Fprintf(b, "\t\t\t%v %v: %s\n", p.Kernel.Axes, p.Schedule, p.Label)
	}
}

// String spells the count as a quotient.
func (c Count) String() string {
	text := strings.ReplaceAll(strings.Trim(c.Of.String(), "[]"), ", ", "·")
	switch {
	case len(c.Of) == 0:
		return "1"
	case c.Per == 1:
		return text
	}
	return fmt.Sprintf("%s/%d", text, c.Per)
}

// String describes the schedule without its axes.
func (t *Teams) String() string {
	return fmt.Sprintf("teams of %d, %d %s at once", t.Size, t.Width, direction(t.AlongTerms, "results"))
}

// String describes the schedule without its axes.
func (t *Tiles) String() string {
	rows, columns := t.Sides[0], t.Sides[1]
	return fmt.Sprintf("tiles %v×%d, warps %v×%d, copying %d %s and %d %s", t.Size, t.Depth, t.Warps, t.Slices,
		rows.Width, direction(rows.AlongTerms, "rows"), columns.Width, direction(columns.AlongTerms, "columns"))
}

// String names the schedule.
func (*Owners) String() string { return "owners" }

func direction(alongTerms bool, otherwise string) string {
	if alongTerms {
		return "terms"
	}
	return otherwise
}
