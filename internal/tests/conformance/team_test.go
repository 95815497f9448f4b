package conformance

import "testing"

// TestTeams has up to sixteen threads take one example through a net together.
func TestTeams(t *testing.T) {
	t.Parallel()
	newWorkspace(t).test("team", "testdata/team/model.net")
}
