package engine

import (
	"slices"

	"github.com/netc/netc/codegen"
	isa "github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/pairing"
)

// This file makes single calls of the generated package, so that each can be checked. A batch is the first rows of a set.

// Targets returns the instruction sets that the child's processor offers, less those that cannot matter to the model.
func (e *Engine) Targets() ([]string, error) {
	if e.variant.gpu != nil {
		return []string{"gpu"}, nil
	}
	reply, err := e.call(wire.Request{Op: wire.Targets})
	nodes := ir.Reachable(e.model.Roots()...)
	matters := map[isa.Skill]bool{
		isa.Plain: true,
		isa.Words: slices.ContainsFunc(nodes, func(n *ir.Node) bool { return n.Type.Size() == 1 }),
		isa.Pairs: pairing.Count(e.model) > 0,
	}
	return slices.DeleteFunc(reply.Targets, func(name string) bool { return !matters[codegen.SkillOf(name)] }), err
}

// Load replaces the model by one that runs on a target, with the weights of a file.
func (e *Engine) Load(file []byte, target string) error {
	_, err := e.callWith(wire.Request{Op: wire.Load, Target: target}, file)
	return err
}

// Unload has the child give back the memory of its model.
func (e *Engine) Unload() error {
	_, err := e.call(wire.Request{Op: wire.Unload})
	return err
}

// Predict returns the outputs of a call. The set has only its inputs.
func (e *Engine) Predict(call wire.Call, s Stored, batch int, outputs []*ir.Variable) (data.Set, error) {
	return e.predict(call, wire.Selection{Set: s.id, Rows: batch}, outputs)
}

// NewTrainer gives the model a trainer for Train.
func (e *Engine) NewTrainer(seed uint64) error {
	_, err := e.call(wire.Request{Op: wire.NewTrainer, Seed: seed})
	return err
}

// Train carries out a part of training, such as wire.Forward, and returns any loss.
func (e *Engine) Train(op wire.Op, s Stored, batch int) (float32, error) {
	reply, err := e.call(wire.Request{Op: op, Selection: wire.Selection{Set: s.id, Rows: batch}})
	return reply.Loss, err
}

// Tensor returns a weight, or the latest gradient of one.
func (e *Engine) Tensor(v *ir.Variable) ([]float32, error) {
	op := wire.Weight
	if v.Role == ir.Gradient {
		op = wire.Gradient
	}
	return fetch[float32](e, wire.Request{Op: op, Name: v.Owner().Name})
}

// Allocates carries out wire.AuditPredict or wire.AuditStep.
func (e *Engine) Allocates(op wire.Op, call wire.Call, s Stored, batch int) (bool, error) {
	reply, err := e.call(wire.Request{Op: op, Call: call, Selection: wire.Selection{Set: s.id, Rows: batch}})
	return reply.Allocates, err
}
