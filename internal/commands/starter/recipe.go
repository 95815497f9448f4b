package starter

import "strconv"

// recipe is the size of a net and of its training.
type recipe struct {
	Units, Batch, Epochs int
	Rate, Dropout, Decay float64
	Validation, Margin   float64
}

// validate says how the best epoch is chosen. If the data could be noise, an epoch must beat the constant guess by a
// likelihood ratio that luck hardly gives, and more rows validate so that one which has learnt something can.
func (r *recipe) validate(couldBeNoise, isQuantity bool) {
	const nats = 8
	r.Validation = 0.1
	if !couldBeNoise {
		return
	}
	r.Validation = 0.2
	r.Margin = nats
	if isQuantity {
		r.Margin = 2 * nats // a squared error, in deviations, is twice the negative log-likelihood
	}
}

func (r *recipe) notes() []string {
	if r.Margin == 0 {
		return nil
	}
	return []string{"found no relation between the inputs and the target beyond chance; unless training does, the net stays a constant guess"}
}

// tableRecipe trains for about two million visits of a row, but for at least a thousand steps.
func tableRecipe(rows, features int) recipe {
	r := recipe{Units: 128, Batch: 32, Rate: 0.003, Dropout: 0.1}
	if features > 2*r.Units {
		r.Units *= 2
	}
	if rows > 100_000 {
		r.Batch = 256
	}
	steps := (rows + r.Batch - 1) / r.Batch // in an epoch
	r.Epochs = max(min(2_000_000/rows, 100), 1000/steps, 3)

	// AdamW forgets a weight in 1 / (rate × decay) steps. A short memory keeps a net from learning few rows by heart.
	memory := 30 * steps
	if rows < 1000 {
		memory = max(10*steps, 100)
	}
	r.Decay = roughly(1 / (r.Rate * float64(memory)))
	return r
}

// roughly keeps the first digit of a number.
func roughly(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 0, 64), 64)
	return rounded
}

func pictureRecipe(pictures int) recipe {
	const visits = 200_000 // of pictures, in all
	return recipe{Batch: 32, Epochs: min(max(visits/pictures, 8), 60), Rate: 0.003, Dropout: 0.2, Decay: 0.05}
}
