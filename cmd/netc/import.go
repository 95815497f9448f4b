package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/runtime/atomicfile"
)

type importOptions struct {
	*onnxOptions
	out   string
	force bool
}

func importCommand() *cobra.Command {
	var o importOptions
	command := &cobra.Command{
		Use:   "import MODEL.onnx",
		Short: "Turn an ONNX model into netc source and weights",
		Long: `Import writes MODEL.net and MODEL.safetensors, to edit, fine-tune and build.
To use a model as it is, give the .onnx file to any other command.`,
		Example: `  netc import resnet.onnx
  netc import vad.onnx -o vad/model.net --pin sr=16000 --dim input:1=576 --state state=stateN`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || !isONNX(args[0]) {
				return errors.New("import takes one .onnx file")
			}
			if o.out != "" && !isSource(o.out) {
				return errors.New("--out takes a file whose name ends in .net")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if err := o.write(args[0]); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	command.Flags().StringVarP(&o.out, "out", "o", "", "write the source to `FILE`, and the weights beside it (default: beside the model)")
	command.Flags().BoolVar(&o.force, "force", false, "replace a source or weights that are there already")
	o.onnxOptions = onnxFlags(command)
	return command
}

func (o *importOptions) write(model string) error {
	imported, err := o.convert(model)
	if err != nil {
		return err
	}
	source := cmp.Or(o.out, strings.TrimSuffix(model, filepath.Ext(model))+".net")
	files := []struct {
		path    string
		content []byte
	}{{source, imported.Source}, {weights.Beside(source), imported.Weights}}
	for _, file := range files {
		switch existing, err := os.ReadFile(file.path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !o.force && !bytes.Equal(existing, file.content):
			return fmt.Errorf("%s exists, and may have been edited or trained; choose another file with --out, or give --force", file.path)
		}
	}
	if err := os.MkdirAll(filepath.Dir(source), 0o777); err != nil {
		return err
	}
	for _, file := range files {
		if err := atomicfile.WriteFile(file.path, file.content); err != nil {
			return err
		}
	}
	fmt.Fprintf(os.Stderr, "wrote %s and %s\n", files[0].path, files[1].path)
	return nil
}
