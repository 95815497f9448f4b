package runtime

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

// This file chooses the examples that validate, and by them the weights that Fit ends with.

// validationRows returns rows in rising order. They do not depend on the seed, so that runs can be compared.
func (r *run) validationRows() ([]int32, error) {
	o, count := &r.options, r.examples.count
	switch {
	case o.validation == 0:
		return nil, nil
	case r.training.HasTimes && o.times == nil:
		return nil, errors.New("the net validates on its latest examples: give the trainer WithTimes")
	case r.training.HasGroups && o.groups == nil:
		return nil, errors.New("the net validates on whole groups of examples: give the trainer WithGroups")
	case o.times != nil && len(o.times) != count:
		return nil, fmt.Errorf("there are %d examples, but %d times", count, len(o.times))
	case o.groups != nil && len(o.groups) != count:
		return nil, fmt.Errorf("there are %d examples, but groups for %d", count, len(o.groups))
	case o.times == nil && o.groups == nil:
		return drawRows(o.validation, count)
	}
	_, rows := Split(o.validation, o.times, o.groups)
	if len(rows) == 0 {
		return nil, fmt.Errorf("all %d examples are of one group or time, so none can be set aside to validate on", count)
	}
	return rows, nil
}

func drawRows(fraction float64, count int) ([]int32, error) {
	wanted := max(int(math.Round(fraction*float64(count))), 1)
	if wanted == count {
		return nil, fmt.Errorf("validating on %v of %d examples leaves none to train on", fraction, count)
	}
	random := rand.New(rand.NewPCG(0, 0))
	rows := make([]int32, 0, wanted)
	for row := 0; len(rows) < wanted; row++ {
		if random.IntN(count-row) < wanted-len(rows) {
			rows = append(rows, int32(row))
		}
	}
	return rows, nil
}

// judgeStart makes the starting weights the best so far, with the net's margin in their favour.
func (r *run) judgeStart() error {
	if len(r.validation) == 0 || r.hasBest {
		return nil
	}
	loss, err := r.validate()
	if err != nil {
		return fmt.Errorf("in validation: %w", err)
	}
	r.hasBest = true
	r.bestLoss = loss - r.training.Margin/float32(len(r.validation))
	if !isFinite(loss) { // as it may be until batch norm has its statistics
		r.bestLoss = math.MaxFloat32
	}
	return nil
}

// judgeEpoch keeps the weights if they are the best so far, by the validation examples or, with only patience,
// by the epoch's own loss.
func (r *run) judgeEpoch(loss float32) (validationLoss float32, err error) {
	validationLoss = notMeasured
	if len(r.validation) > 0 {
		validationLoss, err = r.validate()
		if err == nil && !isFinite(validationLoss) {
			err = r.checkLoss(r.validation)
		}
		if err != nil {
			return 0, fmt.Errorf("in validation: %w", err)
		}
		loss = validationLoss
	}
	r.noteGoodEpoch(loss)
	keepsBest := len(r.validation) > 0 || r.options.patience > 0
	if !keepsBest || r.hasBest && !(loss < r.bestLoss) {
		return validationLoss, nil
	}
	if err := r.checkWeights(); err != nil {
		return 0, err
	}
	r.hasBest = true
	r.bestEpoch = r.epoch + 1
	r.bestLoss = loss
	r.keepBest()
	return validationLoss, nil
}

func (r *run) validate() (float32, error) {
	if r.options.peers != nil {
		return r.validateTogether()
	}
	return r.meanLoss(r.validation)
}

// meanLoss returns the loss of some rows in prediction mode.
func (r *run) meanLoss(rows []int32) (float32, error) {
	return r.examples.meanLoss(rows, func(p *part) (float32, error) { return r.model.Loss(r.training.Loss, p.Records) })
}

// checkLoss says why, if the loss of some rows in prediction mode is not finite.
func (r *run) checkLoss(rows []int32) error {
	return r.examples.each(rows, r.examples.inBlocks(), func(p *part) error {
		loss, err := r.model.Loss(r.training.Loss, p.Records)
		if err == nil && !isFinite(loss) {
			err = r.explain(loss, p)
		}
		return err
	})
}
