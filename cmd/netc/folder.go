package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/netc/netc/internal/input/huggingface"
)

// folderOptions holds the flags that settle what a Hugging Face folder leaves open.
type folderOptions struct {
	huggingface.Options
	bounds *map[string]int
	flags  *pflag.FlagSet // those of the command that are only for folders
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// commandsWithLoss get a folder's net with a loss. The others would compile training that nobody has asked for.
var commandsWithLoss = []string{"train", "eval", "import"}

func folderFlags(command *cobra.Command, bounds *map[string]int) *folderOptions {
	o := &folderOptions{bounds: bounds, flags: pflag.NewFlagSet("folder", pflag.ContinueOnError)}
	o.Trainable = slices.Contains(commandsWithLoss, command.Name())
	o.flags.Func("prompt", "a folder: put an embedder's prompt `NAME` before each text (default: as the folder says)", func(name string) error {
		o.Prompt = &name
		return nil
	})
	o.flags.BoolFunc("pairs", "a folder: have a classifier take two texts, or with --pairs=false a reranker one", func(text string) error {
		takesPairs, err := strconv.ParseBool(text)
		o.Pairs = &takesPairs
		return err
	})
	command.Flags().AddFlagSet(o.flags)
	return o
}

func (o *folderOptions) open(dir string) (*huggingface.Folder, error) {
	for name, bound := range *o.bounds {
		if name != "context" {
			return nil, fmt.Errorf("%s: --bound %s=%d: a folder's only bound is named context", dir, name, bound)
		}
		o.Context = bound
	}
	return huggingface.Open(dir, o.Options)
}

func (o *folderOptions) load(dir string) (*net, error) {
	folder, err := o.open(dir)
	if err != nil {
		return nil, err
	}
	dir = named(dir)
	own := []string{filepath.Join(dir, "config.json"), folder.Tokenizer}
	return &net{Model: folder.Model, declared: folder.Model, source: dir, stem: dir, used: own, ownWeights: folder.Weights}, nil
}

// named returns a path of a folder that ends in its name, so that files can be put beside it.
func named(dir string) string {
	dir = filepath.Clean(dir)
	if base := filepath.Base(dir); base != "." && base != ".." {
		return dir
	}
	absolute, _ := filepath.Abs(dir) // the folder has been read
	return absolute
}
