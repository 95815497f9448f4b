package engine

import (
	"context"
	"time"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/lbfgs"
	netcrt "github.com/netc/netc/runtime"
)

// Transfer replaces the model by one with those layers of a weights file that fit, except for any that fresh names.
func (e *Engine) Transfer(weights []byte, seed uint64, fresh []string) (netcrt.Transferred, error) {
	reply, err := e.callWith(wire.Request{Op: wire.Transfer, Seed: seed, Fresh: fresh}, weights)
	return reply.Transferred, err
}

// Loss returns the mean loss in prediction mode. The net must be one that can be trained.
func (e *Engine) Loss(s Stored) (float32, error) {
	reply, err := e.call(wire.Request{Op: wire.Loss, Selection: wire.Selection{Set: s.id}})
	return reply.Loss, err
}

// Watcher follows a run of training.
type Watcher interface {
	// Inspect is called while training waits, so it may use the engine. That is a few times a second,
	// at the end of the last epoch, and at that of the first after the time that it returns.
	Inspect(now netcrt.Progress) (rest time.Duration, err error)
	// Record is then given the epochs that have ended since its last call, while training goes on.
	Record(ended []netcrt.Progress)
}

// Fit trains the model. If the context ends, it stops after saving a checkpoint.
func (e *Engine) Fit(ctx context.Context, s Stored, seed uint64, plan wire.Plan, w Watcher) error {
	t := &training{Engine: e, ctx: ctx, watcher: w}
	reply, err := t.converse(wire.Request{Op: wire.Fit, Selection: wire.Selection{Set: s.id}, Seed: seed, Plan: plan})
	t.start = reply.Numbers
	if err == nil && t.start != nil {
		if err = lbfgs.Minimize(t); err == nil {
			reply, err = t.converse(wire.Request{Op: wire.Resume})
		}
	}
	w.Record(reply.Ended)
	return err
}

// training is a Fit in progress, and for a solver its problem.
type training struct {
	*Engine
	ctx     context.Context
	watcher Watcher
	start   []float32
}

// converse is call for a request that may pause with news.
func (t *training) converse(request wire.Request) (wire.Reply, error) {
	reply, err := t.call(request)
	for err == nil && reply.News != nil {
		var rest time.Duration
		if rest, err = t.watcher.Inspect(reply.News.Now); err == nil {
			err = wire.Send(t.conn, wire.Request{Op: wire.Resume, Order: wire.Order{Stop: t.ctx.Err() != nil, Rest: rest}}, nil)
			t.watcher.Record(reply.News.Ended)
			reply, err = t.await(err)
		}
	}
	return reply, err
}

func (t *training) Start() []float32 { return t.start }

func (t *training) Evaluate(parameters, gradient []float32) (float32, error) {
	if err := t.ctx.Err(); err != nil {
		return 0, err
	}
	reply, err := t.call(wire.Request{Op: wire.Evaluate, Descent: wire.Descent{Numbers: parameters}})
	copy(gradient, reply.Numbers)
	return reply.Loss, err
}

func (t *training) Advance(parameters []float32, loss float32) (bool, error) {
	reply, err := t.converse(wire.Request{Op: wire.Advance, Descent: wire.Descent{Numbers: parameters, Loss: loss}})
	return reply.More, err
}
