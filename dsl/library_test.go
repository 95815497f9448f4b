package dsl_test

import (
	"flag"
	"os"
	"testing"

	"github.com/netc/netc/internal/commands/reference"
)

var update = flag.Bool("update", false, "rewrite docs/layers.md")

func TestLibraryIsDocumented(t *testing.T) {
	sections := reference.Sections()
	for _, section := range sections {
		for _, e := range section.Entries {
			if e.Doc == "" {
				t.Errorf("%s has no comment", e.Name)
			}
		}
	}
	const path = "../docs/layers.md"
	page := reference.Markdown(sections)
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if written, _ := os.ReadFile(path); string(written) != page {
		t.Error("docs/layers.md is stale; run go test ./dsl -update")
	}
}
