package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/starter"
	"github.com/netc/netc/internal/output/outdir"
)

type initOptions struct {
	starter.Options
	dir  string
	onnx *onnxOptions
}

// backboneFlags are those of the flags for ONNX that bear on a model of pictures.
var backboneFlags = []string{"image", "mean", "scale", "bgr", "dim", "output"}

func initCommand() *cobra.Command {
	var o initOptions
	command := &cobra.Command{
		Use:   "init --data FILE --target COLUMN",
		Short: "Write a first net for a table, a text, or a folder of images or sounds",
		Long: `Init reads the data and writes model.net, with a generate.go that builds it. It replaces no file,
and adds backups and checkpoints of the weights to the folder's .gitignore.
A folder of images or sounds has a folder for each class, or one of images and one of masks.
Neither that nor a .txt file needs a --target.`,
		Example: `  netc init --data penguins.csv --target species -o penguins
  netc init --data wine.csv --target quality --task classification --ignore density
  netc init --data air.csv --target pm2.5 --horizon 24
  netc init --data photos/ --from mobilenet.onnx`,
		Args: cobra.NoArgs,
		RunE: failing(o.init),
	}
	flags := command.Flags()
	flags.StringVar(&o.Path, "data", "", "learn from `FILE`: a table, a text, or a folder of images or sounds")
	cobra.CheckErr(command.MarkFlagRequired("data"))
	flags.StringVar(&o.Target, "target", "", "predict `COLUMN`")
	flags.Func("task", "the `KIND` of net, classification or regression (default: as the target suggests)", o.Task.Set)
	flags.StringArrayVar(&o.Ignore, "ignore", nil, "leave out `COLUMN`; may be repeated")
	flags.Var((*count)(&o.Horizon), "horizon", "forecast the target `N` steps of its series ahead")
	flags.StringVar(&o.From, "from", "", "build on `MODEL`: an .onnx file for images, or a Hugging Face folder for text")
	flags.StringVarP(&o.dir, "out", "o", ".", "write into `DIR`")
	o.onnx = onnxFlags(&cobra.Command{})
	for _, name := range backboneFlags {
		flags.AddFlag(o.onnx.flags.Lookup(name))
	}
	return command
}

func (o *initOptions) init([]string) error {
	for _, name := range backboneFlags {
		if o.onnx.flags.Changed(name) && !isONNX(o.From) {
			return fmt.Errorf("--%s is only for an .onnx model that --from names", name)
		}
	}
	o.ONNX = o.onnx.Options
	folder, err := starter.NewFolder(o.dir)
	if err != nil {
		return err
	}
	net, err := starter.For(o.Options)
	if err != nil {
		return err
	}
	written, err := folder.Write(net)
	if err != nil {
		return err
	}
	next := append(outdir.Command("."), "train", filepath.ToSlash(written[0]), "--data", filepath.ToSlash(o.Path), "--holdout", "0.2")
	if net.Start != nil {
		next = append(next, "--from", filepath.ToSlash(filepath.Join(o.dir, net.Start.Name)))
	}
	_, err = fmt.Printf("%s\nwrote %s; next:\n  %s\n", strings.Join(net.Notes, "\n"), english.WordSeries(written, "and"), shellescape.QuoteCommand(next))
	return err
}
