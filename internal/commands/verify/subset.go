package verify

import "gonum.org/v1/gonum/floats"

// subsetFit looks for some vectors whose sum is near a goal, in the sense of least squares.
type subsetFit struct {
	residual []float64 // the goal, less the chosen vectors
	vectors  [][]float64
	products [][]float64 // of each vector with those before it, and with itself
	isChosen []bool
}

// offer adds a vector to choose from. Then it changes its mind about one or two at a time, for as long as that helps.
func (f *subsetFit) offer(vector []float64) {
	f.vectors, f.isChosen = append(f.vectors, vector), append(f.isChosen, false)
	products := make([]float64, len(f.vectors))
	for i, other := range f.vectors {
		products[i] = floats.Dot(vector, other)
	}
	f.products = append(f.products, products)
	for move := f.bestMove(); move != nil; move = f.bestMove() {
		for _, i := range move {
			floats.AddScaled(f.residual, -f.sign(i), f.vectors[i])
			f.isChosen[i] = !f.isChosen[i]
		}
	}
}

// sign says whether a change of mind adds a vector to the sum or takes it away.
func (f *subsetFit) sign(i int) float64 {
	if f.isChosen[i] {
		return -1
	}
	return 1
}

// bestMove returns the vectors that most reduce the square of the residual, or nil if none does by more than rounding.
func (f *subsetFit) bestMove() (move []int) {
	best := 1e-6*floats.Dot(f.residual, f.residual) + tiny
	gains := make([]float64, len(f.vectors))
	for i, vector := range f.vectors {
		gains[i] = 2*f.sign(i)*floats.Dot(f.residual, vector) - f.products[i][i]
		if gains[i] > best {
			best = gains[i]
			move = []int{i}
		}
		for j := range i {
			if gain := gains[i] + gains[j] - 2*f.sign(i)*f.sign(j)*f.products[i][j]; gain > best+1e-9*f.products[i][i] {
				best = gain
				move = []int{i, j}
			}
		}
	}
	return move
}
