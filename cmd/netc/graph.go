package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/outline"
	"github.com/netc/netc/internal/output/diagram"
	"github.com/netc/netc/runtime/atomicfile"
)

type graphOptions struct {
	out, format            string
	layers, fused, neurons bool
}

func graphCommand() *cobra.Command {
	var o graphOptions
	command := &cobra.Command{
		Use:   "graph MODEL",
		Short: "Draw a net as SVG or DOT",
		Long: `Graph draws a net layer by layer or, if it is small and declares neurons, neuron by neuron.
It lays out the SVG itself, and needs no Graphviz.`,
		Example: `  netc graph digits/model.net -o digits.svg
  netc graph digits/model.net --fused -o steps.svg
  netc graph xor/model.net --format dot | dot -Tpng > xor.png`,
		PreRunE: func(*cobra.Command, []string) error { return o.chooseFormat() },
	}
	flags := command.Flags()
	flags.StringVarP(&o.out, "out", "o", "", "write to `FILE` (default: standard output)")
	flags.StringVar(&o.format, "format", "", "write `svg|dot` (default: by the extension of --out, or else svg)")
	flags.BoolVar(&o.layers, "layers", false, "draw the layers, as the source has them")
	flags.BoolVar(&o.fused, "fused", false, "draw the steps that the layers are fused into")
	flags.BoolVar(&o.neurons, "neurons", false, "draw every neuron and edge of a small net")
	formats := cobra.FixedCompletions([]string{"svg", "dot"}, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("format", formats) // the flag exists
	command.MarkFlagsMutuallyExclusive("layers", "fused", "neurons")
	return onNet(command, o.draw)
}

func (o *graphOptions) chooseFormat() error {
	if o.format == "" {
		o.format = map[string]string{"": "svg", ".svg": "svg", ".dot": "dot", ".gv": "dot"}[strings.ToLower(filepath.Ext(o.out))]
	}
	if o.format != "svg" && o.format != "dot" {
		return errors.New("graph writes svg or dot, as --format or the extension of --out says")
	}
	return nil
}

func (o *graphOptions) draw(n *net) error {
	g, err := o.diagram(n)
	if err != nil {
		return fmt.Errorf("%s: %w; leave out --neurons to draw its layers", n.source, err)
	}
	picture := g.DOT()
	if o.format == "svg" {
		if picture, err = g.SVG(); err != nil {
			return fmt.Errorf("%s: %w; write DOT instead", n.source, err)
		}
	}
	if o.out == "" {
		_, err = os.Stdout.Write(picture)
		return err
	}
	if err := n.checkOutput(o.out); err != nil {
		return err
	}
	return atomicfile.WriteFile(o.out, picture)
}

func (o *graphOptions) diagram(n *net) (*diagram.Graph, error) {
	net := outline.New(n.Model)
	switch {
	case o.fused:
		return net.StepDiagram(), nil
	case o.neurons:
		return net.NeuronDiagram()
	case !o.layers && n.Neurons != nil:
		if g, tooLarge := net.NeuronDiagram(); tooLarge == nil {
			return g, nil
		}
	}
	return net.LayerDiagram(), nil
}
