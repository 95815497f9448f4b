package runtime

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"unsafe"

	"github.com/netc/netc/runtime/safetensors"
)

// Load returns a model that reads its weights from an embedded safetensors file, which is nil if there is none.
func Load(net *Net, file []byte) (*Model, error) {
	if file == nil {
		return nil, errors.New("no weights are embedded: run netc train and then netc build, or use Read or New")
	}
	return load(net, Unchanging(file), net.checkSource)
}

// LoadFile is Load for a package that leaves its weights out. It looks for their file beside the executable,
// in the working directory, and beside the caller's source.
func LoadFile(net *Net, name string) (*Model, error) {
	var folders []string
	if executable, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Dir(executable))
	}
	if working, err := os.Getwd(); err == nil {
		folders = append(folders, working)
	}
	if _, source, _, ok := goruntime.Caller(1); ok && filepath.IsAbs(source) {
		folders = append(folders, filepath.Dir(source))
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); err == nil {
			return open(net, path, net.checkSource)
		}
	}
	return nil, fmt.Errorf("the weights are not embedded, and %s is not in %s: put it there, or give its path to Open",
		name, strings.Join(folders, " or "))
}

// Open returns a model that reads its weights from a file, which it maps. It takes any weights that fit.
func Open(net *Net, path string) (*Model, error) { return open(net, path, fromAnySource) }

func open(net *Net, path string, check sourceCheck) (*Model, error) {
	file, err := MapOpened(os.Open(path))
	if err != nil {
		return nil, err
	}
	m, err := load(net, file.closedWhenUnused(), check)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read returns a model with any weights that fit, whatever source they were trained from.
func Read(net *Net, r io.Reader) (*Model, error) {
	file, err := net.readFile(r)
	if err != nil {
		return nil, err
	}
	return load(net, file, fromAnySource)
}

// readFile is io.ReadAll, with room from the start for a file of the net's weights, whose data begin on a cache line.
func (n *Net) readFile(r io.Reader) (*Mapping, error) {
	if mapped, ok := r.(*mappedReader); ok {
		return mapped.file.closedWhenUnused(), nil
	}
	const lengthBytes, usualHeader, counterBytes = 8, 1 << 24, 8
	start, err := io.ReadAll(io.LimitReader(r, lengthBytes))
	if err != nil || len(start) < lengthBytes {
		return &Mapping{Bytes: start}, err
	}
	header := lengthBytes + int(binary.LittleEndian.Uint64(start)%usualHeader)
	skip := -header & (cacheLine - 1)
	room := allocate(skip + header + n.bytes() + counterBytes*len(n.Weights) + bytes.MinRead)
	content := bytes.NewBuffer(append(room[skip:skip:len(room)], start...))
	_, err = content.ReadFrom(r)
	return &Mapping{Bytes: content.Bytes()}, err
}

// sourceCheck says whether weights will do, given their file's metadata.
type sourceCheck func(metadata map[string]string) error

func fromAnySource(map[string]string) error { return nil }

// checkSource is for the package's own file. Training replaces that under the generated code, and weights for a changed source may still fit.
func (n *Net) checkSource(metadata map[string]string) error {
	if source := metadata[safetensors.SourceKey]; source != "" && source != n.Source && safetensors.Stamp(metadata) != n.Approved {
		return errors.New("the embedded weights were trained from another version of the net than this package was generated from: " +
			"run go generate, or netc build")
	}
	return nil
}

func load(net *Net, file *Mapping, check sourceCheck) (*Model, error) {
	set, err := net.decode(file, check)
	if err != nil {
		return nil, err
	}
	return newModel(net, net.tables(), set), nil
}

// decode checks a weights file, and leaves in it each weight that kernels can read from there at full speed.
func (n *Net) decode(file *Mapping, check sourceCheck) (weightSet, error) {
	var parsed *safetensors.File
	var stored []safetensors.Tensor
	var err error
	file.ReadThrough(func() { parsed, stored, err = n.match(file.Bytes, check) })
	if err != nil {
		return weightSet{}, err
	}
	set := weightSet{weights: n.place(stored, file)}
	if file.isReadOnly || n.Codec != nil {
		set.file = file
	}
	if n.Codec != nil {
		file.ReadThrough(func() { err = n.Codec.takeCodes(n, &set, parsed, stored) })
	}
	return set, err
}

func (n *Net) match(content []byte, check sourceCheck) (*safetensors.File, []safetensors.Tensor, error) {
	parsed, err := safetensors.ParseWeights(content)
	if err != nil {
		return nil, nil, err
	}
	if err := check(parsed.Metadata); err != nil {
		return nil, nil, err
	}
	stored, err := parsed.Match(n.filed(&weightSet{}), n.Metadata)
	return parsed, stored, err
}

// place returns the weights of float32. The others are empty.
func (n *Net) place(stored []safetensors.Tensor, file *Mapping) tensors {
	weights := make(tensors, len(stored))
	var copied []int
	for i, t := range stored {
		switch values := t.InPlace(); {
		case n.storage(i) != nil:
			weights[i] = []float32{}
		case values == nil || n.Weights[i].IsHot && !file.suitsKernels(t.Data):
			copied = append(copied, i)
		default:
			weights[i] = values
		}
	}
	n.complete(weights)
	for _, i := range copied {
		t, size := stored[i], stored[i].DType.Size()
		file.InPieces(len(t.Data), func(from, to int) {
			safetensors.Tensor{DType: t.DType, Data: t.Data[from:to]}.Floats(weights[i][from/size : to/size])
		})
	}
	return weights
}

// suitsKernels reports whether a part of the file is as fast to read as a copy would be.
func (m *Mapping) suitsKernels(part []byte) bool { return !m.isReadOnly && isAligned(part, cacheLine) }

func isAligned(memory []byte, alignment int) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(memory)))%uintptr(alignment) == 0
}
