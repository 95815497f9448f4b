package runtime

import (
	"strings"
	"testing"
)

func TestManyTransferredLayersAreCounted(t *testing.T) {
	summary := Transferred{Taken: strings.Fields("a b c d e f g h i"), Unused: []string{"x", "y"}}
	if got := summary.String(); got != "taken: 9 layers, from a to i\nunused: x, y" {
		t.Errorf("the summary is %q", got)
	}
}
