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

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// Part is a file, or an index of shards, that holds some of a net's weights.
type Part struct {
	Path string

	// Adapt returns the tensors under the net's names, without those that it has no use for. It may be nil.
	Adapt func([]safetensors.Tensor) ([]safetensors.Tensor, error)
}

// ReadParts is Read for weights that are in several files, or under other names. The first part names the result.
func ReadParts(parts []Part, model *ir.Model) (*File, error) {
	file, err := join(parts)
	if err != nil {
		return nil, err
	}
	return file.checkFor(model)
}

// join returns one file with the tensors of all the parts. It copies them only if no one file is that already.
func join(parts []Part) (*File, error) {
	j := joiner{files: map[string]*runtime.Mapping{}, whole: safetensors.File{Metadata: map[string]string{}}}
	defer j.close()
	for _, part := range parts {
		if err := j.add(part); err != nil {
			return nil, err
		}
	}
	path := parts[0].Path
	if len(parts) == 1 && !isIndex(path) && !j.isAdapted {
		return open(path)
	}
	joined, err := runtime.Spool("", func(w io.Writer) error {
		_, err := j.whole.WriteTo(pacedWriter{w, &j})
		return err
	})
	if err != nil {
		return nil, inFile(path, err)
	}
	return &File{Path: path, Content: joined.Bytes, Shards: slices.Sorted(maps.Keys(j.files))}, nil
}

// joiner gathers tensors, which stay in their mapped files.
type joiner struct {
	files     map[string]*runtime.Mapping // by path
	whole     safetensors.File
	isAdapted bool // a tensor has been renamed or dropped
}

func (j *joiner) add(part Part) error {
	read := j.readFile
	if isIndex(part.Path) {
		read = j.readShards
	}
	tensors, err := read(part.Path)
	if err != nil {
		return err
	}
	adapted := tensors
	if part.Adapt != nil {
		adapted, err = part.Adapt(tensors)
	}
	if err != nil {
		return inFile(part.Path, err)
	}
	if !slices.EqualFunc(tensors, adapted, func(a, b safetensors.Tensor) bool { return a.Name == b.Name }) {
		j.isAdapted = true
	}
	j.whole.Tensors = append(j.whole.Tensors, adapted...)
	return nil
}

func (j *joiner) readFile(path string) ([]safetensors.Tensor, error) {
	mapping, err := runtime.MapOpened(os.Open(path))
	if err != nil {
		return nil, err
	}
	j.files[path] = mapping
	file, err := safetensors.Parse(mapping.Bytes)
	if err != nil {
		return nil, inFile(path, err)
	}
	maps.Copy(j.whole.Metadata, file.Metadata)
	return file.Tensors, nil
}

func (j *joiner) readShards(path string) (tensors []safetensors.Tensor, err error) {
	shardOf, err := readIndex(path)
	if err != nil {
		return nil, err
	}
	opened := map[string]map[string]safetensors.Tensor{}
	for _, name := range slices.Sorted(maps.Keys(shardOf)) {
		if !filepath.IsLocal(shardOf[name]) {
			return nil, fmt.Errorf("%s: the shard %q is not in the index's folder", path, shardOf[name])
		}
		shardPath := filepath.Join(filepath.Dir(path), shardOf[name])
		if opened[shardPath] == nil {
			listed, err := j.readFile(shardPath)
			if err != nil {
				return nil, inFile(path, err)
			}
			opened[shardPath] = (&safetensors.File{Tensors: listed}).ByName()
		}
		tensor, found := opened[shardPath][name]
		if !found {
			return nil, fmt.Errorf("%s: it puts %s in %s, which has no such tensor", path, name, shardPath)
		}
		tensors = append(tensors, tensor)
	}
	return tensors, nil
}

func (j *joiner) close() {
	for _, file := range j.files {
		file.Close()
	}
}

// pacedWriter keeps the parts from becoming resident as they are copied.
type pacedWriter struct {
	io.Writer
	from *joiner
}

func (w pacedWriter) Pace() {
	for _, file := range w.from.files {
		file.Release()
	}
}

func isIndex(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// readIndex returns the shard of each tensor, from the file that Hugging Face writes beside the shards of a large model.
func readIndex(path string) (map[string]string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var index struct {
		ShardOf map[string]string `json:"weight_map"`
	}
	err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &index)
	if err == nil && len(index.ShardOf) == 0 {
		err = errors.New(`it has no "weight_map"`)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the file is not an index of shards: %w", path, err)
	}
	return index.ShardOf, nil
}
