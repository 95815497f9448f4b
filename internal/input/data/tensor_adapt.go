package data

import (
	"bytes"
	"io"

	"github.com/netc/netc/runtime/safetensors"
)

// Adapter renames and rearranges all the tensors of a file.
type Adapter func([]safetensors.Tensor) ([]safetensors.Tensor, error)

// adaptArrays reads the arrays of numbers whole, and adapts them. Any others stay as they are.
func adaptArrays(tensors []tensor, adapt Adapter) ([]tensor, error) {
	var numbers []safetensors.Tensor
	var others []tensor
	for _, t := range tensors {
		a, err := t.open()
		if err != nil || a.letters > 0 {
			others = append(others, t)
			continue
		}
		whole := safetensors.Tensor{Name: t.name, DType: a.dtype, Shape: a.shape}
		if whole.Data, err = io.ReadAll(io.LimitReader(a.elements, int64(a.size()))); err == nil {
			err = whole.Check()
		}
		if err != nil {
			return nil, err
		}
		a.toLittleEndian(whole.Data)
		numbers = append(numbers, whole)
	}
	adapted, err := inMemory(adapt(numbers))
	return append(adapted, others...), err
}

func inMemory(adapted []safetensors.Tensor, err error) ([]tensor, error) {
	var tensors []tensor
	for _, t := range adapted {
		tensors = append(tensors, tensor{t.Name, func() (*array, error) {
			return &array{shape: t.Shape, dtype: t.DType, elements: bytes.NewReader(t.Data)}, nil
		}})
	}
	return tensors, err
}

func adaptFile(r io.Reader, adapt Adapter) ([]safetensors.Tensor, error) {
	all, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Parse(all)
	if err != nil {
		return nil, err
	}
	return adapt(file.Tensors)
}
