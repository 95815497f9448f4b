package weights

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// index is what Hugging Face writes beside the shards of a large model.
type index struct {
	ShardOf map[string]string `json:"weight_map"` // by the tensor's name
}

func isIndex(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// joinShards returns one weights file with all the tensors of an index, and the paths of the shards.
func joinShards(path string, content []byte) (joined []byte, shards []string, err error) {
	var listed index
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &listed); err != nil {
		return nil, nil, fmt.Errorf("the file is not an index of shards: %w", err)
	}
	if len(listed.ShardOf) == 0 {
		return nil, nil, errors.New(`the file is not an index of shards: it has no "weight_map"`)
	}
	whole := safetensors.File{Metadata: map[string]string{}}
	opened := map[string]map[string]safetensors.Tensor{}
	for _, name := range slices.Sorted(maps.Keys(listed.ShardOf)) {
		if !filepath.IsLocal(listed.ShardOf[name]) {
			return nil, nil, fmt.Errorf("the shard %q is not in the index's folder", listed.ShardOf[name])
		}
		shardPath := filepath.Join(filepath.Dir(path), listed.ShardOf[name])
		if opened[shardPath] == nil {
			file, err := runtime.MapOpened(os.Open(shardPath))
			if err != nil {
				return nil, nil, err
			}
			defer file.Close()
			shard, err := safetensors.Parse(file.Bytes)
			if err != nil {
				return nil, nil, inFile(shardPath, err)
			}
			opened[shardPath] = shard.ByName()
			maps.Copy(whole.Metadata, shard.Metadata)
		}
		tensor, found := opened[shardPath][name]
		if !found {
			return nil, nil, fmt.Errorf("it puts %s in %s, which has no such tensor", name, shardPath)
		}
		whole.Tensors = append(whole.Tensors, tensor)
	}
	file, err := runtime.Spool("", func(w io.Writer) error {
		_, err := whole.WriteTo(w)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return file.Bytes, slices.Sorted(maps.Keys(opened)), nil
}
