// Package huggingface turns a folder that Hugging Face's libraries have saved into netc source.
//
// It only reads settings. They become constants, ahead of two files of [dsl.Models]: an architecture and a task.
package huggingface

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

// Options settles what a folder leaves open. The zero value has the defaults.
type Options struct {
	Context   int     // the most tokens
	Prompt    *string // the name of an embedder's prompt, or "" for none
	Pairs     *bool   // a classifier takes two texts
	Trainable bool    // the net gets a loss
}

// Folder is a model that has been read, but for its weights.
type Folder struct {
	Model     *ir.Model
	Tokenizer string // the path of its tokenizer.json, or "" if it has none

	root, dir        string    // of the whole model, and of its transformer
	config, pipeline *settings // of transformers, and of sentence-transformers
	faults           faults

	family            family
	task              string // the name of its file in the library
	consts            *constants
	isTied, isLowered bool
	parts             []weights.Part // the weights of modules after the transformer
}

// Open reads a folder's settings, and compiles the net that they describe.
func Open(dir string, o Options) (*Folder, error) {
	f := &Folder{root: dir, dir: dir}
	f.read(o)
	if f.faults != nil {
		return nil, errors.Join(f.faults...)
	}
	var err error
	f.Model, err = elaborate.Source(filepath.Join(f.dir, f.family.architecture+".net"), f.Source(tokenizerFile))
	return f, err
}

const configFile, tokenizerFile = "config.json", "tokenizer.json"

func (f *Folder) read(o Options) {
	modules := f.readModules()
	if f.faults != nil {
		return
	}
	f.readFamily()
	if f.faults != nil {
		return
	}
	f.Tokenizer = find(f.dir, tokenizerFile)
	f.pipeline = readSettings(filepath.Join(f.root, "config_sentence_transformers.json"), &f.faults)
	f.consts = &constants{config: f.config}
	f.readTask(f.family.read(f.consts), modules, o)
	declare(f.consts, "trainable", o.Trainable)

	if !f.family.isDecoder() {
		only(f.config, "is_decoder", false)
	}
	only(f.config, "add_cross_attention", false)
	only(f.config, "is_encoder_decoder", false)
	f.config.object("pruned_heads").refuseRest()
	f.config.pass(bystanders...)
	f.config.refuseRest()
	f.pipeline.oneOf("model_type", "SentenceTransformer", "SentenceTransformer", "CrossEncoder")
	f.pipeline.pass("__version__", "similarity_fn_name", "prompts")
	f.pipeline.refuseRest()
}

func (f *Folder) readFamily() {
	if find(f.dir, configFile) == "" {
		f.faults.addf("%s has no %s, so it is not a Hugging Face folder", f.dir, configFile)
		return
	}
	f.config = readSettings(find(f.dir, configFile), &f.faults)
	if f.faults == nil {
		f.family = families[f.config.oneOf("model_type", "", slices.Sorted(maps.Keys(families))...)]
	}
}

// find returns the path of a file of the folder, or "" if there is none.
func find(dir, name string) string {
	path := filepath.Join(dir, name)
	if _, err := os.Lstat(path); err != nil {
		return ""
	}
	return path
}

// Source returns the net as one file, which finds its tokenizer, if it has one, under a given name.
func (f *Folder) Source(tokenizer string) []byte {
	named := none
	if f.Tokenizer != "" {
		named = spell(tokenizer)
	}
	source := fmt.Appendf(nil, "// The settings of a Hugging Face folder.\n\n%sconst tokenizer = %s\n", &f.consts.source, named)
	for _, name := range []string{f.family.architecture, f.task} {
		text, _ := dsl.Models.ReadFile("library/models/" + name + ".net") // tests open a folder of each
		source = append(append(source, '\n'), text...)
	}
	return source
}
