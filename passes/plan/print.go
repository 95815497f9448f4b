package plan

import (
	"fmt"
	"strings"

	"github.com/netc/netc/ir"
)

// String returns the region's name, as the runtime spells it.
func (r Region) String() string {
	return [...]string{"Weights", "Prepared", "Tables", "Settings", "Scratch", "PerExample", "Sums", "Banded"}[r]
}

// String spells the address as Region[Start]+Offset.
func (a Address) String() string {
	if a.PerStep != 0 {
		return fmt.Sprintf("%s[%d]+%d%+d·t", a.Region, a.Start, a.Offset, a.PerStep)
	}
	return fmt.Sprintf("%s[%d]+%d", a.Region, a.Start, a.Offset)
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
	text := [...]string{Parallel: "", Overlapping: "+", Reduced: "Σ"}[a.Kind] + a.Dim.String()
	if a.Symbol != ir.Static {
		text += fmt.Sprintf("~%d", a.Size)
	}
	if a.Block > 0 {
		text += fmt.Sprintf("/%d", a.Block)
	}
	if a.InBand > 0 {
		text += fmt.Sprintf("@%d", a.InBand)
	}
	return text
}

// String describes the kernel in full: two kernels that print alike are interchangeable.
func (k *Kernel) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\t\tfor %v, outer %v, vector %d, accumulates %t, alternates %t, training %t, one thread %t\n",
		k.Axes, k.Outer, k.Vector, k.Accumulates, k.Alternates, k.Training, k.OneThread)
	for i, operand := range k.Operands {
		fmt.Fprintf(&b, "\t\tp%d %s strides %v", i, operand.Type, operand.Strides)
		if operand.Panel.Width > 0 {
			fmt.Fprintf(&b, " panel %v", operand.Panel)
		}
		if operand.Prefetch.Extent > 0 {
			fmt.Fprintf(&b, " prefetch %v", operand.Prefetch)
		}
		if operand.Local {
			b.WriteString(" local")
		}
		if operand.Banded {
			b.WriteString(" banded")
		}
		b.WriteByte('\n')
	}
	for i, e := range k.Exprs {
		fmt.Fprintf(&b, "\t\te%d %s = %s", i, e.Type, e.Op)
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
		fmt.Fprintf(&b, "\t\t%s ← e%d\n", store.Access, store.Expr)
	}
	return b.String()
}

// String lists the steps of each stage with their kernels.
func (p *Program) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "sizes %v\n", p.Sizes)
	for _, stage := range p.Stages {
		fmt.Fprintf(&b, "%s:\n", stage.Name)
		for _, step := range stage.Steps {
			fmt.Fprintf(&b, "\t%s %v\n", step.Label, step.Operands)
			if step.Kernel != nil {
				b.WriteString(step.Kernel.String())
			}
		}
	}
	return b.String()
}
