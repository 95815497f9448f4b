package codegen

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netc/netc/internal/spelling"
	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// namespace hands out Go names that are unique in a package, a struct or a method set.
// For each name that is taken, it holds the last number that was tried after it, or 1.
type namespace map[string]int

func namespaceOf(reserved ...string) namespace {
	n := namespace{}
	for _, name := range reserved {
		n[name] = 1
	}
	return n
}

// claim returns base, or base with a number if that is taken. It also takes the name with each suffix.
func (n namespace) claim(base string, suffixes ...string) string {
	name := base
	for n[name] > 0 || slices.ContainsFunc(suffixes, func(suffix string) bool { return n[name+suffix] > 0 }) {
		n[base] = max(n[base], 1) + 1
		name = base + "_" + strconv.Itoa(n[base])
	}
	n[name] = 1
	for _, suffix := range suffixes {
		n[name+suffix] = 1
	}
	return name
}

// record is a generated struct.
type record struct {
	Type      string
	variables []*ir.Variable
	fields    map[*ir.Variable]string
	members   namespace
	texts     []*textFields  // which stand for the variables that have no field
	raws      []*ir.Variable // whose fields are strings or times
}

func (n *names) newRecord(name string, variables []*ir.Variable, members namespace) *record {
	r := &record{Type: name, variables: variables, fields: map[*ir.Variable]string{}, members: members}
	for _, v := range variables {
		if v.Text == nil || v.Text.TakesTokens || n.takesTokens {
			r.fields[v] = members.claim(exported(v.Name))
			n.addRaw(r, v)
		} else {
			n.addText(r, v)
		}
	}
	return r
}

// classType is the Go type of some named classes.
type classType struct {
	Type, Of         string
	Names, Constants []string
}

// Variants returns the other forms that Unicode has of the names.
func (c *classType) Variants() []rt.Variant { return spelling.Variants(c.Names) }

// entryPoint is the Go side of an entry.
type entryPoint struct {
	*ir.Entry
	Method  string
	in, out *record
}

// names holds all that the generated package exports for one model.
type names struct {
	input, example, output *record
	entries                []entryPoint
	classes                []*classType
	takesTokens            bool
	texts                  []*ir.Tokenisation // that the package tokenises itself
	raws                   []*ir.Variable     // that it converts itself
	tokenizers             []*tokenizerNames
}

var jsonMethods = []string{"MarshalJSON", "UnmarshalJSON"}

// vettedMethods are the names to which go vet allows only their usual signatures.
var vettedMethods = strings.Fields(`GobDecode GobEncode MarshalJSON MarshalXML ReadByte ReadRune
	UnmarshalJSON UnmarshalXML UnreadByte UnreadRune WriteByte`)

func nameAll(model *ir.Model, takesTokens bool) names {
	// Names that the templates declare are reserved whether or not this net gets them, so that adding a loss renames nothing.
	inPackage := namespaceOf(append(declaredByTemplates(), vettedMethods...)...)
	members := namespaceOf(jsonMethods...)
	n := names{takesTokens: takesTokens}
	n.input = n.newRecord("Input", model.Inputs, members)
	n.output = n.newRecord("Output", ir.Assigned(model.Outputs), namespaceOf(jsonMethods...))
	members["Input"] = 1 // Example embeds Input
	n.example = n.newRecord("Example", model.Targets, members)
	variables := slices.Concat(model.Inputs, model.Targets, n.output.variables)
	for _, e := range model.Entries {
		method := inPackage.claim(exported(e.Name), "Input", "Output", "Batch")
		in := n.newRecord(method+"Input", e.Inputs, namespaceOf(jsonMethods...))
		out := n.newRecord(method+"Output", ir.Assigned(e.Outputs), namespaceOf(jsonMethods...))
		n.entries = append(n.entries, entryPoint{e, method, in, out})
		variables = slices.Concat(variables, in.variables, out.variables)
	}
	for _, v := range variables {
		if v.Names != nil && n.classOf(v) == nil {
			n.classes = append(n.classes, newClassType(v, inPackage))
		}
	}
	if !takesTokens {
		n.nameTokenizers(variables, inPackage)
	}
	return n
}

func newClassType(v *ir.Variable, inPackage namespace) *classType {
	base := exported(v.Name)
	if inPackage[base] > 0 {
		base += "Class"
	}
	c := &classType{Type: inPackage.claim(base), Of: v.Name, Names: v.Names}
	for _, name := range v.Names {
		c.Constants = append(c.Constants, inPackage.claim(c.Type+camel(name)))
	}
	return c
}

// classOf returns the type of a variable's named classes. Variables with the same names share one.
func (n *names) classOf(v *ir.Variable) *classType {
	if i := slices.IndexFunc(n.classes, func(c *classType) bool { return slices.Equal(c.Names, v.Names) }); i >= 0 {
		return n.classes[i]
	}
	return nil
}

// camel turns petal_length into PetalLength.
func camel(name string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		b.WriteString(string(slices.Replace(letters, 0, 1, unicode.ToUpper(letters[0]))))
	}
	return b.String()
}

// exported is camel, with an X before a name that Go would not export.
func exported(name string) string {
	name = camel(name)
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}
