package data

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/netc/netc/runtime/safetensors"
)

// The runtime's package takes a safetensors file as one slice. Data may not fit in one, so this package reads and writes in place.

// headerEntry is what the header says about a tensor.
type headerEntry struct {
	DType   safetensors.DType `json:"dtype"`
	Shape   []int             `json:"shape"`
	Offsets [2]int64          `json:"data_offsets"` // from the end of the header
}

const lengthSize = 8 // bytes that hold the header's length

// isSafetensors recognises a header's length, which is under 4 GB, and its opening brace.
func isSafetensors(head []byte) bool {
	return len(head) > lengthSize && binary.LittleEndian.Uint32(head[4:]) == 0 && safetensors.StartsHeader(head[lengthSize:])
}

func listSafetensors(c *content, adapt Adapter) (tensors []tensor, err error) {
	if !isSafetensors(c.head) {
		return nil, errors.New("the file is not in the safetensors format")
	}
	if adapt != nil {
		return inMemory(adaptFile(c, adapt))
	}
	whole, err := c.whole()
	if err != nil {
		return nil, err
	}
	start := lengthSize + int64(binary.LittleEndian.Uint64(c.head))
	if start > whole.Size() {
		return nil, errCutHeader
	}
	var header map[string]json.RawMessage
	if err := json.NewDecoder(io.NewSectionReader(whole, lengthSize, start-lengthSize)).Decode(&header); err != nil {
		return nil, fmt.Errorf("the header is corrupt: %w", err)
	}
	delete(header, "__metadata__")
	data := io.NewSectionReader(whole, start, whole.Size()-start)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		tensors = append(tensors, tensor{name, func() (*array, error) { return openEntry(name, header[name], data) }})
	}
	return tensors, nil
}

func openEntry(name string, description json.RawMessage, data *io.SectionReader) (*array, error) {
	var e headerEntry
	err := json.Unmarshal(description, &e)
	begin, end := e.Offsets[0], e.Offsets[1]
	a := &array{shape: e.Shape, dtype: e.DType, elements: io.NewSectionReader(data, begin, end-begin)}
	switch {
	case err == nil && e.DType.Size() == 0:
		return nil, fmt.Errorf("tensor %q has the unsupported type %q", name, e.DType)
	case err != nil || begin < 0 || slices.ContainsFunc(e.Shape, func(size int) bool { return size < 0 }) || a.size() != float64(end-begin):
		return nil, fmt.Errorf("the header is corrupt: the type, shape and offsets of tensor %q do not agree", name)
	case end > data.Size():
		return nil, fmt.Errorf("the file is truncated: it ends inside tensor %q", name)
	}
	return a, nil
}
