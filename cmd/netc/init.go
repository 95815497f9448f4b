package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/starter"
	"github.com/netc/netc/internal/output/outdir"
)

type initOptions struct {
	starter.Options
	dir string
}

func initCommand() *cobra.Command {
	var o initOptions
	command := &cobra.Command{
		Use:   "init --data FILE --target COLUMN",
		Short: "Write a first net for a table or a folder of images",
		Long: `Init reads the data and writes model.net, with a generate.go that builds it. It replaces no file,
and adds backups and checkpoints of the weights to the folder's .gitignore.
A folder of images has a folder for each class, and needs no --target.`,
		Example: `  netc init --data penguins.csv --target species -o penguins
  netc init --data wine.csv --target quality --task classification --ignore density
  netc init --data photos/`,
		Args: cobra.NoArgs,
		RunE: failing(o.init),
	}
	flags := command.Flags()
	flags.StringVar(&o.Path, "data", "", "learn from the CSV or TSV `FILE`, or from a folder of images")
	cobra.CheckErr(command.MarkFlagRequired("data"))
	flags.StringVar(&o.Target, "target", "", "predict `COLUMN`")
	flags.Func("task", "the `KIND` of net, classification or regression (default: as the target suggests)", o.Task.Set)
	flags.StringArrayVar(&o.Ignore, "ignore", nil, "leave out `COLUMN`; may be repeated")
	flags.StringVarP(&o.dir, "out", "o", ".", "write into `DIR`")
	return command
}

func (o *initOptions) init([]string) error {
	folder, err := starter.NewFolder(o.dir)
	if err != nil {
		return err
	}
	net, err := starter.For(o.Options)
	if err != nil {
		return err
	}
	written, err := folder.Write(net.Source)
	if err != nil {
		return err
	}
	next := append(outdir.Command("."), "train", filepath.ToSlash(written[0]), "--data", filepath.ToSlash(o.Path), "--holdout", "0.2")
	_, err = fmt.Printf("%s\nwrote %s; next:\n  %s\n", strings.Join(net.Notes, "\n"), strings.Join(written, " and "), shellescape.QuoteCommand(next))
	return err
}
