package elaborate_test

import (
	"math"
	"testing"
)

func TestLayersOfTime(t *testing.T) {
	// Saturday 2 July 2022 at 18:00, and Monday 29 December 1969 at 00:00.
	const saturday, monday = 19175, -3
	at := func(layer string) []float64 {
		n := build(t, 2, "", "input t time, u time; output y = "+layer)
		n.set("t", saturday, 64800, monday, 0)
		n.set("u", saturday+1, 0, monday, 43200)
		return n.output()
	}
	near(t, "days", at("days(t)"), 1e-9, saturday+0.75, monday)
	near(t, "days_between", at("days_between(t, u)"), 1e-9, 0.25, 0.5)
	near(t, "hour", at("hour(t)"), 1e-9, 18, 0)
	near(t, "weekday", at("weekday(t)"), 0, 5, 0)
	near(t, "season", at("season(t)"), 0.003, 182.75/365, 362.0/365)
	sin, cos := math.Sincos(2 * math.Pi * 5 / 7)
	near(t, "calendar", at("calendar(t)")[:11], 0.02, -1, 0, sin, 0, 0, 0, -1, cos, -1, 1, 1)
}

func TestBagPassesOverPadding(t *testing.T) {
	n := build(t, 2, "", "input w [3] words(3); output y = bag(w, 1); loss sum(y)")
	n.set("w", 1, 2, 0, 0, 0, 0)
	n.set("y.weight", 100, 2, 4)
	near(t, "the means", n.output(), 1e-9, 3, 0)
}

func TestTheClassForNewValuesLearns(t *testing.T) {
	const rows = 4000
	for kind, share := range map[string]float64{`category("a", "b")`: 0.02, "hashed(3, drop: 0.3)": 0.3, `category("a", "b", drop: 0)`: 0} {
		n := build(t, rows, "", "input c "+kind+"; output y = embedding(c, 1); param w [3] = 0; loss sum(y) + sum(w * one_hot(c))")
		n.set("c", make([]float64, rows)...)
		near(t, kind, append(n.gradient("y.other"), n.gradient("w")...), 0.015, share, 1-share, 0, share)
		if !n.variable("y.weight").Sparse {
			t.Errorf("the table for %s is not sparse", kind)
		}
		n.set("y.weight", 7, 8, 9)
		for _, y := range n.output() {
			near(t, "a prediction", []float64{y}, 0, 7)
		}
	}
}
