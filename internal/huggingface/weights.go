package huggingface

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/runtime/safetensors"
)

// Weights reads the folder's weights under the net's names, and in the types that they have.
func (f *Folder) Weights() (*weights.File, error) {
	// The reader tells how to convert the last.
	path := cmp.Or(f.find("model.safetensors"), f.find("model.safetensors.index.json"), f.find("pytorch_model.bin"))
	if path == "" {
		return nil, fmt.Errorf("%s has no weights: neither model.safetensors nor model.safetensors.index.json", f.dir)
	}
	return weights.ReadParts([]weights.Part{{Path: path, Adapt: f.adapt}}, f.Model)
}

// leftover matches the tensors that a net may do without: buffers that follow from the settings, and heads for other tasks.
var leftover = regexp.MustCompile(`\.(position_ids|token_type_ids|attn\.bias|attn\.masked_bias)$|(^|\.)rotary_emb\.inv_freq$|` +
	`^(pooler|cls|lm_head|vocab_transform|vocab_layer_norm|vocab_projector)\.`)

var tensorFlowNames = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

// adapt leaves in the tensors that it does not know, so that they are reported.
func (f *Folder) adapt(tensors []safetensors.Tensor) (adapted []safetensors.Tensor, err error) {
	short := func(name string) string { return strings.TrimPrefix(name, f.family.prefix+".") }
	wanted := map[string]string{}
	for _, w := range f.Model.Weights {
		wanted[short(w.Name)] = w.Name
	}
	tensors = slices.Clone(tensors)
	for i, t := range tensors {
		tensors[i].Name = tensorFlowNames.Replace(short(t.Name))
	}
	if f.isTied {
		if err := f.tie(tensors); err != nil {
			return nil, err
		}
	}
	for _, t := range tensors {
		if wanted[t.Name] != "" || !leftover.MatchString(t.Name) {
			t.Name = cmp.Or(wanted[t.Name], t.Name)
			adapted = append(adapted, t)
		}
	}
	return adapted, nil
}

// tie makes sure that the table of embeddings is among the tensors, and that no other output layer is.
func (f *Folder) tie(tensors []safetensors.Tensor) error {
	index := func(name string) int {
		return slices.IndexFunc(tensors, func(t safetensors.Tensor) bool { return t.Name == name })
	}
	head, table := index("lm_head.weight"), index(f.family.table)
	switch {
	case head < 0:
	case table < 0:
		tensors[head].Name = f.family.table
	case !bytes.Equal(tensors[head].Data, tensors[table].Data):
		return fmt.Errorf("lm_head.weight differs from %s, although %s has tie_word_embeddings; set that to false", f.family.table, f.config.path)
	}
	return nil
}
