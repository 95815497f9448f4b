package huggingface

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/runtime/safetensors"
)

// Weights reads the folder's weights under the net's names, and in the types that they have.
func (f *Folder) Weights() (*weights.File, error) {
	transformer := weights.Part{Path: weightsIn(f.dir), Adapt: f.adapt}
	return weights.ReadParts(append([]weights.Part{transformer}, f.parts...), f.Model)
}

// weightsIn returns the path of a folder's weights. Their reader tells how to convert a pickle, or that there are none.
func weightsIn(dir string) string {
	const usual = "model.safetensors"
	return cmp.Or(find(dir, usual), find(dir, usual+".index.json"), find(dir, "pytorch_model.bin"), filepath.Join(dir, usual))
}

func renamed(tensors []safetensors.Tensor, rename func(string) string) []safetensors.Tensor {
	tensors = slices.Clone(tensors)
	for i, t := range tensors {
		tensors[i].Name = rename(t.Name)
	}
	return tensors
}

// leftover matches the tensors that a net may do without: buffers that follow from the settings, and heads for other tasks.
var leftover = regexp.MustCompile(`\.(position_ids|token_type_ids|attn\.bias|attn\.masked_bias)$|(^|\.)rotary_emb\.inv_freq$|` +
	`^(pooler|cls|lm_head|vocab_transform|vocab_layer_norm|vocab_projector)\.`)

var tensorFlowNames = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

// adapt leaves in the tensors that it does not know, so that they are reported.
func (f *Folder) adapt(tensors []safetensors.Tensor) ([]safetensors.Tensor, error) {
	short := func(name string) string {
		return tensorFlowNames.Replace(strings.TrimPrefix(name, f.family.prefix+"."))
	}
	wanted := map[string]string{}
	for _, w := range f.Model.Weights {
		wanted[short(w.Name)] = w.Name
	}
	tensors = renamed(tensors, func(name string) string { return cmp.Or(wanted[short(name)], name) })
	if f.isTied {
		if err := f.tie(tensors, wanted[f.family.table]); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(tensors, func(t safetensors.Tensor) bool {
		return wanted[short(t.Name)] == "" && leftover.MatchString(short(t.Name))
	}), nil
}

// tie makes sure that the table of embeddings is among the tensors, and that no other output layer is.
func (f *Folder) tie(tensors []safetensors.Tensor, tableName string) error {
	index := func(name string) int {
		return slices.IndexFunc(tensors, func(t safetensors.Tensor) bool { return t.Name == name })
	}
	head, table := index("lm_head.weight"), index(tableName)
	switch {
	case head < 0:
	case table < 0:
		tensors[head].Name = tableName
	case !bytes.Equal(tensors[head].Data, tensors[table].Data):
		return fmt.Errorf("lm_head.weight differs from %s, although %s has tie_word_embeddings; set that to false", tableName, f.config.path)
	}
	return nil
}
