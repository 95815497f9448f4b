// Package engine runs a net for the netc command. It builds the net's generated package into a child
// process, so that the command computes with the very code that a user's program would.
package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
)

// Engine is a child process that holds one model. It serves one goroutine.
type Engine struct {
	model   *ir.Model
	variant variant
	process *exec.Cmd
	conn    *wire.Conn
	stderr  bytes.Buffer
	scratch string // the cache, since the temporary folder is often memory itself
}

// Options says what model an engine starts with.
type Options struct {
	Weights *weights.File  // nil for an untrained model
	Seed    uint64         // of the untrained model
	Threads int            // 0 for as many as there are cores
	GPU     *gpu.Precision // nil for the CPU
	MPI     bool           // Fit shares its steps with the other processes that mpirun has started

	OnlyPredicts bool // the child is asked for neither losses nor training, which take most of the time of a build
}

// Start builds the child, unless the cache has it, and runs it. The caller must Close the engine.
func Start(model *ir.Model, o Options) (*Engine, error) {
	e, err := launch(model, variant{target: target, withMPI: o.MPI, gpu: o.GPU, onlyPredicts: o.OnlyPredicts && model.Training != nil})
	if err != nil {
		return nil, err
	}
	var file []byte
	if o.Weights != nil {
		file = o.Weights.Content
	}
	if _, err := e.callWith(wire.Request{Op: wire.Load, Seed: o.Seed, Threads: o.Threads}, file); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// StartForEveryTarget is Start for a child that has yet to Load a model. It has code for each instruction set, unless its only target is a GPU.
func StartForEveryTarget(model *ir.Model, gpu *gpu.Precision) (*Engine, error) {
	if gpu != nil {
		return launch(model, variant{target: target, gpu: gpu})
	}
	return launch(model, variant{})
}

func launch(model *ir.Model, v variant) (*Engine, error) {
	executable, err := cachedChild(model, v)
	if err != nil {
		return nil, err
	}
	command := exec.Command(executable)
	command.Env = append(os.Environ(), "NETC_TARGET="+cmp.Or(os.Getenv("NETC_TARGET"), target))
	// Left alone, a program in a module of Go 1.22 would ignore a container's quota of CPU time.
	command.Env = append(command.Env, fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)))
	e, err := Attach(model, command)
	if err != nil {
		return nil, fmt.Errorf("%w; set NETC_CACHE to a folder from which programs can run", err)
	}
	e.variant = v
	return e, nil
}

// Attach starts a command that runs a child, which has yet to Load a model. The caller must Close the engine.
func Attach(model *ir.Model, command *exec.Cmd) (*Engine, error) {
	scratch, err := cacheDir()
	if err != nil {
		return nil, err
	}
	e := &Engine{model: model, process: command, scratch: scratch}
	command.Stderr = &e.stderr
	requests, requestsErr := command.StdinPipe()
	replies, repliesErr := command.StdoutPipe()
	if err := errors.Join(requestsErr, repliesErr); err != nil {
		return nil, err
	}
	e.conn = wire.NewConn(replies, requests)
	return e, command.Start()
}

// Close ends the child, which holds nothing that must be saved.
func (e *Engine) Close() {
	_ = e.process.Process.Kill() // fails only if it has ended already
	_ = e.process.Wait()         // reports the kill
}

// Weights returns the model's weights file.
func (e *Engine) Weights() ([]byte, error) {
	if _, err := e.call(wire.Request{Op: wire.Save}); err != nil {
		return nil, err
	}
	file, err := e.conn.SpoolAttachment(e.scratch)
	if err != nil {
		return nil, fmt.Errorf("fetching the weights: %w", err)
	}
	return file.Bytes, nil
}

// Bench times predictions or training steps that each take a batch of rows, and names their steps.
func (e *Engine) Bench(s Stored, batch int, training bool) (wire.Timing, []codegen.StepInfo, error) {
	generated, err := generate(e.model, variant{target: target, gpu: e.variant.gpu, onlyPredicts: !training})
	if err != nil {
		return wire.Timing{}, nil, err
	}
	if e.variant.gpu != nil {
		generated.Profiles = generated.OnGPU
	}
	op, steps := wire.BenchPredict, generated.Predict
	switch {
	case training && batch > 1 && s.mixesLengths:
		op, steps = wire.BenchStep, nil // the trainer adds up a gradient for each length, and takes no fused step
	case training:
		op, steps = wire.BenchStep, generated.Step
	case batch > 1 && len(generated.PredictBatch) > 0:
		steps = generated.PredictBatch
	}
	reply, err := e.call(wire.Request{Op: op, Selection: wire.Selection{Set: s.id, Rows: batch}, Profile: steps != nil})
	for _, shorter := range generated.ShorterSteps {
		if training && len(steps) != len(reply.Timing.Steps) {
			steps = shorter
		}
	}
	if s.isShort {
		for i := range steps {
			steps[i].FLOPs = 0 // the compiler counts them only for the bounds
		}
	}
	if err == nil && len(reply.Timing.Steps) != len(steps) {
		err = fmt.Errorf("internal error: %d steps were generated, but %d were timed", len(steps), len(reply.Timing.Steps))
	}
	return reply.Timing, steps, err
}

func (e *Engine) call(request wire.Request) (wire.Reply, error) { return e.callWith(request, nil) }

func (e *Engine) callWith(request wire.Request, attachment []byte) (wire.Reply, error) {
	request.Scratch = e.scratch
	return e.await(wire.Send(e.conn, request, attachment))
}

// fetch returns the attachment of the reply to a request.
func fetch[T byte | float32](e *Engine, request wire.Request) ([]T, error) {
	if _, err := e.call(request); err != nil {
		return nil, err
	}
	values := make([]T, int(e.conn.Attachment.N)/binary.Size(T(0)))
	if _, err := io.ReadFull(&e.conn.Attachment, wire.Bytes(values)); err != nil {
		return nil, e.crashed(err)
	}
	return values, nil
}

// await returns the reply to a request whose sending ended with err.
func (e *Engine) await(err error) (wire.Reply, error) {
	var reply wire.Reply
	if err == nil {
		reply, err = wire.Receive[wire.Reply](e.conn)
	}
	switch {
	case err != nil:
		return reply, e.crashed(err)
	case reply.IsCanceled:
		return reply, context.Canceled
	case reply.Error != "":
		return reply, errors.New(reply.Error)
	}
	return reply, nil
}

// crashed explains a broken connection by how the child ended.
func (e *Engine) crashed(err error) error {
	e.Close()
	return fmt.Errorf("the process that runs the net ended early (%v): %w\n%s", e.process.ProcessState, err, bytes.TrimSpace(e.stderr.Bytes()))
}
