package onnx

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime"
)

// Limits on a model.
const (
	maxFileSize = math.MaxInt32 // protobuf's own
	maxStored   = 1 << 29       // elements of all its tensors
	maxNodes    = 1 << 18       // with functions and loops expanded
	maxNesting  = 64            // of subgraphs and functions
	firstOpset  = 7
	lastOpset   = 26
)

func mapModel(path string) (*runtime.Mapping, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: an ONNX file is at most 2 GB", path)
	}
	return runtime.MapOpened(os.Open(path))
}

// files holds a model's file and those of its external data, all mapped. The weights are read from there only to be written.
type files struct {
	dir   string
	model *runtime.Mapping
	data  map[string]*runtime.Mapping // by location
}

func (f *files) release() {
	f.model.Release()
	for _, mapping := range f.data {
		mapping.Release()
	}
}

func (f *files) close() {
	for _, mapping := range f.data {
		mapping.Close()
	}
}

// external returns a tensor's bytes from a file within the model's folder, which no link may lead out of.
func (f *files) external(entries []*onnxpb.StringStringEntryProto, size int) ([]byte, error) {
	settings := map[string]string{"offset": "0", "length": strconv.Itoa(size)}
	for _, entry := range entries {
		settings[entry.GetKey()] = entry.GetValue()
	}
	location := filepath.FromSlash(settings["location"])
	offset, err := strconv.ParseInt(settings["offset"], 10, 64)
	switch {
	case !filepath.IsLocal(location):
		return nil, fmt.Errorf("%q is outside the model's folder", location)
	case err != nil || offset < 0 || settings["length"] != strconv.Itoa(size):
		return nil, fmt.Errorf("the offset %q and the length %q do not suit %d bytes", settings["offset"], settings["length"], size)
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(location)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a plain file", location)
	}
	if f.data[location] == nil {
		mapping, err := runtime.MapOpened(root.Open(location))
		if err != nil {
			return nil, err
		}
		f.data[location] = mapping
	}
	content := f.data[location].Bytes
	if int64(len(content))-offset < int64(size) {
		return nil, fmt.Errorf("%q does not have %d bytes at offset %d; it may be truncated, or a Git LFS pointer", location, size, offset)
	}
	return content[offset:][:size], nil
}

func parseModel(content []byte) (*onnxpb.ModelProto, error) {
	model := new(onnxpb.ModelProto)
	switch {
	case len(content) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(content, []byte("version https://git-lfs.")):
		return nil, errors.New("the file is a Git LFS pointer, not the model that it stands for; run `git lfs pull`")
	case unmarshalInPlace(content, model.ProtoReflect(), maxInPlaceDepth) != nil || model.Graph == nil:
		return nil, errors.New("the file is not an ONNX model, or it is truncated")
	}
	return model, nil
}

// clampInt holds a number to where sums and products of a few cannot overflow, and no size can reach.
func clampInt(n int64) int { return int(max(min(n, ir.MaxElements+1), -ir.MaxElements-1)) }
