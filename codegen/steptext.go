package codegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/passes/plan"
)

// address returns Go for a place in the runtime's memory, as gofmt leaves an argument.
func address(a plan.Address) string {
	text := "rt." + regionName(a)
	if a.Region != plan.PerExample {
		a.Offset += a.Start
	} else if a.Start > 0 {
		text += "+" + strconv.Itoa(a.Start/plan.EachBytes) + "*rt.Each"
	}
	if a.Offset > 0 {
		text += "+" + strconv.Itoa(a.Offset)
	}
	for i, step := range a.Steps {
		if step != 0 {
			text += fmt.Sprintf("%+d*f.At[%d]", step, i)
		}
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
