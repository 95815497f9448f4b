// Package child is the process that runs a generated package for netc, which drives it through package wire.
// netc builds this source into each such program, so it must stay valid Go 1.22.
package child

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/netc/netc/internal/commands/engine/wire"
	netcrt "github.com/netc/netc/runtime"
)

// server is the state that requests share.
type server struct {
	conn       *wire.Conn
	handlers   map[wire.Op]handler
	attachment []byte // of the next reply

	net     Net
	model   Model
	threads int
	gpu     string // the name of the one that the model uses, or ""
	spool   spool  // holds the rows of all sets
	sets    []Set

	trainer Trainer
	rewind  func() // to the weights that it started with
}

type handler func(wire.Request) (wire.Reply, error)

// Serve answers the requests on standard input until it ends.
func Serve(net Net) {
	c := &server{conn: wire.NewConn(os.Stdin, os.Stdout), net: net}
	c.handlers = map[wire.Op]handler{
		wire.Targets: listTargets, wire.Load: c.load, wire.Unload: c.unload, wire.Save: c.save,
		wire.Store: c.store, wire.Draw: c.draw, wire.Pick: c.pick, wire.Predict: c.predict,
		wire.Transfer: c.transfer, wire.Loss: c.loss, wire.Fit: c.fit,
		wire.NewTrainer: c.newTrainer, wire.Gradient: c.gradient, wire.Weight: c.weight,
		wire.Calibrate: c.onBatch, wire.BatchLoss: c.onBatch, wire.Forward: c.onBatch, wire.Step: c.onBatch,
		wire.Backward: c.onTrainer, wire.Update: c.onTrainer, wire.Rewind: c.onTrainer,
		wire.BenchPredict: c.benchPredict, wire.BenchStep: c.benchStep,
		wire.AuditPredict: c.audit, wire.AuditStep: c.audit,
	}
	c.serve()
}

// serve answers requests until one says to resume, and returns that.
func (c *server) serve() wire.Request {
	for {
		request, err := wire.Receive[wire.Request](c.conn)
		exitIfBroken(err)
		if request.Op == wire.Resume {
			return request
		}
		reply, err := c.handlers[request.Op](request)
		if err != nil {
			reply.Error = err.Error()
			reply.IsCanceled = errors.Is(err, context.Canceled)
		}
		c.send(reply)
	}
}

func (c *server) send(reply wire.Reply) {
	exitIfBroken(wire.Send(c.conn, reply, c.attachment))
	c.attachment = nil
}

// exitIfBroken ends the child with its connection, so that it never outlives netc.
func exitIfBroken(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func listTargets(wire.Request) (reply wire.Reply, err error) {
	for _, target := range netcrt.Targets() {
		reply.Targets = append(reply.Targets, target.String())
	}
	return reply, nil
}

func (c *server) load(request wire.Request) (wire.Reply, error) {
	for _, target := range netcrt.Targets() {
		if target.String() == request.Target {
			_ = netcrt.SetTarget(target) // which refuses only those that are not listed
		}
	}
	c.threads = runtime.GOMAXPROCS(0)
	if request.Threads > 0 {
		c.threads = min(c.threads, request.Threads)
	}
	if c.conn.Attachment.N == 0 {
		return wire.Reply{}, c.adopt(c.net.New(request.Seed))
	}
	file, err := c.conn.SpoolAttachment(request.Scratch)
	if err != nil {
		return wire.Reply{}, err
	}
	model, err := c.net.Read(file.Reader())
	if err == nil {
		err = c.adopt(model)
	}
	return wire.Reply{}, err
}

func (c *server) unload(wire.Request) (wire.Reply, error) {
	c.model, c.trainer, c.rewind = nil, nil, nil
	debug.FreeOSMemory()
	return wire.Reply{}, nil
}

func (c *server) adopt(model Model) (err error) {
	c.model = model
	c.model.SetThreads(c.threads)
	if c.net.UseGPU != nil {
		c.gpu, err = c.net.UseGPU(model)
	}
	return err
}

func (c *server) save(request wire.Request) (wire.Reply, error) {
	file, err := netcrt.Spool(request.Scratch, func(w io.Writer) error {
		_, err := c.model.WriteTo(w)
		return err
	})
	if err != nil {
		return wire.Reply{}, err
	}
	c.attachment = file.Bytes
	return wire.Reply{}, nil
}
