package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/atomicfile"
)

type importOptions struct {
	foreignOptions
	out   string
	force bool
}

func importCommand() *cobra.Command {
	var o importOptions
	command := &cobra.Command{
		Use:   "import MODEL",
		Short: "Turn an ONNX model or a Hugging Face folder into netc source and weights",
		Long: `Import writes MODEL.net and MODEL.safetensors, to edit, fine-tune and build, and a folder's tokenizer.
To use a model as it is, give the .onnx file or the folder to any other command.`,
		Example: `  netc import resnet.onnx
  netc import vad.onnx -o vad/model.net --pin sr=16000 --dim input:1=576 --state state=stateN
  netc import all-MiniLM-L6-v2 -o embedder/model.net`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || isSource(args[0]) {
				return errors.New("import takes one .onnx file or Hugging Face folder")
			}
			if o.out != "" && !isSource(o.out) {
				return errors.New("--out takes a file whose name ends in .net")
			}
			return nil
		},
		RunE: failing(func(args []string) error { return o.run(args[0]) }),
	}
	command.Flags().StringVarP(&o.out, "out", "o", "", "write the source to `FILE`, and the weights beside it (default: beside the model)")
	command.Flags().BoolVar(&o.force, "force", false, "replace a source or weights that are there already")
	o.foreignOptions = foreignFlags(command)
	return command
}

type importedFile struct {
	path    string
	content []byte
}

func (o *importOptions) run(model string) error {
	if err := o.checkApply(model); err != nil {
		return err
	}
	convert := o.convertONNX
	if isFolder(model) {
		convert = o.convertFolder
	} else if !isONNX(model) {
		return fmt.Errorf("%s is neither an .onnx file nor a folder", model)
	}
	files, err := convert(model)
	if err != nil {
		return err
	}
	return o.write(files)
}

func (o *importOptions) convertONNX(path string) ([]importedFile, error) {
	imported, err := o.onnx.convert(path)
	if err != nil {
		return nil, err
	}
	source := cmp.Or(o.out, stemOf(path)+".net")
	return []importedFile{{source, imported.Source}, {weights.Beside(source), imported.Weights}}, nil
}

func (o *importOptions) convertFolder(dir string) ([]importedFile, error) {
	folder, err := o.folder.open(dir)
	if err != nil {
		return nil, err
	}
	own, err := folder.Weights()
	if err != nil {
		return nil, err
	}
	source := cmp.Or(o.out, named(dir)+".net")
	if sameFile(filepath.Dir(source), filepath.Dir(own.Path)) {
		return nil, fmt.Errorf("%s is among the model's own files, which its weights might replace; choose another folder with --out", source)
	}
	tokenizer := importedFile{path: stemOf(source) + ".tokenizer.json"}
	files := []importedFile{{source, folder.Source(filepath.Base(tokenizer.path))}, {weights.Beside(source), own.Content}}
	if folder.Tokenizer == "" {
		return files, nil
	}
	tokenizer.content, err = os.ReadFile(folder.Tokenizer)
	return append(files, tokenizer), err
}

func (o *importOptions) write(files []importedFile) (err error) {
	var paths []string
	for _, file := range files {
		switch isSame, err := weights.HasContent(file.path, file.content); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !o.force && !isSame:
			return fmt.Errorf("%s exists, and may have been edited or trained; choose another file with --out, or give --force", file.path)
		}
		paths = append(paths, file.path)
	}
	if err := os.MkdirAll(filepath.Dir(paths[0]), 0o777); err != nil {
		return err
	}
	for _, file := range files {
		runtime.Unchanging(file.content).ReadThrough(func() { err = atomicfile.WriteFile(file.path, file.content) })
		if err != nil {
			return err
		}
	}
	last := len(paths) - 1
	fmt.Fprintf(os.Stderr, "wrote %s and %s\n", strings.Join(paths[:last], ", "), paths[last])
	return nil
}
