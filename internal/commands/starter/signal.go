package starter

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// This file asks whether there is anything to learn. The few rows that validate cannot tell: on pure noise, some epoch
// suits them by luck. So it is asked of a sample of all rows, by a permutation test on the Hilbert-Schmidt independence
// criterion (HSIC), which sees curves and interactions as well as lines.

// distances is the squared distance between each pair of the sampled rows, as a lower triangle.
type distances [][]float64

func newDistances(rows int) distances {
	d := make(distances, rows)
	for i := range d {
		d[i] = make([]float64, i)
	}
	return d
}

// addInput adds the coordinates of an input's sampled rows.
func (d distances) addInput(in input) {
	for _, p := range in.columns {
		switch {
		case in.kind == category:
			d.addClasses(p.sampledClasses())
		case in.kind == prose:
			d.addTexts(p.sampled)
		case in.kind == moment && p.badMoment == nil:
			d.addNumbers(p.sampledAs(p.daysOf))
		default:
			d.addNumbers(p.sampledAs(p.valueOf))
		}
	}
}

// addTexts adds unit vectors with a coordinate for each word.
func (d distances) addTexts(texts []string) {
	sets := make([][]int32, len(texts))
	for i, text := range texts {
		sets[i] = slices.Compact(slices.Sorted(slices.Values(wordsOf(text))))
	}
	for i, row := range d {
		for j := range row {
			shared := 0.0
			for _, word := range sets[i] {
				if _, isShared := slices.BinarySearch(sets[j], word); isShared {
					shared++
				}
			}
			row[j] += 2 - 2*shared/math.Sqrt(float64(len(sets[i])*len(sets[j])))
		}
	}
}

// addNumbers adds a coordinate, as the net sees it: standardised, and with the mean in place of NaN.
func (d distances) addNumbers(values []float64) {
	mean, deviation := stat.MeanStdDev(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
	if !(deviation > 0) {
		return
	}
	scaled := make([]float64, len(values))
	for i, value := range values {
		if !math.IsNaN(value) {
			scaled[i] = (value - mean) / deviation
		}
	}
	for i, row := range d {
		for j := range row {
			row[j] += (scaled[i] - scaled[j]) * (scaled[i] - scaled[j])
		}
	}
}

// addClasses adds the coordinates of one-hot vectors.
func (d distances) addClasses(names []string) {
	for i, row := range d {
		for j := range row {
			if names[i] != names[j] {
				row[j] += 2
			}
		}
	}
}

// similarities returns the whole matrix of a Gaussian kernel, less the means of its rows and columns.
// Its width is the mean distance, and its diagonal is left out.
func (d distances) similarities() [][]float64 {
	count := len(d)
	total := 0.0
	for _, row := range d {
		total += floats.Sum(row)
	}
	width := max(total/float64(count*(count-1)/2), math.SmallestNonzeroFloat64)
	kernel := make([][]float64, count)
	for i, row := range d {
		kernel[i] = make([]float64, count)
		for j, distance := range row {
			kernel[i][j] = math.Exp(-distance / width)
			kernel[j][i] = kernel[i][j]
		}
	}
	means := make([]float64, count)
	for i, row := range kernel {
		means[i] = floats.Sum(row) / float64(count-1)
	}
	for i, row := range kernel {
		floats.Sub(row, means)
		floats.AddConst(stat.Mean(means, nil)-means[i], row)
	}
	return kernel
}

// couldBeNoise reports whether shuffled targets ever agree with the inputs as well as the true ones do.
// Too few rows cannot show the contrary, and get the benefit of the doubt.
func couldBeNoise(inputs, target distances) bool {
	const fewestRows, shuffles = 20, 500
	if len(inputs) < fewestRows {
		return false
	}
	x, y := inputs.similarities(), target.similarities()
	order := make([]int, len(x))
	for i := range order {
		order[i] = i
	}
	agreement := func() (sum float64) {
		for i, row := range x {
			targets := y[order[i]]
			for j, similarity := range row[:i] {
				sum += similarity * targets[order[j]]
			}
		}
		return sum
	}
	observed := agreement()
	random := rand.New(rand.NewPCG(1, 1))
	for range shuffles {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		if agreement() >= observed {
			return true
		}
	}
	return false
}
