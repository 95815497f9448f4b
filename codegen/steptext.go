package codegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// address returns Go for a place in the runtime's memory, as gofmt leaves an argument.
func address(a plan.Address) string {
	text := "rt." + a.Region.String()
	if a.Region != plan.PerExample {
		a.Offset += a.Start
	} else if a.Start > 0 {
		text += "+" + strconv.Itoa(a.Start/plan.EachBytes) + "*rt.Each"
	}
	if a.Offset > 0 {
		text += "+" + strconv.Itoa(a.Offset)
	}
	if a.PerStep != 0 {
		text += fmt.Sprintf("%+d*f.Time", a.PerStep)
	}
	return text
}

func (w *stageWriter) text(code *jen.Statement) string {
	var text strings.Builder
	if err := code.RenderWithFile(&text, w.newGoFile("", "").head); err != nil {
		panic(err)
	}
	return text.String()
}

func (w *stageWriter) symbol(s ir.Symbol) string { return w.text(w.generator.symbol(s)) }

func (w *stageWriter) loopFields(axes []plan.Axis, work plan.Cycles, oneThread bool) string {
	literal := w.text(jen.Id("T").Values(w.generator.loopFields(axes, work, oneThread)...))
	return literal[len("T{") : len(literal)-len("}")]
}
