package plan

import (
	"fmt"
	"strings"

	"github.com/netc/netc/ir"
)

// String returns the region's name, as the runtime spells it.
func (r Region) String() string {
	return [...]string{"Weights", "Prepared", "Tables", "Settings", "Caches", "Scratch", "PerExample", "Temporary", "Private", "InnerPrivate"}[r]
}

// String spells the address as Region[Start]+Offset, with i1 for how far the first axis of the loops has come.
func (a Address) String() string {
	text := fmt.Sprintf("%s[%d]", a.Region, a.Start)
	if a.Offset != 0 {
		text += fmt.Sprintf("%+d", a.Offset)
	}
	if a.PerElement != 0 {
		text += fmt.Sprintf("%+d·(%s)", a.PerElement, a.Length)
	}
	if a.PerPast != 0 {
		text += fmt.Sprintf("%+d·past", a.PerPast)
	}
	for i, step := range a.Steps {
		if step != 0 {
			text += fmt.Sprintf("%+d·i%d", step, i+1)
		}
	}
	return text
}

// String spells the access, with p0 for the first operand.
func (a Access) String() string {
	text := fmt.Sprintf("p%d", a.Operand)
	if a.Scale != 0 {
		text += fmt.Sprintf("[%d·p%d]", a.Scale, a.Via)
	}
	if a.Offset != 0 {
		text += fmt.Sprintf("%+d", a.Offset)
	}
	return text
}

// String spells the axis as its kind, its length and its block.
func (a Axis) String() string {
	text := [...]string{Parallel: "", Overlapping: "+", Sequential: "→", Reduced: "Σ"}[a.Kind] + a.Dim.String()
	if a.Symbol != ir.Static {
		text += fmt.Sprintf("~%d", a.Size)
	}
	if a.Block > 0 {
		text += fmt.Sprintf("/%d", a.Block)
	}
	if a.Cut.Members > 0 {
		text += fmt.Sprintf("|%d", a.Cut.Grain)
	}
	if a.Within > 0 {
		text += fmt.Sprintf("@%d", a.Within)
	}
	return text
}

// String describes the kernel in full: two kernels that print alike are interchangeable.
func (k *Kernel) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\tfor %v, outer %v, vector %d, accumulates %t, alternates %t, training %t, one thread %t\n",
		k.Axes, k.Outer, k.Vector, k.Accumulates, k.Alternates, k.Training, k.OneThread)
	if k.Sparsity != Dense {
		b.WriteString("\tmay skip zeros\n")
	}
	for i, operand := range k.Operands {
		fmt.Fprintf(&b, "\tp%d %s strides %v", i, operand.Type, operand.Strides)
		if operand.Panel.Width > 0 {
			fmt.Fprintf(&b, " panel %v", operand.Panel)
		}
		if operand.InCache {
			b.WriteString(" in cache")
		}
		if operand.Prefetch.Extent > 0 {
			fmt.Fprintf(&b, " prefetch %v", operand.Prefetch)
		}
		b.WriteByte('\n')
	}
	for i, e := range k.Exprs {
		fmt.Fprintf(&b, "\te%d %s = %s", i, e.Type, e.Op)
		if e.Op == ir.Read || e.Op == ir.Index {
			fmt.Fprintf(&b, " %s", e.Access)
		}
		if e.Op == ir.Const || e.Op == ir.Index {
			fmt.Fprintf(&b, " %g", e.Value)
		}
		for _, arg := range e.Args {
			fmt.Fprintf(&b, " e%d", arg)
		}
		b.WriteByte('\n')
	}
	for _, store := range k.Stores {
		fmt.Fprintf(&b, "\t%s ← e%d\n", store.Access, store.Expr)
	}
	return b.String()
}

// String lists the loops and steps of each stage, with their kernels.
func (p *Program) String() string {
	return p.Outline(func(s *Step) string { return fmt.Sprintln(s.Label, s.Operands) + s.work() })
}

// work describes what a step does to its operands.
func (s *Step) work() string {
	switch {
	case s.Routine != nil:
		return fmt.Sprintf("\t%s\n", s.Routine)
	case s.Kernel == nil:
		return fmt.Sprintln("\tscan", s.Scan)
	case s.IsTile:
		return "\ton a tile\n" + s.Kernel.String()
	}
	return s.Kernel.String()
}

// Outline prints the tree of each stage, with the lines that describe gives for each step.
func (p *Program) Outline(describe func(*Step) string) string {
	var b strings.Builder
	var team *Team
	var write func(nodes []Node, indent string)
	write = func(nodes []Node, indent string) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *Loop:
				fmt.Fprintf(&b, "%s%s\n", indent, node)
				write(node.Body, indent+"\t")
			case *Step:
				for line := range strings.Lines(describe(node)) {
					b.WriteString(indent + line)
				}
			}
			b.WriteString(team.meeting(node, indent))
		}
	}
	for _, stage := range p.Stages {
		if len(stage.Body) > 0 {
			fmt.Fprintf(&b, "%s:\n", stage.Name)
			team = stage.Team
			b.WriteString(team.meeting(nil, "\t"))
			write(stage.Body, "\t")
		}
	}
	return b.String()
}

// String describes the loop without its body.
func (l *Loop) String() string {
	text := fmt.Sprint("loop ", l.Axes)
	if l.Reversed {
		text += " reversed"
	}
	if l.ByExamples {
		text += " by examples"
	}
	if l.Band != nil {
		text += fmt.Sprintf(" from %v to %v in runs of %d", l.Band.From, l.Band.To, l.Band.Grain)
	}
	return fmt.Sprintf("%s, %d private, %d sums", text, len(l.Private), len(l.Sums))
}
