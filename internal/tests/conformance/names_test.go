package conformance

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// awkwardNames are Go's own words, names that differ little, and names that no capital can export.
var awkwardNames = strings.Fields(`type func go range map package import nil float32 len init main rt unsafe in m f
	ab aB Ab AB a_b a__b ab_ _ab ab_2 Ab_2 _ __ _1 x1 X1 größe Größe ß ǆ 名前 名_前 ſ s x٣
	input Input unmarshalJSON UnmarshalJSON photo_image decode decode_batch decode_input decode_class read_byte`)

// awkwardTexts would end a string or a comment, or speak to Go's tools.
var awkwardTexts = []string{
	`say "hi"`, "back`tick", `back\slash`, "two\nlines", "cr\rlf", "*/", "//go:generate touch x", "\n//go:build ignore\n", "go:embed *", "{{.}}",
	"+build ignore", "line x.go:1", "%d %s", "\ufeff", "\u2028", "\u202e", " ", "1", "-1", "+", "a b", "a-b", "A B", "😀",
}

// each returns a format filled in once for each name, and for its number.
func each(names []string, format string) string {
	var b strings.Builder
	for i, name := range names {
		fmt.Fprintf(&b, format+"\n", name, i)
	}
	return b.String()
}

// escape puts text into a string of the language, which cannot hold a newline.
var escape = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "{", `\{`, "\n", "\r")

var directive = regexp.MustCompile(`(?m)^\s*//(go:|line | *\+build).*`)

func awkwardNets(names []string) []string {
	var quoted []string
	comments := ""
	for _, text := range awkwardTexts {
		quoted, comments = append(quoted, `"`+escape.Replace(text)+`"`), comments+"//"+strings.ReplaceAll(text, "\n", "\n//")+"\n"
	}
	return []string{
		"net Inputs {\ninput photo [1, 2, 2] image\n" + each(names, `input %[1]s class("a", "%[2]d")`) +
			"target t\noutput y = dense(flatten(photo), 1)[0]\nloss mse(y, t)\n}",
		"net Targets {\ninput photo [1, 2, 2] image\n" + each(names, `target %[1]s class("a", "%[2]d")`) +
			"output y = dense(flatten(photo), 1)[0]\nloss y * y\n}",
		"net Outputs {\ninput x\n" + each(names, "output %s = x + %d") + "}",
		"net Entries {\ninput x\noutput y = x\n" + each(names, "entry %s { output z = x + %d }") + "}",
		fmt.Sprintf("%snet type {\n%[1]sinput x class(%[2]s) from %[3]s\n%[1]starget t [2]\n%[1]soutput y = dense(one_hot(x), 2)\n"+
			"loss mse(y, t)\n%[1]sentry e {\n%[1]soutput y\n}\n}", comments, strings.Join(quoted, ", "), quoted[0]),
		"net Huge {\ninput x [2]\nparam w [1] = 3e38\noutput y = sum(x * w) * 1e300 + x[0] / 0\nloss y\n}",
		"net Same {\ninput x [3]\noutput x\n}",
		"net Constant {\ninput x\noutput y = 1\n}",
	}
}

// TestAnyNamesCompile vets packages for sources that use awkward names and text, and all that a package exports itself.
func TestAnyNamesCompile(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.generate("plain", compile(t, "net Plain {\ninput x [n <= 2, 2]\ntarget t [2]\noutput y = lstm(x, 2)[-1]\nloss mse(y, t)\n}"))
	names := slices.Concat(awkwardNames, exportedNames(w, "plain"))
	slices.Sort(names)
	for i, source := range awkwardNets(slices.Compact(names)) {
		model := compile(t, source)
		t.Run(model.Name, func(t *testing.T) {
			w, name := workspace{t, w.dir}, fmt.Sprint("net", i)
			w.generate(name, model)
			w.goCommand("vet", "./"+name)
			for _, file := range []string{"netc_model.go", "netc_steps.go"} {
				text, err := os.ReadFile(filepath.Join(w.dir, name, file))
				w.check(err)
				if found := directive.Find(text); found != nil {
					t.Errorf("%s holds the directive %s", file, found)
				}
			}
		})
	}
}

// exportedNames returns every capitalised identifier in a package's API.
func exportedNames(w workspace, folder string) []string {
	names := map[string]bool{}
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(w.dir, folder, "netc_model.go"), nil, 0)
	w.check(err)
	for node := range ast.Preorder(file) {
		if identifier, ok := node.(*ast.Ident); ok && identifier.IsExported() {
			names[identifier.Name] = true
		}
	}
	return slices.Collect(maps.Keys(names))
}
