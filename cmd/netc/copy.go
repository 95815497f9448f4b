package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc"
	"github.com/netc/netc/internal/output/outdir"
)

type copyOptions struct {
	dir   string
	check bool
}

func copyCommand() *cobra.Command {
	var o copyOptions
	command := &cobra.Command{
		Use:   "copy PACKAGE...",
		Short: "Copy the runtime, or another package that programs import, into your module",
		Long: `Copy writes each package into a subfolder of its name, so that your module need not require netc's.
The packages are ` + strings.Join(netc.Libraries, ", ") + `. It never replaces a file that it did not generate.`,
		Example: `  netc copy runtime -o internal/netc
  netc copy images lbfgs -o internal/netc --check`,
		Args:      areLibraries,
		ValidArgs: netc.Libraries,
		RunE:      failing(o.copy),
	}
	command.Flags().StringVarP(&o.dir, "out", "o", ".", "write the packages under `DIR`")
	command.Flags().BoolVar(&o.check, "check", false, "write nothing, and fail if a copy is not up to date")
	return command
}

func areLibraries(_ *cobra.Command, names []string) error {
	known := strings.Join(netc.Libraries, ", ")
	if len(names) == 0 {
		return fmt.Errorf("name one or more of %s", known)
	}
	for _, name := range names {
		if !slices.Contains(netc.Libraries, name) {
			return fmt.Errorf("there is no package %q; the packages are %s", name, known)
		}
	}
	return nil
}

func (o *copyOptions) copy(libraries []string) error {
	slices.Sort(libraries)
	changes, err := outdir.CompareCopy(o.dir, slices.Compact(libraries)...)
	if err != nil {
		return err
	}
	if o.check {
		return checkUnchanged(changes, "copy")
	}
	return apply(changes)
}
