// Package reference describes the standard library from its own comments.
package reference

import (
	"fmt"
	"path"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/parser"
)

// Section is one file of the library.
type Section struct {
	Title, Introduction string
	Entries             []Entry
}

// Entry is one layer, optimiser or constant.
type Entry struct {
	Name, Keyword string
	Declaration   string // on one line, without the keyword
	Doc           string
	Source        string // without the comment
}

// Sections returns the library, with the builtins last.
func Sections() []Section {
	var sections, builtins []Section
	for _, file := range parser.Library() {
		if path.Base(file.Path) == "builtins.net" {
			builtins = append(builtins, newSection(file))
		} else {
			sections = append(sections, newSection(file))
		}
	}
	return append(sections, builtins...)
}

func newSection(file *dsl.File) Section {
	title := strings.TrimSuffix(path.Base(file.Path), ".net")
	introduction, _, _ := strings.Cut(file.Text, "\n\n")
	section := Section{Title: strings.ToUpper(title[:1]) + title[1:], Introduction: strings.ReplaceAll(introduction, "// ", "")}
	for _, statement := range file.Body {
		head := statement.Head()
		e := Entry{Doc: head.Doc, Source: head.Text}
		e.Keyword, e.Declaration, _ = strings.Cut(head.Text, " ")
		e.Name = e.Declaration[:strings.IndexAny(e.Declaration, "( ")]
		if layer, ok := statement.(*dsl.Layer); ok && layer.Body != nil {
			e.Source = file.Text[head.Start.Offset : layer.End.Offset+1]
		}
		section.Entries = append(section.Entries, e)
	}
	return section
}

const preface = "# The standard library\n\n" +
	"Every file sees these names. Each call also takes `name:`, `frozen:`, `rate_factor:` and `init:`; see [the language](language.md).\n" +
	"Shapes and axes are those of one example, channels first. Where PyTorch has the layer, the numbers, the parameter names\n" +
	"and their layouts are PyTorch's. `netc doc NAME` prints one entry. The source is in [dsl/library](../dsl/library), and\n" +
	"`go test ./dsl -update` writes this page from its comments.\n"

// Markdown returns the manual's page for the library.
func Markdown(sections []Section) string {
	prose := strings.NewReplacer("\n", " ", "*", `\*`, "|", `\|`).Replace
	var page strings.Builder
	page.WriteString(preface)
	for _, section := range sections {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n| Declaration | Meaning |\n|---|---|\n", section.Title, prose(section.Introduction))
		for _, e := range section.Entries {
			fmt.Fprintf(&page, "| `%s` | %s |\n", e.Declaration, prose(e.Doc))
		}
	}
	return page.String()
}
