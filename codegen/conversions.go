package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/internal/spelling"
	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// addRaw notes a field of a record if it holds strings or times.
func (n *names) addRaw(r *record, v *ir.Variable) {
	if n.takesTokens || !v.Raw.IsString() && v.Raw.Kind != ir.TimeKind {
		return
	}
	r.raws = append(r.raws, v)
	if !n.converts(v) {
		n.raws = append(n.raws, v)
	}
}

func (n *names) converts(v *ir.Variable) bool { return slices.Contains(n.raws, v) }

// encoded returns the field of a variable's rt.Port that tells the runtime where it has put the converted values, or 0.
func (n *names) encoded(v *ir.Variable) int {
	i := slices.Index(n.texts, v.Text)
	switch {
	case n.converts(v):
		return 2*len(n.texts) + slices.Index(n.raws, v) + 1
	case i < 0:
		return 0
	case v.IsTokens():
		return 2*i + 1
	}
	return 2*i + 2
}

// rawType returns the Go type of a field that is converted.
func rawType(v *ir.Variable) (axes string) {
	for _, dim := range v.RawShape() {
		axes += fmt.Sprintf("[%d]", dim.Size)
	}
	if v.Raw.IsString() {
		return axes + "string"
	}
	return axes + "time.Time"
}

// rawLimits says what that type leaves unsaid.
func rawLimits(v *ir.Variable) string {
	switch {
	case v.Raw.Kind == ir.WordsKind:
		return fmt.Sprintf("cut to %d words", v.Shape[len(v.Shape)-1].Size)
	case v.Raw.IsString():
		return "may be new or empty"
	case v.MayBeMissing:
		return "zero if missing"
	}
	return ""
}

// cells returns how JSON's values are read for a field, as Go source, or "" if they are not raw.
func (n *names) cells(v *ir.Variable) string {
	switch {
	case v.Raw.Kind == ir.AmountKind:
		return fmt.Sprintf("rt.AmountCells{Decimal: %q}", v.Raw.Decimal)
	case !n.converts(v):
		return ""
	case v.Raw.IsString():
		return "rt.StringCells{}"
	}
	return fmt.Sprintf("rt.TimeCells{Order: %q}", v.Raw.Order)
}

func (r *record) conversionsVariable() string { return "conversionsOf" + r.Type }

func (r *record) hasConversions() bool { return r.texts != nil || r.raws != nil }

// declareConversions declares an rt.Conversions for each struct with strings or times. Programs only point to it,
// since the linker keeps whatever has to be initialised at run time.
func (g *generator) declareConversions(file *goFile) {
	records := []*record{g.input}
	for _, e := range g.entries {
		records = append(records, e.in)
	}
	for _, r := range records {
		if r.hasConversions() {
			texts := each(r.texts, func(t *textFields) jen.Code { return g.text(r, t) })
			raws := each(r.raws, func(v *ir.Variable) jen.Code { return g.raw(r, v) })
			file.declare(jen.Var().Id(r.conversionsVariable()).Op("=").Add(g.rt("Conversions"), rows(append(texts, raws...)...)))
		}
	}
}

// conversionsField returns the field of an rt.Program that has it convert its input.
func conversionsField(p program) *jen.Statement {
	if len(p.in) == 0 {
		return nil
	}
	return field("Conversions", pointerTo(p.in[0].conversionsVariable(), p.in[0].hasConversions()))
}

// raw returns an rt.Strings or an rt.Times.
func (g *generator) raw(r *record, v *ir.Variable) jen.Code {
	place := jen.List(field("Field", r.offset(v)), scalar("Count", v.RawShape().Len()), scalar("Encoded", g.encoded(v)))
	if v.Raw.IsString() {
		return jen.Op("&").Add(g.rt("Strings")).Values(place, field("Coder", jen.Op("&").Add(g.coder(v))))
	}
	return jen.Op("&").Add(g.rt("Times")).Values(place, scalar("Name", v.Name), scalar("MayBeMissing", v.MayBeMissing))
}

// coder returns an rt.Coder.
func (g *generator) coder(v *ir.Variable) jen.Code {
	switch r := v.Raw; r.Kind {
	case ir.CategoryKind:
		names := each(r.Names, func(name string) jen.Code { return jen.Lit(name) })
		variants := each(spelling.Variants(r.Names), func(v rt.Variant) jen.Code {
			return jen.Values(scalar("Text", v.Text), scalar("Class", v.Class))
		})
		classes := g.rt("Classes").Values(slice("Names", jen.String(), names), slice("Variants", g.rt("Variant"), variants))
		return g.rt("Category").Values(field("Classes", classes))
	case ir.WordsKind:
		axis := v.Shape[len(v.Shape)-1]
		return g.rt("Words").Values(
			scalar("Classes", v.Classes), scalar("Longest", axis.Size), scalar("IsPadded", !axis.Varies()),
			scalar("Pairs", r.Pairs), scalar("MinLetters", r.Letters[0]), scalar("MaxLetters", r.Letters[1]),
		)
	}
	return g.rt("Hashed").Values(scalar("Classes", v.Classes))
}
