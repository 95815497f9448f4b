package codegen

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/netc/netc/ir"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"comment": comment, "quote": strconv.Quote}).
	ParseFS(templateFiles, "templates/*"))

// apiData is what the templates see.
type apiData struct {
	Options
	*ir.Model
	Header                                  string
	InputFields, TargetFields, OutputFields string
	BatchProgram                            string
}

func (g *generator) api(name string) []byte {
	data := apiData{
		Options: g.Options, Model: g.model, Header: g.header(), BatchProgram: "nil",
		InputFields: g.structFields(g.model.Inputs), TargetFields: g.structFields(g.model.Targets), OutputFields: g.structFields(outputs(g.model)),
	}
	if g.plans.Batch != nil {
		data.BatchProgram = "&batchProgram"
	}
	var b bytes.Buffer
	if err := templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err) // the templates and their data are both ours
	}
	return b.Bytes()
}

func (g *generator) structFields(variables []*ir.Variable) string {
	var b strings.Builder
	for _, v := range variables {
		fmt.Fprintf(&b, "%s%s ", comment(v.Doc), g.fields[v])
		var notes []string
		for _, dim := range v.Shape.Example() {
			if !dim.Varies() {
				fmt.Fprintf(&b, "[%d]", dim.Size)
				continue
			}
			b.WriteString("[]")
			notes = append(notes, fmt.Sprintf("%s ≤ %d", dim.Symbol.Format(g.model.Lengths[dim.Symbol.Base-ir.FirstLength].Name), dim.Size))
		}
		element := "float32"
		if v.IsByte {
			element = "byte"
		} else if v.Type == ir.Int {
			element = "int32"
		}
		fmt.Fprintf(&b, "%s `json:%q`", element, v.Name)
		if v.Classes > 0 {
			notes = append(notes, fmt.Sprint("from 0 to ", v.Classes-1))
		}
		b.WriteString(cmp.Or(comment(strings.Join(notes, "; ")), "\n"))
	}
	return b.String()
}
