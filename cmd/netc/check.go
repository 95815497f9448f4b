package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
)

func checkCommand() *cobra.Command {
	var printIR pass
	var weights string
	command := &cobra.Command{
		Use:     "check MODEL",
		Short:   "Report the errors in a net",
		Long:    "Check compiles a net and writes nothing. It is silent if the net has no errors.",
		Example: "  netc check digits/model.net",
	}
	printIRFlag(command, &printIR)
	weightsFlag(command, &weights)
	return onNet(command, func(n *net) error {
		if weights != "" {
			if _, err := n.optionalWeights(weights); err != nil {
				return err
			}
		}
		_, err := codegen.Generate(n.Model, codegen.Options{
			Package: "model", Runtime: netc.Module + "/runtime", Source: filepath.Base(n.source), Trace: printIR.trace(),
		})
		return err
	})
}
