package conformance

import "testing"

// TestFitting checks Fit from a program's side: sources, validation, checkpoints, peers, transfer and failures.
func TestFitting(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.generate("plain", compileFile(t, "testdata/fitting/plain.net"))
	w.generate("timed", compileFile(t, "testdata/fitting/timed.net"))
	w.test("fitting", "testdata/fitting/model.net")
}
