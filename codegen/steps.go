package codegen

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// source is Go text being written.
type source struct{ bytes.Buffer }

func (s *source) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// steps returns the file that holds one function for each stage of each program.
func (g *generator) steps() []byte {
	var s source
	s.printf("%s\npackage %s\n\nimport rt %q\n", g.header(), g.Package, g.Runtime)
	for _, p := range g.programs() {
		for i, stage := range p.Stages {
			if i > 0 || len(stage.Steps) > 0 {
				s.printf("\nfunc %s(f *rt.Frame) {\n", p.stageName(i))
				g.stage(&s, stage.Steps, i > 0)
				s.printf("}\n")
			}
		}
	}
	return s.Bytes()
}

func (g *generator) stage(s *source, steps []plan.Step, isHot bool) {
	for i, step := range steps {
		switch sweep := step.Sweep; {
		case sweep == nil, i > 0 && steps[i-1].Sweep == sweep:
		case sweep.Examples > 0:
			s.printf("f.Sweep(%d, func(f *rt.Frame) {\n", sweep.Examples)
		case sweep.Steps.Varies():
			s.printf("for f.Recur(f.Len(%s), %t) {\n", g.symbol(sweep.Steps.Symbol), sweep.Reversed)
		default:
			s.printf("for f.Recur(%d, %t) {\n", sweep.Steps.Size, sweep.Reversed)
		}
		g.step(s, step, isHot)
		switch sweep := step.Sweep; {
		case sweep == nil, i < len(steps)-1 && steps[i+1].Sweep == sweep:
		case sweep.Examples > 0:
			s.printf("}")
			for _, sum := range sweep.Sums {
				s.printf(", rt.Sum{At: %s, Len: %d}", address(plan.Address{Region: plan.Sums, Start: sum.Start}), sum.Size)
			}
			s.printf(")\n")
		default:
			s.printf("}\n")
		}
	}
}

func (g *generator) step(s *source, step plan.Step, isHot bool) {
	if s.WriteString(comment(step.Label)); step.Kernel == nil {
		s.printf("f.ListNonzero(%d", step.Scan)
	} else {
		s.printf("f.Run(&%s", g.kernelName(step.Kernel, isHot))
	}
	for _, operand := range step.Operands {
		s.printf(", %s", address(operand))
	}
	s.printf(")\n")
}

func address(a plan.Address) string {
	text := "rt." + a.Region.String()
	if a.Region != plan.PerExample {
		a.Offset += a.Start
	} else if a.Start > 0 {
		text += "+" + strconv.Itoa(a.Start) + "*rt.Each"
	}
	if a.Offset > 0 {
		text += "+" + strconv.Itoa(a.Offset)
	}
	if a.PerStep != 0 {
		text += fmt.Sprintf("%+d*f.Time", a.PerStep)
	}
	return text
}

// symbol returns the runtime's name for a run-time length.
func (g *generator) symbol(s ir.Symbol) string {
	switch {
	case s == ir.BatchSize:
		return "rt.BatchSize"
	case s == ir.NonzeroCount:
		return "rt.NonzeroCount"
	case s == s.Base.Symbol() && s.Base < ir.FirstRows:
		return fmt.Sprint("rt.FirstLength + ", s.Base-ir.FirstLength)
	case !slices.Contains(g.derived, s):
		g.derived = append(g.derived, s)
	}
	return fmt.Sprint("rt.FirstDerived + ", slices.Index(g.derived, s))
}

// extent returns the field that gives the runtime the length of an axis.
func (g *generator) extent(dim ir.Dim) string {
	if dim.Symbol == ir.Static {
		return "Length: " + strconv.Itoa(dim.Size)
	}
	return "Symbol: " + g.symbol(dim.Symbol)
}
