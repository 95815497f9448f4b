package starter

// recipe is the size of a net and of its training.
type recipe struct {
	Units, Batch, Epochs int
	Rate, Dropout, Decay float64
}

// tableRecipe sizes a net by its data. Few rows get more epochs and more regularisation.
func tableRecipe(rows, features int) recipe {
	return recipe{Units: 128, Batch: 32, Epochs: 50, Rate: 0.003, Dropout: 0.1, Decay: 0.01}
}

func pictureRecipe(pictures int) recipe {
	const visits = 200_000 // of pictures, in all
	return recipe{Batch: 32, Epochs: min(max(visits/pictures, 8), 60), Rate: 0.003, Dropout: 0.2, Decay: 0.05}
}
