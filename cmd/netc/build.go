package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/output/outdir"
)

type buildOptions struct {
	dir, weights, runtime string
	check, predictOnly    bool
	noEmbed               bool
	targets               []string
	gpu                   gpuChoice
	printIR               pass
}

func buildCommand() *cobra.Command {
	var o buildOptions
	command := &cobra.Command{
		Use:   "build MODEL",
		Short: "Generate the Go package for a net",
		Long: `Build writes a Go package beside the source, with a private copy of netc's runtime,
and embeds the weights if there are any. It never replaces a file that it did not generate.`,
		Example: `  netc build digits/model.net
  netc build model.net -o internal/classifier --weights runs/best.safetensors
  netc build model.net --predict-only --targets avx2,neon`,
	}
	flags := command.Flags()
	flags.StringVarP(&o.dir, "out", "o", "", "write the package into `DIR` (default: beside the source)")
	flags.Func("runtime", "import a shared runtime from `IMPORTPATH` instead of copying one", checked(&o.runtime, module.CheckImportPath))
	flags.BoolVar(&o.check, "check", false, "write nothing, and fail if the package is not up to date")
	flags.BoolVar(&o.predictOnly, "predict-only", false, "leave out the loss and training")
	flags.BoolVar(&o.noEmbed, "no-embed", false, "leave the weights out of the program, which maps their file instead; so it is for any over 1.8 GB")
	flags.Func("targets", "write assembly only for a `LIST` of "+strings.Join(codegen.Targets(), ", ")+" (default: all but wasm); other processors run the portable code", o.addTargets)
	o.gpu.declareWithPrecision(command, "add code for NVIDIA's GPUs, which a program turns on with UseGPU or WithGPU")
	weightsFlag(command, &o.weights)
	printIRFlag(command, &o.printIR)
	return onNet(command, o.build)
}

func (o *buildOptions) addTargets(list string) error {
	for given := range strings.SplitSeq(list, ",") {
		name := strings.ToLower(strings.TrimSpace(given))
		if !slices.Contains(codegen.Targets(), name) {
			return fmt.Errorf("there is no target %q; the targets are %s", given, strings.Join(codegen.Targets(), ", "))
		}
		o.targets = append(o.targets, name)
	}
	return nil
}

func (o *buildOptions) build(n *net) error {
	weights, err := n.optionalWeights(o.weights)
	if err != nil {
		return err
	}
	dir := cmp.Or(o.dir, filepath.Dir(n.source))
	files, err := outdir.Generate(n.Model, outdir.Options{
		Dir: dir, Source: n.source, Weights: weights, NoEmbed: o.noEmbed, Runtime: o.runtime, Trace: o.printIR.trace(),
		PredictOnly: o.predictOnly, InstructionSets: o.targets, GPU: o.gpu.chosen(),
	})
	if err != nil {
		return err
	}
	changes, err := outdir.Compare(dir, files)
	if err != nil {
		return err
	}
	if o.check {
		return checkUnchanged(changes, "build")
	}
	if err := apply(changes); err != nil {
		return err
	}
	if o.gpu.isWanted && outdir.LacksPurego(dir) {
		fmt.Fprintf(os.Stderr, "netc: on Linux the package calls the GPU's driver through purego; add that to your module with\n\tgo get %s@%s\n", codegen.Purego, codegen.PuregoVersion)
	}
	return outdir.MarkGenerated(dir, files)
}

// checkUnchanged fails if a command has changes to make.
func checkUnchanged(changes *outdir.Changes, command string) error {
	if stale := changes.Paths(); len(stale) > 0 {
		return fmt.Errorf("the package is out of date; `netc %s` would change:\n\t%s", command, strings.Join(stale, "\n\t"))
	}
	return nil
}

// apply makes the changes, and names the files that it removes.
func apply(changes *outdir.Changes) error {
	if os.Getenv("GOFILE") != "" { // as go generate sets it
		changes.EmptyGoFiles()
	}
	if err := changes.Apply(); err != nil {
		return err
	}
	for _, name := range changes.Remove {
		fmt.Fprintln(os.Stderr, "removed", name)
	}
	return nil
}
