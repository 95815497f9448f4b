package engine

import "github.com/netc/netc/internal/commands/engine/wire"

// Time returns the seconds of one Predict, as Bench does, but spares the work of naming and timing its steps.
func (e *Engine) Time(s Stored) (float64, error) {
	reply, err := e.call(wire.Request{Op: wire.BenchPredict, Selection: wire.Selection{Set: s.id, Rows: 1}})
	return reply.Timing.Seconds, err
}
