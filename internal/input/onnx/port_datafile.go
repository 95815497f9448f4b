package onnx

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file converts data between the names and shapes of the model and those of the net.

// FromFile converts the tensors of a data file from the names and shapes that the model declares to those of the net,
// which lead with the examples. Where the model has no batch, the file is one example, or one for each index of a
// first axis that the model fixes at 1. Tensors that are not inputs stay as they are.
func (n *Net) FromFile(tensors []safetensors.Tensor) ([]safetensors.Tensor, error) {
	var converted []safetensors.Tensor
	var shared []int // the tensors that serve every example
	rows := 1
	for _, t := range tensors {
		i := slices.IndexFunc(n.inputs, func(p *port) bool { return p.name == t.Name })
		if i < 0 {
			converted = append(converted, t)
			continue
		}
		p := n.inputs[i]
		if p.pin != nil {
			if err := p.checkPin(t); err != nil {
				return nil, err
			}
			continue
		}
		if p.supplied != nil {
			if err := p.checkSupplied(t); err != nil {
				return nil, err
			}
			continue
		}
		if p.next != "" {
			if slices.ContainsFunc(elements(t), func(v float64) bool { return v != 0 }) {
				return nil, fmt.Errorf("%q is a state, which starts at 0, but the file has other values", p.name)
			}
			continue
		}
		t, err := p.fromFile(t)
		if err != nil {
			return nil, err
		}
		rows = max(rows, t.Shape[0])
		if p.batch == unbatched && t.Shape[0] == 1 {
			shared = append(shared, len(converted))
		}
		converted = append(converted, t)
	}
	for _, i := range shared {
		converted[i].Shape[0] = rows
		converted[i].Data = slices.Repeat(converted[i].Data, rows)
	}
	return n.random.withSeeds(converted, rows), nil
}

func (p *port) checkPin(t safetensors.Tensor) error {
	for i, v := range elements(t) {
		want := p.pin[min(i, len(p.pin)-1):]
		if len(want) == 0 || v != want[0] && !(p.kind.IsFloat() && (float32(v) == float32(want[0]) || math.IsNaN(v))) {
			return fmt.Errorf("%q is pinned to other values than the file has", p.name)
		}
	}
	return nil
}

func (p *port) fromFile(t safetensors.Tensor) (safetensors.Tensor, error) {
	if p.isConverted && len(t.Shape) > 0 {
		t.Name = p.netName
		return t, nil
	}
	dropped := p.dropped()
	fits := len(t.Shape) == len(p.shape)
	for axis := 0; fits && axis < len(t.Shape); axis++ {
		fits = axis == dropped || p.shape[axis].Varies() || t.Shape[axis] == p.shape[axis].Size
	}
	if !fits {
		return t, fmt.Errorf("%q has the shape %s, but the model takes %s", p.name, safetensors.FormatShape(t.Shape), describeShape(p.declared.Builder(), p.shape))
	}
	t.Name = p.netName
	if dropped == noAxis {
		t.Shape = append([]int{1}, t.Shape...)
		return t, nil
	}
	rows := t.Shape[dropped]
	t.Data = swapped(t.Data, ir.Dims(t.Shape[:dropped]...).Len(), rows)
	t.Shape = slices.Concat([]int{rows}, t.Shape[:dropped], t.Shape[dropped+1:])
	return t, nil
}

// swapped returns a matrix of equal blocks of bytes, transposed.
func swapped(data []byte, rows, columns int) []byte {
	if rows <= 1 || columns <= 1 {
		return data
	}
	block := len(data) / rows / columns
	result := make([]byte, 0, len(data))
	for column := range columns {
		for row := range rows {
			result = append(result, data[(row*columns+column)*block:][:block]...)
		}
	}
	return result
}

// ToFile is the inverse of FromFile, for the net's outputs. Floating-point ones stay float32.
func (n *Net) ToFile(tensors []safetensors.Tensor) ([]safetensors.Tensor, error) {
	converted := slices.Clone(tensors)
	isOpen := slices.ContainsFunc(n.inputs, func(p *port) bool { return p.batchName != "" })
	for i, t := range tensors {
		if k := slices.IndexFunc(n.outputs, func(p *port) bool { return p.netName == t.Name }); k >= 0 {
			// What follows from no example, such as anchors, is there once for the whole batch.
			row := t.Data[:len(t.Data)/max(t.Shape[0], 1)]
			isOfNoExample := isOpen && n.outputs[k].batch == unbatched
			if isOfNoExample && bytes.Equal(t.Data, bytes.Repeat(row, t.Shape[0])) {
				t.Data = row
				t.Shape = append([]int{1}, t.Shape[1:]...)
			}
			var err error
			if converted[i], err = n.outputs[k].toFile(t); err != nil {
				return nil, err
			}
		}
	}
	return converted, nil
}

func (p *port) toFile(t safetensors.Tensor) (safetensors.Tensor, error) {
	rows := t.Shape[0]
	shape := slices.Clone(t.Shape[1:])
	switch dropped := p.dropped(); {
	case dropped != noAxis:
		t.Data = swapped(t.Data, rows, ir.Dims(shape[:dropped]...).Len())
		shape = slices.Insert(shape, dropped, rows)
	case p.batch != unbatched:
		outer := p.batch.outer.Size
		if p.batch.outer.Varies() {
			outer = shape[p.batch.axis] / p.batch.inner.Size
		}
		t.Data = swapped(t.Data, rows, ir.Dims(shape[:p.batch.axis]...).Len()*outer)
		shape[p.batch.axis] *= rows
	case rows > 1:
		shape = t.Shape
	}
	t.Name, t.Shape = p.name, shape
	if p.kind.IsFloat() || t.DType == p.kind {
		return t, nil
	}
	var data []byte
	for _, v := range elements(t) { // classes or truth values
		if math.IsNaN(v) {
			return t, fmt.Errorf("%q holds NaN, which is no %s; an index may be out of range", p.name, p.kind)
		}
		data = p.kind.AppendBits(data, uint64(int64(v)))
	}
	t.DType, t.Data = p.kind, data
	return t, nil
}
