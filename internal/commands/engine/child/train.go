package child

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/netc/netc/internal/commands/engine/wire"
	netcrt "github.com/netc/netc/runtime"
)

// newsInterval is about the longest that netc goes without news.
const newsInterval = 100 * time.Millisecond

// listedEpochs is how many epochs the news is sure to list. After those it has only the latest,
// since an epoch can take less time than printing its line.
const listedEpochs = 10_000

// withPeers calls fit with the other processes of a job, of which there are none unless mpi.go is built in.
var withPeers = func(fit func(netcrt.Peers) error) error { return fit(nil) }

func (c *server) transfer(request wire.Request) (wire.Reply, error) {
	file, err := c.conn.SpoolAttachment(request.Scratch)
	if err != nil {
		return wire.Reply{}, err
	}
	model, transferred, err := c.net.Transfer(file.Reader(), request.Seed, request.Fresh)
	if err == nil {
		err = c.adopt(model)
	}
	return wire.Reply{Transferred: transferred}, err
}

func (c *server) loss(request wire.Request) (wire.Reply, error) {
	return lossReply(c.net.LossFrom(c.model, c.sets[request.Set]))
}

func lossReply(loss float32, err error) (wire.Reply, error) {
	return wire.Reply{Descent: wire.Descent{Loss: loss}}, err
}

func (c *server) fit(request wire.Request) (wire.Reply, error) {
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // they reach netc too, which orders a stop that leaves a checkpoint
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	r := &reporter{server: c, stop: stop}
	r.isDue.set(newsInterval)
	r.hasRested.Store(true)

	plan := request.Plan
	options := []netcrt.Option{
		netcrt.WithSeed(request.Seed), netcrt.WithEpochs(plan.Epochs), netcrt.WithBatch(plan.Batch), netcrt.WithRate(plan.Rate),
		netcrt.WithPatience(plan.Patience), netcrt.WithCheckpoint(plan.Checkpoint), netcrt.WithDigests(plan.Digests), netcrt.OnProgress(r.report),
		netcrt.WithTimes(plan.Times), netcrt.WithGroups(plan.Groups),
	}
	if plan.Validation >= 0 {
		options = append(options, netcrt.WithValidation(plan.Validation))
	}
	if plan.Solve {
		options = append(options, netcrt.WithSolver(c.offer))
	}
	err := withPeers(func(peers netcrt.Peers) error {
		return c.net.FitFrom(ctx, c.net.NewTrainer(c.model, append(options, netcrt.WithPeers(peers))...), c.sets[request.Set])
	})
	debug.FreeOSMemory() // or what follows would come on top of the trainer
	return wire.Reply{Ended: r.ended}, err
}

// reporter pauses training to send news, seldom enough that even the shortest epochs hardly slow.
type reporter struct {
	*server
	stop             context.CancelFunc
	ended            []netcrt.Progress
	isDue, hasRested alarm
}

func (r *reporter) report(p netcrt.Progress) {
	isEnd := p.Done == p.Examples
	pauses := r.isDue.Load() || isEnd && (r.hasRested.Load() || p.Epoch == p.Epochs)
	if isEnd {
		if last := len(r.ended) - 1; last >= 0 && r.ended[last].Epoch > listedEpochs {
			r.ended = r.ended[:last]
		}
		r.ended = append(r.ended, p)
	}
	if !pauses {
		return
	}
	r.send(wire.Reply{News: &wire.News{Ended: r.ended, Now: p}})
	order := r.serve().Order
	r.ended = r.ended[:0]
	if order.Stop {
		r.stop()
	}
	r.isDue.set(newsInterval)
	r.hasRested.set(order.Rest)
}

// alarm becomes true after a time. Reading the clock instead would slow the steps of a small net.
type alarm struct {
	atomic.Bool
	timer *time.Timer
}

func (a *alarm) set(after time.Duration) {
	if a.timer != nil {
		a.timer.Stop()
	}
	a.Store(after <= 0)
	if after > 0 {
		a.timer = time.AfterFunc(after, func() { a.Store(true) })
	}
}

// offer is the solver that lets netc, which has gonum, work on the problem.
func (c *server) offer(problem netcrt.Problem) error {
	c.handlers[wire.Evaluate] = func(request wire.Request) (reply wire.Reply, err error) {
		reply.Numbers = make([]float32, len(request.Numbers))
		reply.Loss, err = problem.Evaluate(request.Numbers, reply.Numbers)
		return reply, err
	}
	c.handlers[wire.Advance] = func(request wire.Request) (reply wire.Reply, err error) {
		reply.More, err = problem.Advance(request.Numbers, request.Loss)
		return reply, err
	}
	c.send(wire.Reply{Descent: wire.Descent{Numbers: problem.Start()}})
	c.serve()
	return nil
}
