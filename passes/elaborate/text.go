package elaborate

import (
	"go/token"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// leastTypes is the classes of a token's type, even if it is always 0: one text may be all that a net made for pairs gets.
const leastTypes = 2

// describeText makes a variable the tokens of a text.
func (f *frame) describeText(v *ir.Variable, field *dsl.Field) {
	kind, dims := field.Text, v.Shape.Example()
	switch {
	case v.Role != ir.Input:
		panic(fault.Newf("only an input can be %s", kind.Keyword))
	case len(dims) != 1 || !dims.Varies():
		panic(fault.Newf("tokens have one axis, of run-time length; write %s [n <= 256] %s(…)", v.Name, kind.Keyword))
	}
	t := &ir.Tokenisation{Tokens: v, TakesTokens: kind.Keyword == "tokens"}
	known := options{"classes": into(f, &v.Classes, asSize)}
	if !t.TakesTokens {
		known["pair"] = into(f, &t.Pair, f.asPair)
		known["prefix"] = into(f, &t.Prefix, asString)
		known["trim"] = into(f, &t.Trims, asBool)
		known["lowercase"] = into(f, &t.Lowercases, asBool)
	}
	f.readOptions(kind.Options, known)
	t.Tokenizer = f.loadTokenizer(kind.Path, t.Lowercases)
	if v.Classes > 0 && v.Classes < t.Size {
		panic(fault.Newf("the tokenizer has %d tokens, so there cannot be only %d classes", t.Size, v.Classes))
	}
	v.Text = t
	v.Type = ir.Int
	v.Classes = max(v.Classes, t.Size)
	f.frameTexts(t, field)
}

// frameTexts checks that the tokenizer's template suits the input, and declares the further names that it brings.
func (f *frame) frameTexts(t *ir.Tokenisation, field *dsl.Field) {
	v, framing := t.Tokens, t.Single
	if t.Pair != nil {
		framing = t.Tokenizer.Pair
	}
	switch least := framing.Added + len(t.Texts()); {
	case framing.Types == 0:
		panic(fault.Newf("the tokenizer has no template for a pair"))
	case t.Pair != nil && field.Column != nil:
		panic(fault.Newf("the names of a pair are those of its columns, so leave out from"))
	case t.TakesTokens:
		return
	case t.Bound() < least:
		panic(fault.Newf("the tokenizer adds %d tokens of its own, so the bound must be at least %d", framing.Added, least))
	}
	for _, name := range t.Pair {
		if name != v.Name {
			f.declareOnce("data", &dsl.Name{Pos: field.Name.Pos, Text: name})
		}
	}
	if framing.Types > 1 {
		t.Types = &ir.Variable{Name: v.Name + "_types", Role: ir.Input, Type: ir.Int, Shape: v.Shape, Classes: framing.Types, Text: t}
		f.declareOnce("data", &dsl.Name{Pos: field.Name.Pos, Text: t.Types.Name})
	}
}

func (f *frame) asPair(v value, role string) []string {
	names := each(f.elaborator, v, role, asString)
	isName := func(name string) bool { return token.IsIdentifier(name) || token.IsKeyword(name) }
	if len(names) != 2 || names[0] == names[1] || !isName(names[0]) || !isName(names[1]) {
		panic(mismatch(v, role, `two names, such as ["query", "passage"]`))
	}
	return names
}

type tokenizerKey struct {
	path       string // absolute
	lowercases bool
}

func (f *frame) loadTokenizer(name dsl.Expr, lowercases bool) *ir.Tokenizer {
	path := f.module.file.Locate(asString(f.eval(name), "the path of a tokenizer.json"))
	key := tokenizerKey{canonical(path), lowercases}
	if f.tokenizers[key] == nil {
		t, err := f.readTokenizer(path, lowercases)
		if err != nil {
			panic(fault.Newf("cannot use %s: %v", path, err).At(name.At()))
		}
		f.tokenizers[key] = t
	}
	return f.tokenizers[key]
}

func builtinTokenTypes(c builtinCall) value {
	x := c.x()
	if x.Op != ir.Read || !x.Var.IsTokens() || x.Var.Text.TakesTokens {
		panic(fault.Newf("x must be an input that is declared with text(…)"))
	}
	if types := x.Var.Text.Types; types != nil {
		return tensor{Node: c.g.Read(types), Classes: types.Classes}
	}
	return tensor{Node: c.g.Const(ir.Int, x.Shape, 0), Classes: leastTypes}
}
