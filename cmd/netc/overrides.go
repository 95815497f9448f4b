package main

import (
	"cmp"
	"errors"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/ir"
)

// overrides is the flags that take the place of options in the source's train statement. Nil means not given.
type overrides struct {
	epochs           count
	batch, patience  *int
	rate, validation *float64
}

func (o *overrides) declare(command *cobra.Command) {
	const unless = " (default: as the source says)"
	flags := command.Flags()
	flags.Var(&o.epochs, "epochs", "go through the data N times"+unless)
	flags.Func("batch", "take `N` examples in each step, or all"+unless, countOr("all", &o.batch))
	flags.Func("patience", "stop after `N` epochs without a lower validation loss, or none"+unless, countOr("none", &o.patience))
	flags.Func("rate", "learn at `RATE`"+unless, numberBelow(math.MaxFloat32, "a number, 0 or more", &o.rate))
	flags.Func("validation", "choose the best epoch by a `FRACTION` of the training rows"+unless, numberBelow(1, "a fraction from 0 to less than 1", &o.validation))
}

// countOr parses a count, or a word that stands for 0.
func countOr(word string, into **int) func(string) error {
	return func(text string) error {
		var n count
		if text != word && n.Set(text) != nil {
			return errors.New("it must be " + word + " or a whole number, 1 or more")
		}
		*into = new(int(n))
		return nil
	}
}

func numberBelow(limit float64, description string, into **float64) func(string) error {
	return func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		*into = &value
		if err != nil || !(0 <= value && value < limit) {
			return errors.New("it must be " + description)
		}
		return nil
	}
}

func (o *overrides) apply(source *ir.Training) (wire.Plan, error) {
	if source.Solver != "" && (o.batch != nil || o.rate != nil) {
		return wire.Plan{}, errors.New(source.Solver + " takes all the examples at once and finds its own steps, so it has no --batch or --rate")
	}
	return wire.Plan{
		Epochs: cmp.Or(int(o.epochs), source.Epochs), Batch: *cmp.Or(o.batch, &source.Batch), Rate: float32(*cmp.Or(o.rate, &source.Rate)),
		Patience: *cmp.Or(o.patience, &source.Patience), Validation: *cmp.Or(o.validation, new(-1.0)), Solve: source.Solver != "",
	}, nil
}
