package holdout

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCheckApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(rows int, values uint64) (f Fingerprints) {
		for range rows {
			f = append(f, random.Uint64N(values))
		}
		return f
	}
	const countless = 1 << 60
	varied, coarse := draw(500, countless), draw(500, 8)
	reversed := slices.Clone(coarse)
	slices.Reverse(reversed)
	for name, test := range map[string]struct {
		training, test Fingerprints
		isRefused      bool
	}{
		"a reordered copy":      {coarse, reversed, true},
		"a part":                {varied, varied[:10], true},
		"the whole of a part":   {varied[:400], varied, true},
		"new rows":              {varied, draw(100, countless), false},
		"a few duplicates":      {varied, append(draw(90, countless), varied[:10]...), false},
		"rows with few values":  {coarse, draw(500, 8), false},
		"rows with some values": {draw(500, 500), draw(100, 500), false},
	} {
		if err := CheckApart(slices.Clone(test.training), slices.Clone(test.test)); (err != nil) != test.isRefused {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
