package engine

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// Stored is rows that the child keeps: in memory or, if they are many, on disk.
type Stored struct {
	id, rows     int
	variables    []*ir.Variable
	digest       string
	mixesLengths bool // whether the rows differ in a run-time length
	isShort      bool // whether some row is below the bound of one
}

// Len returns the number of rows.
func (s Stored) Len() int { return s.rows }

// Digest differs between sets that differ in a value or in the order of their rows.
func (s Stored) Digest() string { return s.digest }

// Store sends a set to the child. Its columns are the net's inputs, and for all but prediction its targets too.
func (e *Engine) Store(set data.Set) (Stored, error) {
	return e.StoreChunks(func(yield func(data.Set, error) bool) { yield(set, nil) })
}

// StoreChunks is Store for a set that comes in parts.
func (e *Engine) StoreChunks(chunks iter.Seq2[data.Set, error]) (s Stored, err error) {
	var raw []byte
	var firstRow data.Set
	digest := sha256.New()
	for chunk, err := range chunks {
		if err != nil {
			return s, err
		}
		selection := wire.Selection{First: s.rows, Rows: chunk.Rows(), Scratch: e.scratch}
		raw, selection.Ends = encodeRows(raw, chunk, elementOf)
		if s.rows == 0 {
			s.variables = chunk.Variables()
			firstRow = chunk.Pick([]int{0})
		} else if !varies(chunk) {
			selection.Ends = nil // the child has the size from the first chunk
		}
		digest.Write(widened(raw, chunk))
		reply, err := e.callWith(wire.Request{Op: wire.Store, Selection: selection}, raw)
		if err != nil {
			return s, err
		}
		s.id = reply.Set
		s.rows += chunk.Rows()
		s.mixesLengths = s.mixesLengths || !chunk.HasLengthsOf(firstRow)
		s.isShort = s.isShort || !chunk.ReachesBounds()
	}
	s.digest = fmt.Sprintf("%.16x", digest.Sum(nil))
	return s, nil
}

// Split holds out a fraction of the rows. They are drawn at random, since files are often sorted, but depend
// only on how many there are, so that runs can be compared and a continued run never trains on them.
func (e *Engine) Split(s Stored, fraction float64) (kept, heldOut Stored, err error) {
	count := int(math.Round(fraction * float64(s.rows)))
	if count < 1 || count >= s.rows {
		return kept, heldOut, fmt.Errorf("holding out %g of %d rows leaves nothing to train or to test on", fraction, s.rows)
	}
	if heldOut, err = e.draw(s, 0, count); err == nil {
		kept, err = e.draw(s, count, s.rows-count)
	}
	return kept, heldOut, err
}

// Sample returns at most count rows, drawn at random but always the same.
func (e *Engine) Sample(s Stored, count int) (Stored, error) {
	return e.draw(s, 0, min(count, s.rows))
}

func (e *Engine) draw(s Stored, first, rows int) (Stored, error) {
	reply, err := e.call(wire.Request{Op: wire.Draw, Selection: wire.Selection{Set: s.id, First: first, Rows: rows}})
	s.id = reply.Set
	s.rows = rows
	s.digest = fmt.Sprintf("%s[%d:%d]", s.digest, first, first+rows)
	return s, err
}

// Pick returns some rows of a set, in the order given.
func (e *Engine) Pick(s Stored, rows []int32) (Stored, error) {
	numbers := wire.Bytes(rows)
	reply, err := e.callWith(wire.Request{Op: wire.Pick, Selection: wire.Selection{Set: s.id, Rows: len(rows)}}, numbers)
	s.id = reply.Set
	s.rows = len(rows)
	s.digest = fmt.Sprintf("%s[%.16x]", s.digest, sha256.Sum256(numbers))
	return s, err
}

// Predictions yields the net's outputs, and after them any targets that were stored, some rows at a time and in order.
func (e *Engine) Predictions(s Stored) iter.Seq2[data.Set, error] {
	return e.predictions(s, wire.Call{Method: wire.PredictMethod}, s.variables[len(e.model.Inputs):])
}

// PredictionsWithInputs is Predictions with the inputs too.
func (e *Engine) PredictionsWithInputs(s Stored) iter.Seq2[data.Set, error] {
	return e.predictions(s, wire.Call{Method: wire.PredictMethod, EchoesInputs: true}, s.variables)
}

func (e *Engine) predictions(s Stored, call wire.Call, echoed []*ir.Variable) iter.Seq2[data.Set, error] {
	const batchValues, leastRows, mostRows = 1 << 20, 16, 4096
	outputs := ir.Assigned(e.model.Outputs)
	size := min(max(batchValues/data.NewSet(slices.Concat(outputs, s.variables)).Width(), leastRows), mostRows)
	returned := append(outputs, echoed...)
	return func(yield func(data.Set, error) bool) {
		for first := 0; first < s.rows; first += size {
			rows := wire.Selection{Set: s.id, First: first, Rows: min(size, s.rows-first)}
			batch, err := e.predict(call, rows, returned)
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

func (e *Engine) predict(call wire.Call, rows wire.Selection, returned []*ir.Variable) (data.Set, error) {
	raw, err := fetch[byte](e, wire.Request{Op: wire.Predict, Call: call, Selection: rows})
	return decodeRows(raw, returned), err
}
