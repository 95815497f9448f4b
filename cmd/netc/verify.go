package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/internal/input/weights"
)

type verifyOptions struct {
	weights string
	seed    uint64
	gpu     gpuChoice
	asJSON  bool
}

func verifyCommand() *cobra.Command {
	var o verifyOptions
	command := &cobra.Command{
		Use:   "verify MODEL",
		Short: "Check a net's generated code against the interpreter",
		Long: `Verify runs the generated code on random examples, with each instruction set that this CPU has, and compares
its outputs, entries, stream, statistics, loss, gradients and updates with those of the float64 interpreter. It checks
the interpreter's gradients, and so any that the source declares, against finite differences. Without weights it draws some.`,
		Example: `  netc verify digits/model.net
  netc verify model.net --weights runs/best.safetensors --seed 2`,
	}
	weightsFlag(command, &o.weights)
	command.Flags().Uint64Var(&o.seed, "seed", 1, "draw the examples from the seed `N`")
	o.gpu.declare(command, "check the code for an NVIDIA GPU instead, on one")
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.verify)
}

func (o *verifyOptions) verify(n *net) error {
	file, err := n.optionalWeights(o.weights)
	if err != nil {
		return err
	}
	values, err := weights.Values(file, n.Model)
	if err != nil {
		return err
	}
	if file == nil && !n.isFullySpecified() {
		fmt.Fprintln(os.Stderr, "no weights were found, so they are drawn at random")
	}
	report, err := verify.Model(n.Model, verify.Options{Weights: values, AreUntrained: file == nil, Seed: o.seed, Declared: n.declared, GPU: o.gpu.chosen()})
	if err == nil {
		err = printResult(report, o.asJSON)
	}
	if err == nil && !report.Passed() {
		err = errors.New(n.source + " has failed a check")
	}
	return err
}
