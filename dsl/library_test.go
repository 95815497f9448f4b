package dsl_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/parser"
)

var update = flag.Bool("update", false, "rewrite docs/layers.md")

const preface = `# The standard library

Every file sees these names. Each call also takes ` + "`name:` and `frozen:`" + `; see [the language](language.md).
Shapes and axes are those of one example, channels first. Where PyTorch has the layer, the numbers, the parameter names
and their layouts are PyTorch's. The source is in [dsl/library](../dsl/library), and
` + "`go test ./dsl -update`" + ` writes this page from its comments.
`

func TestLibraryIsDocumented(t *testing.T) {
	paths, _ := fs.Glob(dsl.Library, "library/*.net")
	const last = "library/builtins.net"
	paths = append(slices.DeleteFunc(paths, func(path string) bool { return path == last }), last)
	var page strings.Builder
	page.WriteString(preface)
	for _, path := range paths {
		text, _ := dsl.Library.ReadFile(path)
		file, err := parser.Parse(path, text)
		if err != nil {
			t.Fatal(err)
		}
		title := strings.TrimSuffix(strings.TrimPrefix(path, "library/"), ".net")
		introduction, _, _ := strings.Cut(file.Text, "\n\n")
		fmt.Fprintf(&page, "\n## %s%s\n\n%s\n\n| Declaration | Meaning |\n|---|---|\n",
			strings.ToUpper(title[:1]), title[1:], prose(strings.ReplaceAll(introduction, "// ", "")))
		for _, s := range file.Body {
			_, declaration, _ := strings.Cut(s.Head().Text, " ")
			if s.Head().Doc == "" {
				t.Errorf("%s has no comment", declaration)
			}
			fmt.Fprintf(&page, "| `%s` | %s |\n", declaration, prose(s.Head().Doc))
		}
	}
	const path = "../docs/layers.md"
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if written, _ := os.ReadFile(path); string(written) != page.String() {
		t.Error("docs/layers.md is stale; run go test ./dsl -update")
	}
}

var prose = strings.NewReplacer("\n", " ", "*", `\*`, "|", `\|`).Replace
