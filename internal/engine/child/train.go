package main

import (
	"context"
	"time"

	"github.com/netc/netc/examples/xor/model"
	"github.com/netc/netc/internal/engine/wire"
)

// progressInterval is the least time between two reports within an epoch.
const progressInterval = 100 * time.Millisecond

func init() {
	handlers[wire.Loss] = (*child).loss
	handlers[wire.Fit] = (*child).fit
	handlers[wire.BenchStep] = (*child).benchStep
}

func (c *child) loss(request wire.Request) (wire.Reply, error) {
	loss, err := c.model.Loss(all[model.Example](c.sets[request.Set]))
	return wire.Reply{Loss: loss}, err
}

func (c *child) fit(request wire.Request) (wire.Reply, error) {
	reported := time.Now()
	report := func(p model.Progress) {
		if p.Done == p.Examples || time.Since(reported) >= progressInterval {
			c.send(wire.Reply{Progress: &wire.Progress{
				Epoch: p.Epoch, Epochs: p.Epochs, Done: p.Done, Examples: p.Examples, Loss: p.Loss,
			}})
			c.serve()
			reported = time.Now()
		}
	}
	trainer := model.NewTrainer(c.model, model.WithSeed(request.Seed), model.WithEpochs(request.Epochs), model.OnProgress(report))
	return wire.Reply{}, trainer.Fit(context.Background(), all[model.Example](c.sets[request.Set]))
}

func (c *child) benchStep(request wire.Request) (wire.Reply, error) {
	trainer, batch := model.NewTrainer(c.model), make([]model.Example, request.Rows)
	fill(batch, c.sets[request.Set], 0)
	step := func() error {
		_, err := trainer.Step(batch)
		return err
	}
	return c.bench(request, step, func() ([]time.Duration, error) { return trainer.Profile(batch) })
}
