package engine

import (
	"errors"
	"io"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine/wire"
	"github.com/netc/netc/ir"
)

// Stored is a set that the child has a copy of.
type Stored struct {
	id, rows     int
	mixesLengths bool
}

// Store sends a set to the child. Its columns are the net's inputs, and for all but prediction its targets too.
func (e *Engine) Store(set data.Set) (Stored, error) {
	err := wire.Send(e.conn, wire.Request{Op: wire.Store, Selection: wire.Selection{Offsets: rowOffsets(set)}})
	var row []byte
	for i := 0; i < set.Rows() && err == nil; i++ {
		row = appendRow(row[:0], set, i)
		_, err = e.conn.Write(row)
	}
	reply, err := e.await(errors.Join(err, e.conn.Flush()))
	return Stored{reply.Set, set.Rows(), set.MixesLengths()}, err
}

// Predict hands the net's outputs to use, some rows at a time and in order. Those for sequences can be far larger than the data.
func (e *Engine) Predict(s Stored, use func(predictions data.Set)) error {
	const batchSize = 256
	variables := make([]*ir.Variable, len(e.model.Outputs))
	for i, output := range e.model.Outputs {
		variables[i] = output.To
	}
	for first := 0; first < s.rows; first += batchSize {
		reply, err := e.call(wire.Request{Op: wire.Predict, Selection: wire.Selection{Set: s.id, First: first, Rows: min(batchSize, s.rows-first)}})
		if err != nil {
			return err
		}
		raw, predictions := make([]byte, reply.Size), data.NewSet(variables)
		if _, err := io.ReadFull(e.conn, raw); err != nil {
			return e.crashed(err)
		}
		for len(raw) > 0 {
			raw = decodeRow(raw, predictions)
		}
		use(predictions)
	}
	return nil
}
