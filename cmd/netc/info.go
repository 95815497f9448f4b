package main

import (
	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/outline"
)

func infoCommand() *cobra.Command {
	var asJSON bool
	var weights string
	command := &cobra.Command{
		Use:   "info MODEL",
		Short: "List a net's layers, fused steps, size and capacity",
		Long: `Info prints the shape, parameters, operations and memory of each layer, the steps that the layers are
fused into, the size of the net as a graph of neurons, and the bounds on its VC dimension.
It needs no weights, but counts the sizes by their types if there are any.`,
		Example: "  netc info digits/model.net",
	}
	weightsFlag(command, &weights)
	jsonFlag(command, &asJSON)
	return onNet(command, func(n *net) error {
		// Weights beside the source that no longer fit it are no reason not to look at an edit.
		if _, err := n.optionalWeights(weights); err != nil && weights != "" {
			return err
		}
		return printResult(outline.New(n.declared).CompiledAs(n.Model).Summary(), asJSON)
	})
}
