package codegen

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netc/netc/ir"
)

// fieldNames gives each input, target and output an exported name that is unique in its struct.
func fieldNames(model *ir.Model) map[*ir.Variable]string {
	names := map[*ir.Variable]string{}
	name := func(variables []*ir.Variable, taken map[string]bool) {
		for _, v := range variables {
			base := exported(v.Name)
			names[v] = base
			for n := 2; taken[names[v]]; n++ {
				names[v] = base + "_" + strconv.Itoa(n)
			}
			taken[names[v]] = true
		}
	}
	taken := map[string]bool{}
	name(model.Inputs, taken)
	taken["Input"] = true // Example embeds it
	name(model.Targets, taken)
	name(outputs(model), map[string]bool{})
	return names
}

func outputs(model *ir.Model) []*ir.Variable {
	variables := make([]*ir.Variable, len(model.Outputs))
	for i, output := range model.Outputs {
		variables[i] = output.To
	}
	return variables
}

// exported turns petal_length into PetalLength.
func exported(name string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		b.WriteString(string(slices.Replace(letters, 0, 1, unicode.ToUpper(letters[0]))))
	}
	if !token.IsExported(b.String()) {
		return "X" + b.String()
	}
	return b.String()
}

// comment returns users' text as line comments that no tool takes for a directive.
func comment(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		line = strings.Map(func(r rune) rune {
			if unicode.IsGraphic(r) || r == '\t' {
				return r
			}
			return ' '
		}, line)
		b.WriteString(strings.TrimSpace("// "+strings.ReplaceAll(line, "+build", "+ build")) + "\n")
	}
	return b.String()
}
