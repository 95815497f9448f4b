package child

import (
	"errors"
	"runtime"

	"github.com/netc/netc/internal/commands/engine/wire"
	netcrt "github.com/netc/netc/runtime"
)

func (c *server) newTrainer(request wire.Request) (wire.Reply, error) {
	c.trainer = c.net.NewTrainer(c.model, netcrt.WithSeed(request.Seed), netcrt.WithEpochSteps(wire.EpochSteps))
	c.rewind = c.net.Remember(c.model)
	return wire.Reply{}, nil
}

func (c *server) batch(request wire.Request) (Batch, error) {
	batch := c.net.NewBatch(c.model, c.trainer, request.Rows)
	return batch, c.sets[request.Set].fill(batch.Examples)
}

func (c *server) onBatch(request wire.Request) (wire.Reply, error) {
	batch, err := c.batch(request)
	switch {
	case err != nil:
		return wire.Reply{}, err
	case request.Op == wire.Calibrate:
		return wire.Reply{}, batch.Calibrate()
	case request.Op == wire.BatchLoss:
		return lossReply(batch.Loss())
	case request.Op == wire.Forward:
		return lossReply(batch.Forward())
	}
	return lossReply(batch.Step())
}

func (c *server) onTrainer(request wire.Request) (wire.Reply, error) {
	switch request.Op {
	case wire.Backward:
		return wire.Reply{}, c.trainer.Backward()
	case wire.Update:
		return wire.Reply{}, c.trainer.Update()
	}
	c.rewind()
	return wire.Reply{}, nil
}

func (c *server) gradient(request wire.Request) (wire.Reply, error) {
	return c.attach(c.trainer.Gradient(request.Name))
}

func (c *server) weight(request wire.Request) (wire.Reply, error) {
	return c.attach(c.model.Weight(request.Name))
}

func (c *server) attach(tensor []float32, err error) (wire.Reply, error) {
	c.attachment = wire.Bytes(tensor)
	return wire.Reply{}, err
}

func (c *server) audit(request wire.Request) (wire.Reply, error) {
	p := c.net.Methods[request.Method](c.model, request.Rows)
	if err := c.sets[request.Set].fill(p.Inputs); err != nil {
		return wire.Reply{}, err
	}
	predict := func() error { return p.run(request.Call, func(int, int) {}) }
	if request.Op == wire.AuditPredict {
		return allocates(predict)
	}
	batch, err := c.batch(request)
	if err != nil {
		return wire.Reply{}, err
	}
	return allocates(func() error {
		_, err := batch.Step()
		return errors.Join(err, predict())
	})
}

// allocates believes that a call does only after several tries, since the first warms it up,
// and the count includes Go's own background work.
func allocates(call func() error) (wire.Reply, error) {
	const tries = 4
	runtime.GC()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after runtime.MemStats
	for range tries {
		runtime.ReadMemStats(&before)
		err := call()
		runtime.ReadMemStats(&after)
		if err != nil || after.Mallocs == before.Mallocs {
			return wire.Reply{}, err
		}
	}
	return wire.Reply{Allocates: true}, nil
}
