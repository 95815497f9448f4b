package main

import (
	"io"
	"reflect"

	"github.com/netc/netc/examples/xor/model"
	"github.com/netc/netc/internal/engine/wire"
)

// storage is the data that the child has been sent.
type storage struct{ sets []set }

func init() {
	handlers[wire.Store] = (*child).store
	handlers[wire.Predict] = (*child).predict
}

func (c *child) store(request wire.Request) (wire.Reply, error) {
	words := make([]float32, request.Offsets[len(request.Offsets)-1]/4) // aligned for any number
	data := memory(reflect.ValueOf(words))
	_, err := io.ReadFull(c.conn, data)
	c.sets = append(c.sets, set{request.Offsets, data})
	return wire.Reply{Receipt: wire.Receipt{Set: len(c.sets) - 1}}, err
}

func (c *child) predict(request wire.Request) (wire.Reply, error) {
	in, out := make([]model.Input, request.Rows), make([]model.Output, request.Rows)
	fill(in, c.sets[request.Set], request.First)
	if err := c.model.PredictBatch(in, out); err != nil {
		return wire.Reply{}, err
	}
	eachPart(reflect.ValueOf(out), func(row reflect.Value) { c.outputs = encode(c.outputs, row) })
	return wire.Reply{Receipt: wire.Receipt{Size: len(c.outputs)}}, nil
}
