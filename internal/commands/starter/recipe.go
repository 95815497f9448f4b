package starter

import (
	"fmt"
	"math"
	"strconv"
)

// recipe is the size of a net and of its training.
type recipe struct {
	Members, Units     int
	Optimiser, Penalty string // as the train statement spells them
	Batch, Epochs      int
	Dropout            float64
	Clips, Refits      bool
	Validation, Margin float64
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

func (r *recipe) noiseNotes() []string {
	if r.Margin == 0 {
		return nil
	}
	return []string{"found no relation between the inputs and the target in a sample; unless training finds a clear one, the net stays a constant guess"}
}

// tableLoad is what decides a table's recipe.
type tableLoad struct {
	rows     int
	cases    float64 // how many rows are separate evidence
	features int
	embedded int     // the weights in tables of embeddings
	noise    float64 // how much of the target is expected to be chance, where a coin's toss is 1
}

// expectedNoise is 1 for two even classes, and more if one is rare, since its few rows are all the evidence. One of many
// classes is seldom chance, and for a quantity the best epoch is guard enough.
func expectedNoise(classes []class) float64 {
	switch len(classes) {
	case 0:
		return 0.03
	case 2:
		yes, no := float64(classes[0].count), float64(classes[1].count)
		return (yes + no) / (2 * math.Sqrt(yes*no))
	}
	return 1 / float64(len(classes)-1)
}

// tableRecipe trains for some seconds, and for at least a thousand steps.
func tableRecipe(load tableLoad) recipe {
	const (
		budget        = 2e11    // multiply-adds in the forward passes of all epochs
		updateCost    = 30      // of one weight, in the same unit
		mostPenalised = 1 << 20 // weights of embeddings; a penalty has each step update them all
		graceSteps    = 200     // over which the penalty rises; at once, it could take all weights to 0 before they have found a use
		mostPenalty   = 1e-3    // beyond this no weight would pay for itself
	)
	r := recipe{Members: 8, Units: 128, Batch: tableBatch(load.rows), Dropout: 0.1, Refits: true}
	steps := (load.rows + r.Batch - 1) / r.Batch            // in an epoch
	work := r.Members * r.Units * (load.features + r.Units) // for each row

	// The penalty stands for a normal prior, so it weighs less as the evidence grows.
	strength := roughly(min(load.noise/(2*load.cases), mostPenalty))
	if load.embedded <= mostPenalised {
		r.Optimiser = "adamw(rate: 0.004, beta2: 0.95)"
		r.Penalty = fmt.Sprintf("l2(strength: %v) |> warm_up(length: %v)", strength, roughly(graceSteps/float64(steps)))
		work += updateCost * load.embedded / r.Batch
	} else {
		r.Optimiser = fmt.Sprintf("adam(rate: 0.004, beta2: 0.95, weight_decay: %v)", 2*strength)
	}
	r.Epochs = max(epochsWithin(budget, float64(load.rows)*float64(work), 3, 100), 1000/steps)
	return r
}

// tableBatch doubles from 32 to 512 with each fivefold of the rows.
func tableBatch(rows int) int {
	batch := 32
	for limit := 2000; rows > limit && batch < 512; limit *= 5 {
		batch *= 2
	}
	return batch
}

func epochsWithin(budget, epoch float64, fewest, most int) int {
	return int(min(max(budget/epoch, float64(fewest)), float64(most)))
}

// roughly keeps the first digit of a number.
func roughly(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 0, 64), 64)
	return rounded
}

func convolutionRecipe(epochs int) recipe {
	return recipe{Optimiser: "adamw(rate: 0.003, weight_decay: 0.05)", Batch: 32, Epochs: epochs, Dropout: 0.2, Refits: true}
}

func pictureRecipe(pictures int) recipe {
	const visits = 200_000 // of pictures, in all
	return convolutionRecipe(epochsWithin(visits, float64(pictures), 8, 60))
}

// maskRecipe takes small batches, since each picture has thousands of examples.
func maskRecipe(pictures int) recipe {
	const visits = 10_000 // of pictures, in all
	r := convolutionRecipe(epochsWithin(visits, float64(pictures), 4, 60))
	r.Batch = 8
	r.validate(false, false)
	return r
}

func soundRecipe(sounds int, seconds float64) recipe {
	const heard = 30_000 // seconds, in all
	return convolutionRecipe(epochsWithin(heard, float64(sounds)*seconds, 8, 60))
}

// headRecipe trains one layer on a published model, whose passes are dear.
func headRecipe(examples int) recipe {
	const visits = 3000
	return recipe{Optimiser: "adamw(rate: 0.003)", Batch: 16, Epochs: epochsWithin(visits, float64(examples), 3, 20), Dropout: 0.1, Refits: true}
}

// textPiece is how many bytes of a text are learnt together.
const textPiece = 128

func textRecipe(bytes int) recipe {
	const (
		visits = 4e6     // of bytes, in all
		short  = 200_000 // bytes, which a larger net would learn by heart
	)
	r := recipe{Units: 256, Optimiser: "adamw(rate: 0.005)", Batch: 16, Dropout: 0.1, Clips: true, Validation: 0.05}
	if bytes < short {
		r.Units = 128
		r.Validation = 0.1
	}
	r.Epochs = epochsWithin(visits, float64(bytes), 1, 60)
	return r
}
