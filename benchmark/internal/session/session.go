// Package session is what every engine does with a downloaded model, and the program that does it for netc.
package session

import (
	"slices"
	"time"
	"unsafe"

	"github.com/netc/netc/benchmark/internal/timing"
)

// Session is an engine that has run a model once, and is ready to be timed on it.
type Session struct {
	Output []float32
	Turns  []timing.Turn // one for each phase of the work
	Close  func() error  // frees what it holds outside Go's heap
}

// Predicting returns the session of a function that computes one output again and again.
func Predicting(predict func() error, output []float32, free func() error) (Session, error) {
	call := timing.Call(func(int) error { return predict() })
	return Session{output, []timing.Turn{call.Turn}, free}, predict()
}

// Prompt is how many of its tokens a language model is given at once. The others follow one by one.
const Prompt = 256

// Decoder is a language model with its cache.
type Decoder interface {
	// Reset empties the cache.
	Reset()
	// Feed returns the logits after the last of some more tokens. They are valid until the next call.
	Feed(tokens []int32) ([]float32, error)
}

// Decoding returns a session whose phases are the prompt and a later token. Its output is the logits of every call.
func Decoding(d Decoder, tokens []int32, free func() error) (Session, error) {
	prompt := [][]int32{tokens[:Prompt]}
	later := slices.Collect(slices.Chunk(tokens[Prompt:], 1))
	s := Session{Turns: []timing.Turn{turnAfter(d, nil, prompt), turnAfter(d, prompt, later)}, Close: free}
	for _, piece := range slices.Concat(prompt, later) {
		logits, err := d.Feed(piece)
		if err != nil {
			return s, err
		}
		s.Output = append(s.Output, logits...)
	}
	return s, nil
}

// turnAfter times some calls, which follow others that only fill the cache.
func turnAfter(d Decoder, untimed, timed [][]int32) timing.Turn {
	return func() (float64, error) {
		d.Reset()
		if err := feedAll(d, untimed); err != nil {
			return 0, err
		}
		start := time.Now()
		err := feedAll(d, timed)
		return time.Since(start).Seconds() / float64(len(timed)), err
	}
}

func feedAll(d Decoder, pieces [][]int32) error {
	for _, piece := range pieces {
		if _, err := d.Feed(piece); err != nil {
			return err
		}
	}
	return nil
}

// As returns the same memory as elements of another type.
func As[To, From any](from []From) []To {
	bytes := uintptr(len(from)) * unsafe.Sizeof(from[0])
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), bytes/unsafe.Sizeof(*new(To)))
}
