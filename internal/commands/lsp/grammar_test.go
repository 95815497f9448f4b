package lsp

import (
	"os"
	"regexp"
	"testing"

	"github.com/netc/netc/parser"
)

func TestTheTextMateGrammarHasEveryKeyword(t *testing.T) {
	grammar := must(os.ReadFile("../../../editors/vscode/netc.tmLanguage.json"))
	for keyword := range parser.Usages() {
		if !regexp.MustCompile(`[(|]` + keyword + `[(|)]`).Match(grammar) {
			t.Errorf("it lacks %s", keyword)
		}
	}
}
