package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// Verify returns the first way in which a step reaches beyond its buffers, or uses one whose memory another has taken.
func (p *Program) Verify() error {
	v := verifier{Program: p, live: map[*Buffer]bool{}, lost: map[*Buffer]bool{}}
	for _, variable := range p.Variables {
		if variable.Role == ir.Output {
			continue
		}
		if err := v.write(variable.Buffer); err != nil {
			return fmt.Errorf("%s: %w", variable.Name, err)
		}
	}
	for _, stage := range p.Stages {
		if err := v.run(stage.Body); err != nil {
			return fmt.Errorf("%s: %w", stage.Name, err)
		}
	}
	for _, variable := range p.Variables {
		if variable.Role == ir.Output && v.lost[variable.Buffer] {
			return fmt.Errorf("%s is overwritten before the end", variable.Name)
		}
	}
	return nil
}

// verifier runs a plan, and follows only which buffers hold their values.
type verifier struct {
	*Program
	live map[*Buffer]bool // written, and untouched by others since
	lost map[*Buffer]bool // written, and then overwritten by another, or ended with their loop's turn
}

func (v *verifier) run(body []Node) error {
	for _, node := range body {
		switch node := node.(type) {
		case *Loop:
			if err := v.loop(node); err != nil {
				return err
			}
		case *Step:
			if err := errors.Join(v.checkBounds(node), v.step(node)); err != nil {
				return fmt.Errorf("%s: %w", node.Label, err)
			}
		}
	}
	return nil
}

// loop takes two turns, since the end of one may overwrite what the start of the next needs.
func (v *verifier) loop(l *Loop) error {
	if len(l.AllAxes()) > MaxLoopAxes {
		return fmt.Errorf("%s has too many axes", l)
	}
	for range 2 {
		for _, b := range l.Private {
			delete(v.lost, b)
		}
		if err := v.run(l.Body); err != nil {
			return err
		}
		for _, b := range l.Private {
			delete(v.live, b)
			v.lost[b] = true
		}
	}
	return nil
}

// step does the writes first, so that none may land on what the step reads.
func (v *verifier) step(s *Step) error {
	if s.Routine != nil && s.Routine.Op == ir.Suppress {
		scores, result, boxes, queue := s.Operands[0], s.Operands[1], s.Operands[2], s.Operands[3]
		return errors.Join(v.write(result.Buffer), v.write(queue.Buffer), v.read(scores.Buffer), v.read(boxes.Buffer))
	}
	if s.Kernel == nil {
		return errors.Join(v.write(s.Operands[1].Buffer), v.read(s.Operands[0].Buffer))
	}
	if _, fits := s.Kernel.AsTile(); s.IsTile && !fits {
		return errors.New("no tile computes its kernel")
	}
	var errs []error
	for _, store := range s.Kernel.Stores {
		b := s.Operands[store.Operand].Buffer
		if s.Kernel.Accumulates {
			errs = append(errs, v.read(b))
		}
		errs = append(errs, v.write(b))
	}
	for _, access := range s.Kernel.Loads() {
		errs = append(errs, v.read(s.Operands[access.Operand].Buffer))
	}
	return errors.Join(errs...)
}

func (v *verifier) read(b *Buffer) error {
	if !v.live[b] && b.Region != Settings {
		return fmt.Errorf("%v is read, but does not hold its value", *b)
	}
	return nil
}

func (v *verifier) write(b *Buffer) error {
	switch {
	case v.live[b]:
		return nil
	case v.lost[b]:
		return fmt.Errorf("%v is written after its end", *b)
	case b.Start < 0 || b.Start+b.Size > v.Sizes[b.Region]:
		return fmt.Errorf("%v lies outside its region", *b)
	}
	maps.DeleteFunc(v.live, func(other *Buffer, _ bool) bool {
		v.lost[other] = other.Region == b.Region && other.Start < b.Start+b.Size && b.Start < other.Start+other.Size
		return v.lost[other]
	})
	v.live[b] = true
	return nil
}

// Accesses returns all that the kernel reads and writes.
func (k *Kernel) Accesses() []Access { return slices.Concat(k.Loads(), k.Writes()) }

// Loads returns what the kernel reads: its factors, and the indices of any access.
func (k *Kernel) Loads() (loads []Access) {
	for _, e := range k.Exprs {
		if e.Op == ir.Read {
			loads = append(loads, e.Access)
		}
	}
	for _, access := range slices.Concat(loads, k.Writes()) {
		if access.Scale != 0 {
			loads = append(loads, Access{Operand: access.Via})
		}
	}
	return loads
}

// Writes returns where the kernel stores.
func (k *Kernel) Writes() (stores []Access) {
	for _, store := range k.Stores {
		stores = append(stores, store.Access)
	}
	return stores
}

// checkBounds takes each index that is read from memory to be 0.
func (v *verifier) checkBounds(s *Step) error {
	if s.Kernel == nil {
		return nil
	}
	for _, access := range s.Kernel.Accesses() {
		at, operand := s.Operands[access.Operand], s.Kernel.Operands[access.Operand]
		low, high := v.reach(s, at, operand)
		if first := at.Offset + operand.Bytes(access.Offset); first+low < 0 || first+high+operand.Bytes(1) > at.Size {
			return fmt.Errorf("%s reaches from byte %d to %d of %v", access, first+low, first+high, *at.Buffer)
		}
	}
	return nil
}

// reach returns how many bytes back and on an operand moves, in a step and the loops around it, within one example.
func (v *verifier) reach(s *Step, at Address, operand Operand) (low, high int) {
	move := func(bytes int) { low, high = low+min(bytes, 0), high+max(bytes, 0) }
	move(v.longest(at.Length) * at.PerElement)
	loops := s.In.AllAxes()
	for i, axis := range s.Kernel.Axes {
		last := v.longest(axis.Dim) - 1
		if axis.Within > 0 && at.Steps[axis.Within-1] == 0 {
			last = min(last, loops[axis.Within-1].Block-1) // each turn starts again
		}
		switch panel := operand.Panel; {
		case axis.Symbol == ir.BatchSize && at.Region == PerExample:
		case panel.Width > 0 && panel.Axis == i:
			move(operand.Bytes(ints.FloorDiv(last, panel.Width)*panel.Stride + last%panel.Width))
		default:
			move(operand.Bytes(last * operand.Strides[i]))
		}
	}
	if s.In.IsRecurrence() {
		move((v.longest(loops[0].Dim) - 1) * at.Steps[0])
	}
	return low, high
}

func (v *verifier) longest(dim ir.Dim) int { return Limit(ir.Shape{dim}, v.Longest)[0].Size }
