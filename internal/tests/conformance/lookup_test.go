package conformance

import "testing"

// TestShortTables has tables of each number of vectors that a look-up keeps in registers, and the first that are too long for that.
func TestShortTables(t *testing.T) {
	t.Parallel()
	model := compile(t, `net Tables {
	input x [65], k [19] class(65)
	found = []
	for length in [2, 8, 9, 17, 32, 33, 49, 64, 65] {
		at = as_class(int32(k) % length, length)
		found = append(found, rows(2 * x[-length:], at))
	}
	output y = concat(found)
}`)
	conform(t, []*testCase{newCase(model, 1, 3, 1)})
}
