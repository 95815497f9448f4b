// Command netc compiles a neural network into a Go package, and trains, evaluates, runs and times it.
//
// Run "netc help" for the commands, or see docs/command.md.
//
// This package is flags and help; the work is done under internal. Each command has a file of its name, and a place in
// the list below. net.go opens the MODEL that most of them take, and foreign.go, onnx.go and folder.go serve one that is not
// netc's own source. flags.go, gpu.go and overrides.go declare flags, and errors.go and interrupt.go end a command that fails or is stopped.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

var commands = []func() *cobra.Command{
	initCommand, buildCommand, checkCommand, trainCommand, evalCommand, runCommand, benchCommand, quantizeCommand,
	importCommand, exportCommand, copyCommand, infoCommand, graphCommand, verifyCommand, fmtCommand, docCommand, lspCommand, versionCommand,
}

func main() {
	if command, err := rootCommand().ExecuteC(); err != nil {
		os.Exit(explain(command, err))
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "netc",
		Short: "netc compiles a neural network into a Go package that predicts and trains.",
		Example: `  netc init --data table.csv --target label   # write a first model.net
  netc train model.net --data table.csv       # write model.safetensors
  netc build model.net                        # write the Go package`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, newCommand := range commands {
		command := newCommand()
		if strings.Contains(command.Use, "MODEL") && command.ValidArgsFunction == nil {
			command.ValidArgsFunction = cobra.FixedCompletions([]string{"net", "onnx"}, cobra.ShellCompDirectiveFilterFileExt)
		}
		command.Flags().SortFlags = false // so that those for ONNX come last
		root.AddCommand(command)
	}

	// Left alone, cobra's own commands answer an argument that they do not know with help, and succeed.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print netc's version",
		Example: "  netc version",
		Args:    cobra.NoArgs,
		RunE: failing(func([]string) error {
			_, err := fmt.Println("netc version", version())
			return err
		}),
	}
}

func version() string {
	module := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
