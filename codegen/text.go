package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/ir"
)

// textFields is the strings of a struct that stand for the tokens of a text, and for their types.
type textFields struct {
	*ir.Tokenisation
	first  *ir.Variable // of those two in the struct
	fields []string
}

// addText gives a record the strings for a variable, unless it has them.
func (n *names) addText(r *record, v *ir.Variable) {
	if slices.ContainsFunc(r.texts, func(t *textFields) bool { return t.Tokenisation == v.Text }) {
		return
	}
	t := &textFields{Tokenisation: v.Text, first: v}
	for _, name := range t.Texts() {
		t.fields = append(t.fields, r.members.claim(exported(name)))
	}
	r.texts = append(r.texts, t)
	if !slices.Contains(n.texts, v.Text) {
		n.texts = append(n.texts, v.Text)
	}
}

// textAt returns the strings that come in the place of a variable, which may be none.
func (r *record) textAt(v *ir.Variable) *textFields {
	if i := slices.IndexFunc(r.texts, func(t *textFields) bool { return t.first == v }); i >= 0 {
		return r.texts[i]
	}
	return &textFields{}
}

func (t *textFields) members() (members []memberData) {
	for i, field := range t.fields {
		members = append(members, memberData{Variable: &ir.Variable{}, Key: t.Texts()[i], Field: field})
	}
	return members
}

func (t *textFields) declarations() string {
	var s strings.Builder
	for i, field := range t.fields {
		if i == 0 {
			s.WriteString(comment(t.Tokens.Doc))
		}
		fmt.Fprintf(&s, "%s string `json:%q` // %s cut to %d tokens\n", field, t.Texts()[i], strings.Join(t.fields, " and "), t.Bound())
	}
	return s.String()
}

// tokenizerNames is what a package declares for a tokenizer.
type tokenizerNames struct {
	*ir.Tokenizer
	Of, File, Variable                                         string
	Encode, EncodeBare, Decode, IsSpecial, Decoder, NewDecoder string
}

// nameTokenizers comes last, so that a tokenizer renames nothing. The names for each but the first end in that of its input.
func (n *names) nameTokenizers(variables []*ir.Variable, inPackage namespace) {
	for _, e := range n.entries {
		delete(inPackage, e.Method) // a function may have the name of a method
	}
	for _, v := range variables {
		if v.Text == nil || n.tokenizerOf(v.Text) != nil {
			continue
		}
		t := &tokenizerNames{Tokenizer: v.Text.Tokenizer, Of: v.Text.Tokens.Name, File: "netc_tokenizer.bin"}
		suffix := ""
		if len(n.tokenizers) > 0 {
			suffix = exported(t.Of)
			t.File = fmt.Sprintf("netc_tokenizer%d.bin", len(n.tokenizers)+1)
		}
		claim := func(name string) string { return inPackage.claim(name + suffix) }
		t.Variable = claim("compiledTokenizer")
		t.Encode = claim("Encode")
		t.EncodeBare = claim("EncodeBare")
		t.Decode = claim("Decode")
		t.IsSpecial = claim("IsSpecial")
		t.Decoder = claim("Decoder")
		t.NewDecoder = claim("NewDecoder")
		n.tokenizers = append(n.tokenizers, t)
	}
}

func (n *names) tokenizerOf(t *ir.Tokenisation) *tokenizerNames {
	if i := slices.IndexFunc(n.tokenizers, func(known *tokenizerNames) bool { return known.Tables == t.Tables }); i >= 0 {
		return n.tokenizers[i]
	}
	return nil
}

func (g *generator) tokenizerFiles() (files []File) {
	for _, t := range g.tokenizers {
		files = append(files, File{t.File, append([]byte(g.header()), t.Tables...)})
	}
	return files
}

// text returns an rt.Text.
func (g *generator) text(r *record, t *textFields) jen.Code {
	input := g.rt("TextInput").Values(
		field("Tokenizer", jen.Id(g.tokenizerOf(t.Tokenisation).Variable)),
		scalar("Longest", t.Bound()),
		scalar("Prefix", t.Prefix),
		scalar("Trims", t.Trims),
	)
	offsets := each(t.fields, func(name string) jen.Code { return r.offsetOf(name) })
	return jen.Op("&").Add(g.rt("Text")).Values(field("Input", input), slice("Fields", jen.Uintptr(), offsets), scalar("Encoded", g.encoded(t.Tokens)))
}
