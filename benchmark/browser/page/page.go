// Package page is netc's side of the page: it puts generated packages behind one interface.
package page

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"log"
	"os"
	"path/filepath"
	"reflect"
)

// Net is a generated package without its types.
type Net struct {
	Name      string
	Untrained func() io.WriterTo
	Open      func(weights []byte, examples int, values []float32) (Session, error)
}

// Session is a model with some examples.
type Session interface {
	// Run predicts the batch with that index, going round the examples.
	Run(batch, index int) error
	// Outputs returns what the last Run predicted.
	Outputs(batch int) []float32
}

// Model is the part of a generated model that is needed here.
type Model[In, Out any] interface {
	io.WriterTo
	Predict(*In, *Out) error
	PredictBatch([]In, []Out) error
}

// Package takes the functions New and Read of a package whose inputs and outputs have fixed shapes.
func Package[In, Out any, M Model[In, Out]](name string, untrained func(seed uint64) M, read func(io.Reader) (M, error)) Net {
	open := func(weights []byte, examples int, values []float32) (Session, error) {
		model, err := read(bytes.NewReader(weights))
		if err != nil {
			return nil, err
		}
		s := &typedSession[In, Out]{model, make([]In, examples), make([]Out, examples)}
		return s, fill(reflect.ValueOf(s.in), values)
	}
	return Net{name, func() io.WriterTo { return untrained(1) }, open}
}

// WriteWeights writes random weights for each net into the folder that the command line names.
func WriteWeights(nets ...Net) {
	for _, n := range nets {
		var content bytes.Buffer
		if _, err := n.Untrained().WriteTo(&content); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(os.Args[1], n.Name+".safetensors"), content.Bytes(), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

type typedSession[In, Out any] struct {
	model Model[In, Out]
	in    []In
	out   []Out
}

func (s *typedSession[In, Out]) Run(batch, index int) error {
	first := index * batch % len(s.in)
	if batch == 1 {
		return s.model.Predict(&s.in[first], &s.out[0])
	}
	return s.model.PredictBatch(s.in[first:first+batch], s.out[:batch])
}

func (s *typedSession[In, Out]) Outputs(batch int) (values []float32) {
	for number := range numbers(reflect.ValueOf(s.out[:batch])) {
		values = append(values, float32(number.Float()))
	}
	return values
}

func fill(examples reflect.Value, values []float32) error {
	count := 0
	for number := range numbers(examples) {
		if count < len(values) && number.CanFloat() {
			number.SetFloat(float64(values[count]))
		} else if count < len(values) {
			number.SetInt(int64(values[count]))
		}
		count++
	}
	if count != len(values) {
		return fmt.Errorf("the package takes %d numbers, and the ONNX model %d", count, len(values))
	}
	return nil
}

// numbers yields those within a value, in the order of memory.
func numbers(v reflect.Value) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) { walk(v, yield) }
}

func walk(v reflect.Value, yield func(reflect.Value) bool) bool {
	var parts int
	part := reflect.Value.Index
	switch v.Kind() {
	case reflect.Array, reflect.Slice:
		parts = v.Len()
	case reflect.Struct:
		parts, part = v.NumField(), reflect.Value.Field
	default:
		return yield(v)
	}
	for i := range parts {
		if !walk(part(v, i), yield) {
			return false
		}
	}
	return true
}
