package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/score"
	"github.com/netc/netc/internal/weights"
	"github.com/netc/netc/ir"
)

type runOptions struct {
	data                []string
	weights, out, entry string
	threads             count
}

func runCommand() *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run MODEL --data FILE",
		Short: "Predict with a trained net",
		Long:  "Run prints the net's outputs as CSV: one row for each row of the data, in the same order.",
		Example: `  netc run digits/model.net --data new.csv
  netc run pets/model.net --data photos/
  netc run model.net --entry encode --data image=images.gz --out codes.safetensors`,
	}
	requiredDataFlag(command, &o.data)
	command.Flags().StringVarP(&o.out, "out", "o", "", "write to `FILE`, which ends in .csv, .tsv or .safetensors")
	command.Flags().StringVar(&o.entry, "entry", "", "compute the outputs of the entry `NAME`, from its inputs")
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	return onNet(command, o.run)
}

func (o *runOptions) run(n *net) error {
	trained, err := n.requiredWeights(o.weights)
	if err == nil && o.entry != "" {
		n.Model, err = n.Entry(o.entry)
	}
	if err != nil {
		return err
	}
	inputs, err := n.openData(o.data, n.forPrediction())
	if err != nil {
		return err
	}
	defer inputs.Close()
	format, err := o.format(n)
	if err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: trained, Threads: int(o.threads)})
	if err != nil {
		return err
	}
	defer e.Close()
	stored, err := n.store(e, inputs) // all of them first, so that a bad row leaves no partial result
	if err != nil {
		return err
	}
	labels := data.Labels{Rows: stored.Len(), Images: inputs.Images, Classes: classScores(n.Model), Adapt: n.toFile}
	return o.write(func(ctx context.Context, file *os.File) error {
		w := format(file, labels)
		for predictions, err := range e.Predictions(stored) {
			if err = errors.Join(context.Cause(ctx), err); err == nil {
				err = w.Write(predictions)
			}
			if err != nil {
				return err
			}
		}
		return w.Finish()
	})
}

// format checks --out and returns how to write there.
func (o *runOptions) format(n *net) (data.Format, error) {
	if o.out == "" {
		return data.CSV, nil
	}
	format, err := data.FormatFor(o.out)
	if err != nil {
		return nil, err
	}
	if weights.Holds(o.out, n.Model) {
		return nil, fmt.Errorf("%s holds weights; choose another file with --out", o.out)
	}
	return format, n.checkOutput(o.out)
}

// write has fill write to standard output, or to a file that replaces --out only when it is complete.
func (o *runOptions) write(fill func(context.Context, *os.File) error) error {
	if o.out == "" {
		return fill(context.Background(), os.Stdout)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp(filepath.Dir(o.out), ".netc-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, err := os.Create(filepath.Join(dir, filepath.Base(o.out)))
	if err != nil {
		return err
	}
	if err := errors.Join(fill(ctx, file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), o.out)
}

// classScores finds the outputs that have a score for each named class of a target.
func classScores(model *ir.Model) map[*ir.Variable][]string {
	classes := map[*ir.Variable][]string{}
	for _, target := range model.Targets {
		for _, output := range model.Outputs {
			if shape := output.To.Shape.Example(); len(shape) == 0 || shape[len(shape)-1].Size != len(target.Names) {
				continue
			}
			alone := *model
			if alone.Outputs, alone.Targets = []ir.Assign{output}, []*ir.Variable{target}; len(score.Match(&alone)) > 0 {
				classes[output.To] = target.Names
			}
		}
	}
	return classes
}
