package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/netc/netc/runtime/cuda"
)

// runAhead is the pace of a run on a card: it queues steps, and accounts for each when its loss has come back.
type runAhead struct {
	*run
	card     *gpuTrainer
	program  *Program       // that takes a step
	batches  *Examples      // those that the program takes
	resident []cuda.Pointer // each of its inputs for all examples, if the card has them
	queued   []queuedStep
}

type queuedStep struct{ examples, turns int }

// errHalted says that the loss of the oldest queued step is not finite. The card has left out its update and all later ones.
var errHalted = errors.New("halted")

func (g *gpuTrainer) pace(r *run) pace {
	return &runAhead{run: r, card: g, program: r.training.Step, batches: r.examples}
}

func (a *runAhead) each(rows []int32, d division, visit func(*part) error) error {
	if a.resident == nil && a.paysToMoveIn() {
		if err := a.moveIn(); err != nil {
			return err
		}
	}
	err := a.batches.each(rows, d, visit)
	err = cmp.Or(a.catchUp(), err)
	if errors.Is(err, errHalted) {
		return a.explainHalt()
	}
	return err
}

func (a *runAhead) step(p *part) error {
	g := a.card
	g.isAhead, g.turns = true, 0
	_, err := a.stepBy(a.program, p.Records)
	g.isAhead = false
	if err != nil {
		return err
	}
	a.queued = append(a.queued, queuedStep{p.whole, g.turns})
	return a.accountForReceived()
}

func (a *runAhead) catchUp() error {
	g := a.card
	g.enter()
	g.post.receiveAll(g.Session)
	if err := g.Leave(); err != nil {
		return err
	}
	return a.accountForReceived()
}

func (a *runAhead) accountForReceived() error {
	losses := &a.card.post.losses
	for len(a.queued) > 0 && len(*losses) >= a.queued[0].turns {
		step, total := a.queued[0], 0.0
		for _, turn := range (*losses)[:step.turns] {
			if !isFinite(turn.mean) {
				return errHalted
			}
			total += float64(turn.mean) * float64(turn.examples)
		}
		*losses = slices.Delete(*losses, 0, step.turns)
		a.queued = slices.Delete(a.queued, 0, 1)
		a.account(step.examples, float32(total/float64(step.examples)))
	}
	return nil
}

// explainHalt takes the step that failed again, and waits for it, to get the error that says why.
func (a *runAhead) explainHalt() error {
	rows := a.order[a.done:][:a.queued[0].examples]
	a.updates -= int64(len(a.queued))
	failed := a.updates
	defer func() { a.updates = failed }()
	err := a.examples.each(rows, division{size: len(rows), ranks: 1}, func(p *part) error {
		a.seedNoise()
		_, err := a.Step(p.Records) // the halt still holds
		return err
	})
	return cmp.Or(err, fmt.Errorf("%w at step %d", ErrNotFinite, failed+1))
}

// end frees what only the run needs, and lifts the halt.
func (a *runAhead) end() error {
	g := a.card
	g.enter()
	g.shrink()
	for _, at := range a.resident {
		g.Free(at)
	}
	g.post.losses = nil
	g.Clear(g.failure, floatBytes)
	return g.Leave()
}

// paysToMoveIn reports whether the examples are needed again as they are, and take no more than half of the card's spare memory.
// Those with run-time lengths stay on the host, which sorts each batch by them.
func (a *runAhead) paysToMoveIn() bool {
	if !a.examples.isUnvarying || len(a.net.Lengths) > 0 || a.options.epochs-a.epoch < 2 {
		return false
	}
	g, bytes := a.card, 0
	for _, s := range g.Step.In {
		bytes += s.Bytes * a.examples.count
	}
	g.Enter()
	spare := g.FreeBytes() + g.workspace.bytes - g.Step.workspaceBytes(a.division.size)
	return g.Leave() == nil && bytes <= spare/2
}

// numberPort takes the number of an example in place of the example.
var numberPort = Port{Name: "number", At: PerExample, Stride: wordBytes, Len: 1, Element: Int32}

// moveIn copies all the examples to the card. From then on a batch is only their numbers.
func (a *runAhead) moveIn() error {
	g, count := a.card, a.examples.count
	g.enter()
	for _, s := range g.Step.In {
		a.resident = append(a.resident, g.Allocate(s.Bytes*count, "the examples"))
	}
	if err := g.Leave(); err != nil {
		return err
	}
	f, numbers := a.newFrame(a.program), a.examples.allRows()
	err := a.examples.each(numbers, a.examples.inBlocks(), func(p *part) error {
		if a.mustStop() {
			return a.ctx.Err()
		}
		if err := f.load(a.program, p.Records, f, 0, p.count); err != nil {
			return err
		}
		g.enter()
		for i, s := range g.Step.In {
			g.Upload(a.resident[i].Plus(p.rows[0]*s.Bytes), s.inFrame(f))
		}
		return g.Leave()
	})
	if a.mustStop() {
		return nil // the first step saves the checkpoint
	}
	a.batches = From[int32](Slice[int32](numbers), 1)
	a.program = g.Step.bind(func(form *GPUProgram) []func(*Frame) { return g.stepStages(form, a.resident) })
	a.program.In, a.program.PerExample = []Port{numberPort}, wordBytes
	return err
}
