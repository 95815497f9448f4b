package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// foreignOptions holds the flags for the models that netc turns into source.
type foreignOptions struct {
	onnx   *onnxOptions
	folder *folderOptions
}

func foreignFlags(command *cobra.Command) foreignOptions {
	onnx := onnxFlags(command)
	return foreignOptions{onnx, folderFlags(command, &onnx.Bounds)}
}

// checkApply refuses a flag that is for another kind of model.
func (o foreignOptions) checkApply(model string) (err error) {
	refuseAll := func(flags *pflag.FlagSet, kind string) {
		flags.VisitAll(func(flag *pflag.Flag) {
			isShared := flag.Name == "bound" && isFolder(model)
			if flag.Changed && !isShared {
				err = fmt.Errorf("%s: --%s is only for %s", model, flag.Name, kind)
			}
		})
	}
	if isFolder(model) || !isONNX(model) {
		refuseAll(o.onnx.flags, "an .onnx model")
	}
	if !isFolder(model) {
		refuseAll(o.folder.flags, "a Hugging Face folder")
	}
	return err
}
