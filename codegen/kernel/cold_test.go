package kernel

import (
	"slices"
	"testing"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/passes/plan"
)

func TestTrainingFetchesLargeResults(t *testing.T) {
	for rows, want := range map[int]bool{48: false, 4800: true} {
		k := matrixProduct(rows, 256, 128)
		k.Training = true
		fetches := slices.ContainsFunc(Generate(k, &plan.CPU, wide).Body, func(in vector.Instr) bool { return in.Op == vector.Prefetch })
		if fetches != want {
			t.Errorf("a product of %d rows prefetches: %t", rows, fetches)
		}
	}
}
