package passes_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/netc/netc/passes/plan"
)

func TestVerifyChecksTiles(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/tiles.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for want, damage := range map[string]func(tile *plan.Step){
		"no tile":      func(tile *plan.Step) { tile.Kernel.Accumulates = true },
		"reaches from": func(tile *plan.Step) { tile.Operands[plan.TileSums].Size-- },
	} {
		p := compile(t, string(archive.Files[0].Data)).Batch
		steps := plan.Steps(p.Stages[1].Body)
		damage(steps[slices.IndexFunc(steps, func(s *plan.Step) bool { return s.IsTile })])
		if err := p.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
