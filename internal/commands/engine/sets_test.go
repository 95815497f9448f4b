package engine

import (
	"os"
	"slices"
	"testing"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/passes/elaborate"
)

// TestRowsBeyondMemory stores more than the child keeps in memory. Each row's input starts and ends with its number.
func TestRowsBeyondMemory(t *testing.T) {
	const width, chunks, chunkRows = 1 << 14, 42, 100
	t.Setenv("NETC_CACHE", t.TempDir())
	model := must(elaborate.Source("model.net", []byte(`net N {
		input x [16384], k class("even", "odd"); target t
		output y = (x[0] + x[-1]) / 2; output parity = argmax(one_hot(k), like: k)
	}`)))
	e := must(Start(model, Options{}))
	defer e.Close()
	all := must(e.StoreChunks(func(yield func(data.Set, error) bool) {
		for first := 0; first < chunks*chunkRows; first += chunkRows {
			chunk := data.NewSet(slices.Concat(model.Inputs, model.Targets))
			for row := first; row < first+chunkRows; row++ {
				x := chunk[0].AddRow([]int{width})
				x[0], x[width-1], chunk[1].AddRow(nil)[0], chunk[2].AddRow(nil)[0] = float32(row), float32(row), float32(row%2), float32(-row)
			}
			if !yield(chunk, nil) {
				return
			}
		}
	}))
	if files := must(os.ReadDir(must(cacheDir()))); len(files) != 3 {
		t.Errorf("the cache should show only the child, the library and a lock, but it has %v", files)
	}
	numbers := func(s Stored) (rows []int) {
		for batch, err := range e.Predictions(s) {
			for i, y := range must(batch, err)[0].Values {
				if rows = append(rows, int(y)); batch[1].Values[i] != float32(int(y)%2) || batch[2].Values[i] != -y {
					t.Fatalf("row %v came with the class %v and the target %v", y, batch[1].Values[i], batch[2].Values[i])
				}
			}
		}
		return rows
	}
	order := numbers(all)
	if len(order) != all.Len() || len(slices.Compact(slices.Clone(order))) != chunks*chunkRows || !slices.IsSorted(order) {
		t.Error("the rows did not come back once each and in order")
	}

	kept, heldOut, err := e.Split(all, 0.2)
	training, test := numbers(must(kept, err)), numbers(heldOut)
	if len(test) != len(order)/5 || !slices.Equal(slices.Sorted(slices.Values(slices.Concat(training, test))), order) {
		t.Errorf("%d rows were kept and %d held out, which are not all rows once each", len(training), len(test))
	}
	if median := slices.Sorted(slices.Values(test))[len(test)/2]; median < len(order)*45/100 || median > len(order)*55/100 {
		t.Errorf("the held-out rows are not spread over the file: their median is %d", median)
	}
	sample := must(e.Sample(kept, 50))
	if got := numbers(sample); len(got) != 50 || slices.ContainsFunc(got, func(row int) bool { return slices.Contains(test, row) }) {
		t.Errorf("the sample of the training rows is %v", got)
	}
	picked := must(e.Pick(heldOut, []int32{7, 0, 3}))
	if got, want := numbers(picked), []int{test[7], test[0], test[3]}; !slices.Equal(got, want) {
		t.Errorf("picked the rows %v, not %v", got, want)
	}
	if got := numbers(must(e.Sample(picked, 9))); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(numbers(picked)))) {
		t.Errorf("the sample of the picked rows is %v", got)
	}
	if picked.Digest() == heldOut.Digest() || kept.Digest() == all.Digest() || kept.Digest() == heldOut.Digest() {
		t.Error("different rows have one digest")
	}
	if _, _, err := e.Split(sample, 0.001); err == nil {
		t.Error("held out a thousandth of 50 rows")
	}
}
