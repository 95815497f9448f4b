package starter

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/internal/input/data"
)

// sampleSize is how many rows or pictures are looked at together.
const sampleSize = 300

// sample is a reservoir: some of a table's rows, each as likely as any other.
type sample struct {
	rows       []sampledRow
	size, seen int
	random     *rand.Rand
}

type sampledRow struct {
	number int
	cells  []string
}

func newSample(size int) *sample { return &sample{size: size, random: rand.New(rand.NewPCG(1, 1))} }

func (s *sample) add(cells []string) {
	s.seen++
	if len(s.rows) < s.size {
		s.rows = append(s.rows, sampledRow{s.seen, slices.Clone(cells)})
	} else if i := s.random.IntN(s.seen); i < s.size {
		s.rows[i] = sampledRow{s.seen, slices.Clone(cells)}
	}
}

// column returns the cells of a column, in the order of the table.
func (s *sample) column(index int) []string {
	slices.SortFunc(s.rows, func(a, b sampledRow) int { return cmp.Compare(a.number, b.number) })
	cells := make([]string, len(s.rows))
	for i, row := range s.rows {
		cells[i] = row.cells[index]
	}
	return cells
}

// sampleEvenly gives each of two outcomes half of the sample, unless that holds the whole table.
// The rare rows are all the evidence of a relation, and a choice by the target alone cannot feign one.
func (s *survey) sampleEvenly() {
	counts := s.outcomes.rows
	if len(counts) != len(s.byOutcome) || counts[0]+counts[1] <= sampleSize {
		return
	}
	even := sample{rows: slices.Concat(s.byOutcome[0].rows, s.byOutcome[1].rows)}
	for i, p := range s.columns {
		p.sampled = even.column(i)
	}
}

// sampleOnePer thins the sample to one row for each value of a column.
func (s *survey) sampleOnePer(group *profile) {
	names := group.sampledClasses()
	for _, p := range s.columns {
		var kept []string
		isSeen := map[string]bool{}
		for i, name := range names {
			if !isSeen[name] {
				kept = append(kept, p.sampled[i])
			}
			isSeen[name] = true
		}
		p.sampled = kept
	}
}

// sampledAs reads a column's sample as a quantity, with NaN where that is missing.
func (p *profile) sampledAs(read func(cell string) float64) []float64 {
	values := make([]float64, len(p.sampled))
	for i, cell := range p.sampled {
		values[i] = read(cell)
	}
	return values
}

// sampledClasses reads a column's sample as classes.
func (p *profile) sampledClasses() []string {
	names := make([]string, len(p.sampled))
	for i, cell := range p.sampled {
		names[i] = data.Fold(cell)
	}
	return names
}
