package conformance

import "testing"

// TestLargeTables checks that Fit holds a large embedding once, with the same results.
func TestLargeTables(t *testing.T) {
	t.Parallel()
	newWorkspace(t).unguarded().test("tables", "testdata/tables/model.net")
}
