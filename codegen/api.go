package codegen

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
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
	Header, BatchProgram   string
	Input, Output, Example recordData
	Classes                []*classType
	EntryPoints            []entryData
	Tokenizers             []*tokenizerNames
}

// ExampleLen returns how many numbers an example holds when its lengths are at their bounds.
func (d apiData) ExampleLen() (count int) {
	for _, v := range slices.Concat(d.Inputs, d.Targets) {
		count += v.Shape.Example().Len()
	}
	return count
}

type recordData struct {
	Type, Fields string
	Images       []imageData
	Sounds       []soundData
	Members      []memberData
}

// memberData is a field as JSON sees it.
type memberData struct {
	*ir.Variable
	Key, Field string
	Cells      string     // how raw values are read, or ""
	Class      *classType // or nil
}

// AreNumbers reports whether the field holds bytes that are no text.
func (m memberData) AreNumbers() bool { return m.Type == ir.Uint8 }

// HasText reports whether a field holds slices of bytes, which encoding/json would spell in base64.
func (r recordData) HasText() bool {
	return slices.ContainsFunc(r.Members, func(m memberData) bool {
		return m.FieldType() == ir.Uint8 && m.Shape.Varies() && m.Shape[len(m.Shape)-1].Varies()
	})
}

type imageData struct {
	*ir.Image
	Method, Field string
	Sizes         []int

	HeightStep, WidthStep int // 0 for a fixed side
}

type entryData struct {
	entryPoint
	In, Out                  recordData
	OneProgram, BatchProgram string
}

var declaration = regexp.MustCompile(`(?m)^(?:type|var|const|func(?: \(m \*Model\))?) ([A-Z]\w*)`)

// declaredByTemplates returns what a package may export whatever its net, and the methods of Model.
func declaredByTemplates() (names []string) {
	files, _ := fs.Glob(templateFiles, "templates/*")
	for _, file := range files {
		text, _ := templateFiles.ReadFile(file) // it is embedded
		for _, match := range declaration.FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

func (g *generator) api(name string) []byte {
	data := apiData{
		Options:      g.Options,
		Model:        g.offered(),
		Header:       g.header(),
		BatchProgram: batchProgram("", g.plans.Prediction),
		Input:        g.recordData(g.input),
		Output:       g.recordData(g.output),
		Example:      g.recordData(g.example),
		Classes:      g.classes,
		Tokenizers:   g.tokenizers,
	}
	data.Example.Members = slices.Concat(data.Input.Members, data.Example.Members)
	for i, e := range g.entries {
		data.EntryPoints = append(data.EntryPoints, entryData{
			entryPoint:   e,
			In:           g.recordData(e.in),
			Out:          g.recordData(e.out),
			OneProgram:   programID{role: oneRole, entry: e.Method}.variable(),
			BatchProgram: batchProgram(e.Method, g.plans.Entries[i]),
		})
	}
	var b bytes.Buffer
	if err := templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err) // the templates and their data are both ours
	}
	return b.Bytes()
}

func batchProgram(entry string, p passes.Prediction) string {
	if p.Batch == nil {
		return "nil"
	}
	return "&" + programID{role: batchRole, entry: entry}.variable()
}

func (g *generator) recordData(r *record) recordData {
	data, members := recordData{Type: r.Type, Fields: g.structFields(r)}, maps.Clone(r.members)
	for _, v := range r.variables {
		if r.fields[v] == "" {
			data.Members = append(data.Members, r.textAt(v).members()...)
			continue
		}
		data.Members = append(data.Members, memberData{v, v.Name, r.fields[v], g.cells(v), g.classOf(v)})
		if v.Audio != nil {
			data.Sounds = append(data.Sounds, newSoundData(v, r.fields[v], members))
		}
		if v.Image != nil {
			method, shape := members.claim(r.fields[v]+"Image"), v.Shape.Example()
			data.Images = append(data.Images, imageData{
				Image: v.Image, Method: method, Field: r.fields[v], Sizes: shape.Sizes(),
				HeightStep: shape[1].Symbol.Scale, WidthStep: shape[2].Symbol.Scale,
			})
		}
	}
	return data
}

func (g *generator) structFields(r *record) string {
	var s strings.Builder
	for _, v := range r.variables {
		if r.fields[v] == "" {
			s.WriteString(r.textAt(v).declarations())
			continue
		}
		fmt.Fprintf(&s, "%s%s %s `json:%q`%s", comment(v.Doc), r.fields[v], g.goType(v), v.Name, cmp.Or(comment(g.limits(v)), "\n"))
	}
	return s.String()
}

func (g *generator) goType(v *ir.Variable) string {
	if g.converts(v) {
		return rawType(v)
	}
	axes := ""
	for _, dim := range v.Shape.Example() {
		if dim.Varies() {
			axes += "[]"
		} else {
			axes += "[" + strconv.Itoa(dim.Size) + "]"
		}
	}
	switch {
	case v.Names != nil:
		return axes + g.classOf(v).Type
	case v.IsByte:
		return axes + "byte"
	case v.Type.IsInteger():
		return axes + v.Type.String()
	}
	return axes + "float32"
}

// limits says what a field's type leaves unsaid.
func (g *generator) limits(v *ir.Variable) string {
	if g.converts(v) {
		return rawLimits(v)
	}
	var notes []string
	for _, dim := range v.Shape.Example() {
		if dim.Varies() {
			notes = append(notes, fmt.Sprintf("%s ≤ %d", g.model.Lengths.Format(dim), dim.Size))
		}
	}
	if v.Classes > 0 && v.Names == nil {
		notes = append(notes, fmt.Sprint("from 0 to ", v.Classes-1))
	}
	if v.MayBeMissing {
		notes = append(notes, "NaN if missing")
	}
	return strings.Join(notes, "; ")
}
