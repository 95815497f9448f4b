package reference

import "testing"

func TestEveryStatementHasAMeaning(t *testing.T) {
	for _, e := range Statements() {
		if e.Doc == "" {
			t.Errorf("%s has none", e.Name)
		}
	}
}
