package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc/codegen/gpu"
)

// gpuChoice is the flags --gpu and --precision.
type gpuChoice struct {
	isWanted  bool
	precision precision
}

const runOnGPU = "compute on an NVIDIA GPU, and fail if there is none"

// declare adds --gpu, with its help.
func (g *gpuChoice) declare(command *cobra.Command, usage string) {
	command.Flags().BoolVar(&g.isWanted, "gpu", false, usage)
}

// declareWithPrecision adds both flags.
func (g *gpuChoice) declareWithPrecision(command *cobra.Command, usage string) {
	g.declare(command, usage)
	command.Flags().Var(&g.precision, "precision", "with --gpu, round the factors of products to float32, tf32 or bfloat16")
	command.PreRunE = func(*cobra.Command, []string) error {
		if command.Flags().Changed("precision") && !g.isWanted {
			return errors.New("--precision is only for use with --gpu")
		}
		return nil
	}
}

// chosen returns the precision to compile for, or nil for no GPU.
func (g *gpuChoice) chosen() *gpu.Precision {
	if !g.isWanted {
		return nil
	}
	return &g.precision.Precision
}

// precision is a flag.
type precision struct{ gpu.Precision }

func (p *precision) Type() string { return "TYPE" }

func (p *precision) Set(name string) (err error) {
	p.Precision, err = gpu.ParsePrecision(strings.ToLower(name))
	return err
}
