package verify

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/ir"
)

// The largest error that passes, as a part of the largest magnitude in a tensor.
const (
	valueTolerance    = 5e-5
	gradientTolerance = 5e-4
	slopeTolerance    = 1e-4
)

const tiny = 1e-30

// Finding is the worst disagreement in one check on one target.
type Finding struct {
	Check, Target    string
	Error, Tolerance float64
	Detail           string // where it is
	IsSensitive      bool   // Tolerance includes what the rounding of float32 does to the interpreter's own result
}

// Passed reports whether the error is within the tolerance.
func (f Finding) Passed() bool { return f.Error <= f.Tolerance }

// Report is all the findings for a net.
type Report []Finding

// Passed reports whether every check has.
func (r Report) Passed() bool {
	return !slices.ContainsFunc(r, func(f Finding) bool { return !f.Passed() })
}

func (r Report) String() string {
	const columns = "%-18s  %-11s  %7s  %7s  %s"
	lines := []string{strings.TrimSpace(fmt.Sprintf(columns, "check", "target", "error", "allowed", ""))}
	for _, f := range r {
		verdict := "ok"
		if !f.Passed() {
			verdict = "FAIL: " + f.Detail
		} else if f.IsSensitive {
			verdict = "inconclusive: rounding alone moves the result as much"
		}
		lines = append(lines, fmt.Sprintf(columns, f.Check, f.Target, fmt.Sprintf("%.1e", f.Error), fmt.Sprintf("%.1e", f.Tolerance), verdict))
	}
	return strings.Join(lines, "\n")
}

// MarshalJSON implements json.Marshaler, with null for an error that is not a finite number.
func (r Report) MarshalJSON() ([]byte, error) {
	type check struct {
		Check        string   `json:"check"`
		Target       string   `json:"target"`
		Error        *float64 `json:"error"`
		Allowed      float64  `json:"allowed"`
		Passed       bool     `json:"passed"`
		Inconclusive bool     `json:"inconclusive"`
		Detail       string   `json:"detail"`
	}
	checks := make([]check, len(r))
	for i, f := range r {
		if checks[i] = (check{f.Check, f.Target, nil, f.Tolerance, f.Passed(), f.Passed() && f.IsSensitive, f.Detail}); isFinite(f.Error) {
			checks[i].Error = &f.Error
		}
	}
	return json.Marshal(struct {
		Passed bool    `json:"passed"`
		Checks []check `json:"checks"`
	}{r.Passed(), checks})
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// judge compares each target's answer to a probe with the interpreter's.
func (t *trial) judge(p probe, answers []driver.Result) Report {
	want, report := p.want(nil), make(Report, len(answers))
	for i, answer := range answers {
		report[i] = Finding{Check: p.name, Target: answer.Target, Tolerance: p.tolerance}
		report[i].Error, report[i].Detail = p.compare(p.got(answer), want)
	}
	if report.Passed() {
		return report
	}
	// A value may lie so near a corner of relu, or terms may cancel so, that no float32 computation could agree.
	sensitivity := 0.0
	for _, weights := range t.nudged() {
		if moved, _ := p.compare(p.want(weights), want); isFinite(moved) {
			sensitivity = max(sensitivity, moved)
		}
	}
	for i, f := range report {
		if !f.Passed() && sensitivity > p.tolerance {
			report[i].Tolerance, report[i].IsSensitive = p.tolerance+2*sensitivity, true
		}
	}
	return report
}

// nudged returns the weights moved one way and the other, by about the error of a long sum in float32.
func (t *trial) nudged() [2]values {
	const nudge = 1e-6
	both := [2]values{{}, {}}
	for _, v := range t.Weights {
		for _, w := range t.values[v] {
			change := nudge * w * t.random.NormFloat64()
			if v.Role != ir.Parameter {
				change = 0
			}
			both[0][v], both[1][v] = append(both[0][v], w+change), append(both[1][v], w-change)
		}
	}
	return both
}

// compare returns the worst error among some tensors. One that is nearly zero, as the gradient of a bias ahead of
// a batch norm is, holds only rounding, so its errors count against a twentieth of the largest of its peers.
func (p probe) compare(got, want [][]float64) (worst float64, where string) {
	magnitudes, floor := make([]float64, len(want)), tiny
	for k, tensor := range want {
		finite := slices.DeleteFunc(slices.Clone(tensor), func(x float64) bool { return !isFinite(x) })
		if slices.ContainsFunc(tensor, math.IsNaN) {
			return math.NaN(), p.tensors[k] + " is not a number in the interpreter, for inputs between 0 and 1"
		}
		if magnitudes[k] = floats.Norm(finite, math.Inf(1)); p.arePeers && k > 0 {
			floor = max(floor, magnitudes[k]/20)
		}
	}
	for k, tensor := range want {
		for i, x := range tensor {
			if gap := math.Abs(got[k][i]-x) / max(magnitudes[k], floor); got[k][i] != x && !(gap <= worst) {
				worst, where = gap, fmt.Sprintf("element %d of %s is %.7g, not %.7g", i, p.tensors[k], got[k][i], x)
			}
			if math.IsNaN(worst) {
				return worst, where
			}
		}
	}
	return worst, where
}
