package huggingface

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/runtime/safetensors"
)

// This file reads what sentence-transformers saves: a transformer, a pooling, and modules that change the pooled vector.

// module is an item of modules.json.
type module struct {
	Path string `json:"path"` // of its folder
	Type string `json:"type"` // its class in Python
}

// class returns the name of one of sentence-transformers' own classes, which have moved between its packages. Others keep their whole name.
func (m module) class() string {
	if !strings.HasPrefix(m.Type, "sentence_transformers.") {
		return m.Type
	}
	return lastName(m.Type)
}

func lastName(dotted string) string { return dotted[strings.LastIndex(dotted, ".")+1:] }

const modulesFile = "modules.json"

// readModules returns the modules after the transformer, and moves to the transformer's folder.
func (f *Folder) readModules() (after []module) {
	var modules []module
	path := filepath.Join(f.root, modulesFile)
	if !readJSON(path, &modules, &f.faults) || f.faults != nil {
		return nil
	}
	for _, m := range modules {
		if m.Path != "" && !filepath.IsLocal(m.Path) {
			f.faults.addf("%s: the module %q is not in the model's folder", path, m.Path)
		}
	}
	if len(modules) == 0 || modules[0].class() != "Transformer" {
		f.refuseModule(append(modules, module{})[0], "netc implements only a Transformer as the first")
		return nil
	}
	f.dir = filepath.Join(f.root, modules[0].Path)
	return modules[1:]
}

func (f *Folder) refuseModule(m module, reason string) {
	f.faults.addf("%s: it has the module %q, but %s", filepath.Join(f.root, modulesFile), m.Type, reason)
}

func (f *Folder) settingsOf(m module) *settings {
	s := readSettings(filepath.Join(f.root, m.Path, configFile), &f.faults)
	only(s, "module_input_name", "sentence_embedding")
	only(s, "module_output_name", "sentence_embedding")
	return s
}

// readEmbedder reads the modules after the transformer. Without any it takes the mean, as sentence-transformers does.
func (f *Folder) readEmbedder(modules []module, d dimensions, o Options) {
	modes := []string{"mean"}
	includesPrompt := true
	if len(modules) > 0 {
		modes, includesPrompt = f.readPooling(modules[0], d)
		modules = modules[1:]
	}
	declare(f.consts, "pooling_modes", list(modes))
	var layers []code
	for i, m := range modules {
		layers = append(layers, f.readVectorModule(m, fmt.Sprintf("modules.%d", i)))
	}
	if size := f.pipeline.size("truncate_dim", 0); size > 0 {
		layers = append(layers, codef("slice(axis: 0, stop: %d)", size))
	}
	declare(f.consts, "modules", list(layers))

	prompt := declare(f.consts, "prompt", f.readPrompt(o.Prompt))
	unpooled := 0
	if prompt != "" && !includesPrompt {
		unpooled = f.promptLength(prompt)
	}
	declare(f.consts, "unpooled_tokens", unpooled)
}

// poolings has the modes in the order in which their vectors are joined, where each has a flag of its own.
var poolings = []struct{ mode, flag string }{
	{"cls", "pooling_mode_cls_token"},
	{"max", "pooling_mode_max_tokens"},
	{"mean", "pooling_mode_mean_tokens"},
	{"mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens"},
	{"weightedmean", "pooling_mode_weightedmean_tokens"},
	{"lasttoken", "pooling_mode_lasttoken"},
}

func (f *Folder) readPooling(m module, d dimensions) (modes []string, includesPrompt bool) {
	if m.class() != "Pooling" {
		f.refuseModule(m, "netc implements only a Pooling as the second")
		return nil, true
	}
	s := f.settingsOf(m)
	if s.members == nil && f.faults == nil {
		f.faults.addf("%s is missing, so the pooling is not known", s.path)
	}
	var known []string
	for _, p := range poolings {
		known = append(known, p.mode)
		if s.flag(p.flag, false) {
			modes = append(modes, p.mode)
		}
	}
	switch {
	case strings.HasPrefix(string(s.members["pooling_mode"]), "["):
		modes = member(s, "pooling_mode", nil, "some of "+strings.Join(known, ", "), func(modes []string) bool {
			return len(modes) > 0 && !slices.ContainsFunc(modes, func(mode string) bool { return !slices.Contains(known, mode) })
		})
	case s.has("pooling_mode") || modes == nil:
		modes = []string{s.oneOf("pooling_mode", "mean", known...)}
	}
	only(s, "word_embedding_dimension", d.width)
	only(s, "embedding_dimension", d.width)
	includesPrompt = s.flag("include_prompt", true)
	s.refuseRest()
	return modes, includesPrompt
}

// readVectorModule returns the layer for a module, whose weights get a prefix.
func (f *Folder) readVectorModule(m module, prefix string) code {
	s := f.settingsOf(m)
	var layer code
	switch m.class() {
	case "Normalize":
		layer = "l2_normalise"
	case "Dropout":
		layer = codef("dropout(rate: %s)", spell(s.rate("dropout", 0.2)))
	case "LayerNorm":
		s.pass("dimension") // the weights are checked
		layer = codef(`layernorm(name: "%s.norm")`, prefix)
		f.addPart(m, prefix)
	case "Dense":
		s.pass("in_features")
		only(s, "use_residual", false)
		layer = codef("projection(units: %d, bias: %t, activation: %s, name: %q)",
			s.size("out_features", 1), s.flag("bias", true), torchActivation(s, "activation_function", "tanh"), prefix)
		f.addPart(m, prefix)
	default:
		f.refuseModule(m, "netc implements only Dense, Dropout, LayerNorm and Normalize after the pooling")
		return none
	}
	s.refuseRest()
	return layer
}

func (f *Folder) addPart(m module, prefix string) {
	f.parts = append(f.parts, weights.Part{
		Path: weightsIn(filepath.Join(f.root, m.Path)),
		Adapt: func(tensors []safetensors.Tensor) ([]safetensors.Tensor, error) {
			return renamed(tensors, func(name string) string { return prefix + "." + name }), nil
		},
	})
}

var torchActivations = map[string]code{"Identity": "identity", "Tanh": "tanh", "Sigmoid": "sigmoid", "ReLU": "relu", "GELU": "gelu", "SiLU": "silu"}

// torchActivation returns the layer for a member that names a class of torch.nn.
func torchActivation(s *settings, key string, otherwise code) code {
	what := "one of torch.nn's " + strings.Join(slices.Sorted(maps.Keys(torchActivations)), ", ")
	class := member(s, key, "", what, func(class string) bool {
		return strings.HasPrefix(class, "torch.nn.") && torchActivations[lastName(class)] != ""
	})
	return cmp.Or(torchActivations[lastName(class)], otherwise)
}

// readPrompt returns the text of the prompt that has been chosen, or else of the folder's default.
func (f *Folder) readPrompt(chosen *string) string {
	prompts := member[map[string]string](f.pipeline, "prompts", nil, "an object of strings", nil)
	name := f.pipeline.text("default_prompt_name", "")
	if chosen != nil {
		name = *chosen
	}
	prompt, found := prompts[name]
	if !found && name != "" {
		f.faults.addf("%s has no prompt named %q, only %q", f.pipeline.path, name, slices.Sorted(maps.Keys(prompts)))
	}
	return prompt
}
