package verify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Finding is the widest gap in one check on one target.
type Finding struct {
	Check, Target string
	Batch         int
	Tolerance     float64
	Gap
}

// Passed reports whether the error is within the tolerance.
func (f Finding) Passed() bool { return f.Error <= f.Tolerance }

// Report is all the findings for a net.
type Report []Finding

// Failures returns the findings that have not passed.
func (r Report) Failures() Report { return slices.DeleteFunc(slices.Clone(r), Finding.Passed) }

// Passed reports whether every check has.
func (r Report) Passed() bool { return len(r.Failures()) == 0 }

// String returns a table with a row for each finding.
func (r Report) String() string {
	const columns = "%-18s  %-11s  %5v  %7s  %7s  %s"
	lines := []string{strings.TrimSpace(fmt.Sprintf(columns, "check", "target", "batch", "error", "allowed", ""))}
	for _, f := range r {
		verdict := "ok"
		if !f.Passed() {
			verdict = "FAIL: " + f.Detail
		}
		lines = append(lines, fmt.Sprintf(columns, f.Check, f.Target, f.Batch, fmt.Sprintf("%.1e", f.Error), fmt.Sprintf("%.1e", f.Tolerance), verdict))
	}
	return strings.Join(lines, "\n")
}

// MarshalJSON implements json.Marshaler, with null for an error that is not a finite number.
func (r Report) MarshalJSON() ([]byte, error) {
	type check struct {
		Check   string   `json:"check"`
		Target  string   `json:"target"`
		Batch   int      `json:"batch"`
		Error   *float64 `json:"error"`
		Allowed float64  `json:"allowed"`
		Passed  bool     `json:"passed"`
		Detail  string   `json:"detail"`
	}
	checks := make([]check, len(r))
	for i, f := range r {
		checks[i] = check{f.Check, f.Target, f.Batch, nil, f.Tolerance, f.Passed(), f.Detail}
		if isFinite(f.Error) {
			checks[i].Error = &f.Error
		}
	}
	return json.Marshal(struct {
		Passed bool    `json:"passed"`
		Checks []check `json:"checks"`
	}{r.Passed(), checks})
}
