package runtime

import "context"

// This file has a net learn its validation examples too, once they have chosen the best epoch.

// refitPlan is the part of a position that concerns the refit.
type refitPlan struct {
	refitEpochs int
	isRefit     bool // whether it has begun
}

// noteGoodEpoch makes the refit as long as the run was before it did worse. The best epoch itself would often give too few,
// since a lucky dip early on can be lower than all of a curve that is still falling.
func (r *run) noteGoodEpoch(loss float32) {
	const tolerance = 0.03
	if len(r.validation) > 0 && loss <= r.bestLoss+tolerance*max(r.bestLoss, -r.bestLoss) {
		r.refitEpochs = r.epoch + 1
	}
}

// refit goes on from the best weights with all the examples. If those are the starting ones, it only fits their statistics.
func (r *run) refit() error {
	if !r.training.Refits || len(r.validation) == 0 {
		return nil
	}
	r.restoreBest()
	r.position = position{bestEpoch: r.bestEpoch, refitPlan: r.refitPlan}
	r.enterRefit()
	if r.bestEpoch == 0 {
		r.ctx = context.WithoutCancel(r.ctx) // to stop here would lose the epochs since the last checkpoint
		return r.calibrate(r.ownStatistics, r.eachBlock)
	}
	r.takeOver()
	r.keepBest()
	return r.descend()
}

func (r *run) enterRefit() {
	r.isRefit = true
	r.validation, r.withheld = nil, nil
	r.options.setLength(r.refitEpochs, 0)
	r.settleBatches()
}
