//go:build train

package main

import "scaling/model"

func init() {
	kinds["train"] = func(m *model.Model, examples int) func() {
		trainer, batch := model.NewTrainer(m), filled[model.Example](examples, usualLength)
		return func() { must(trainer.Step(batch)) }
	}
}
