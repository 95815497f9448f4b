// Command netc compiles a neural network into a Go package, and trains, evaluates, runs and times it.
//
// Run "netc help" for the commands, or see docs/command.md.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/netc/netc/dsl"
)

// The exit codes.
const (
	failed  = 1
	misused = 2
)

// commands makes the subcommands. A command's file appends to it in an init function.
var commands = []func() *cobra.Command{buildCommand, checkCommand, trainCommand, evalCommand, runCommand, benchCommand}

func main() {
	root := &cobra.Command{
		Use:           "netc",
		Short:         "netc compiles a neural network into a Go package that predicts and trains.",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	command, err := root.ExecuteC()
	if err == nil {
		return
	}
	if diagnostics, ok := errors.AsType[dsl.Diagnostics](err); ok {
		fmt.Fprintln(os.Stderr, diagnostics) // bare, so that editors find file:line:col
	} else {
		fmt.Fprintln(os.Stderr, "netc:", err)
	}
	if _, ok := errors.AsType[failure](err); ok {
		os.Exit(failed)
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	os.Exit(misused)
}

// failure is an error in carrying out a command, as opposed to one in its command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }
