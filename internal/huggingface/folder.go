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
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

// Options settles what a folder leaves open.
type Options struct {
	Context   int  // the most tokens, or 0 for the default
	Trainable bool // the net gets a loss
}

// Folder is a model that has been read, but for its weights.
type Folder struct {
	Model     *ir.Model
	Tokenizer string // the path of its tokenizer.json, or "" if it has none

	dir    string
	family family
	task   string // the name of its file in the library
	isTied bool
	config *settings
	consts *constants
	faults faults
}

// Open reads a folder's settings, and compiles the net that they describe.
func Open(dir string, o Options) (*Folder, error) {
	f := &Folder{dir: dir}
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
	if f.find(configFile) == "" {
		f.faults.addf("%s has no %s, so it is not a Hugging Face folder", f.dir, configFile)
		return
	}
	f.config = readSettings(f.find(configFile), &f.faults)
	if f.faults != nil {
		return
	}
	f.family = families[f.config.oneOf("model_type", "", slices.Sorted(maps.Keys(families))...)]
	if f.faults != nil {
		return
	}
	f.Tokenizer = f.find(tokenizerFile)
	f.consts = &constants{config: f.config}
	d := f.family.read(f.consts)
	f.readLanguageModel(d, o)
	declare(f.consts, "trainable", o.Trainable)

	only(f.config, "add_cross_attention", false)
	only(f.config, "is_encoder_decoder", false)
	f.config.object("pruned_heads").refuseRest()
	f.config.pass(bystanders...)
	f.config.refuseRest()
}

// defaultContext bounds a language model's tokens unless the user does. Many serve a hundred thousand, whose cache takes gigabytes.
const defaultContext = 2048

func (f *Folder) readLanguageModel(d dimensions, o Options) {
	f.task = "language_model"
	isLanguageModel := func(class string) bool {
		return strings.HasSuffix(class, "ForCausalLM") || strings.HasSuffix(class, "Model")
	}
	if classes := f.config.texts("architectures"); len(classes) > 0 && !isLanguageModel(classes[0]) {
		f.config.refuse("architectures", "netc implements this model_type only as a language model")
	}
	f.config.pass("is_decoder")
	f.isTied = f.consts.flag("tie_word_embeddings", f.family.isTied)
	declare(f.consts, "base_model_prefix", f.family.prefix)
	f.declareContext(o.Context, min(d.positions, defaultContext), d.positions)
}

func (f *Folder) declareContext(given, otherwise, most int) {
	if given > most {
		f.faults.addf("%s: the context cannot be %d tokens, since the model's positions serve only %d", f.config.path, given, most)
	}
	if given == 0 {
		given = otherwise
	}
	declare(f.consts, "context", given)
}

// find returns the path of a file of the folder, or "" if there is none.
func (f *Folder) find(name string) string {
	path := filepath.Join(f.dir, name)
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
