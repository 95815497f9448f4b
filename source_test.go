package netc_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc"
)

// modulesOf has what each library adds to the go.mod and go.sum of those who import it, as docs/installing.md says.
var modulesOf = map[string][]string{
	"images": {"golang.org/x/image"},
	"lbfgs":  {"gonum.org/v1/gonum", "golang.org/x/tools"},
}

func TestLibrariesImportOnlyTheirOwnModules(t *testing.T) {
	for _, library := range netc.Libraries {
		own := netc.Module + "/" + library
		isAllowed := func(imported string) bool {
			return slices.ContainsFunc(append(modulesOf[library], own), func(root string) bool { return isWithin(imported, root) })
		}
		for _, imported := range imports(t, own+"/...") {
			if !isAllowed(imported) {
				t.Errorf("%s imports %s", library, imported)
			}
		}
		// go mod tidy also fetches what the tests of an imported package need.
		for _, imported := range imports(t, "-test", own+"/...") {
			if !isAllowed(imported) && !isWithin(imported, netc.Module) {
				t.Errorf("the tests of %s import %s", library, imported)
			}
		}
	}
}

func isWithin(path, root string) bool { return strings.HasPrefix(path+"/", root+"/") }

// imports lists some packages and all that they import, but for the standard library and the tests themselves.
func imports(t *testing.T, args ...string) []string {
	const format = `{{if not (or .Standard .ForTest (eq .Name "main"))}}{{.ImportPath}}{{end}}`
	command := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps", "-f", format}, args...)...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("go list found %q (%v)", output, err)
	}
	return strings.Fields(string(output))
}
