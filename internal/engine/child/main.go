// Command child runs one generated package for the netc command, which drives it through package wire.
//
// netc builds this source with the user's package in place of the example that it imports here,
// and leaves out train.go if the net cannot be trained. It must stay valid Go 1.22.
package main

import (
	"bytes"
	"errors"
	"io"
	"log"
	"os"
	"runtime"
	"unsafe"

	"github.com/netc/netc/examples/xor/model"
	"github.com/netc/netc/internal/engine/wire"
)

// child is the state that requests share.
type child struct {
	conn    *wire.Conn
	model   *model.Model
	threads int
	sets    []set
	outputs []byte // to follow the next reply
}

// set is rows of data. Each row is a model.Input, which targets may follow to make a model.Example.
type set struct {
	rows, rowSize int
	data          []byte
}

var handlers = map[wire.Op]func(*child, wire.Request) (wire.Reply, error){
	wire.Load:         (*child).load,
	wire.Save:         (*child).save,
	wire.Store:        (*child).store,
	wire.Predict:      (*child).predict,
	wire.BenchPredict: (*child).benchPredict,
}

func main() {
	c := child{conn: wire.NewConn(os.Stdin, os.Stdout)}
	c.serve()
}

// serve answers requests until one says to resume.
func (c *child) serve() {
	for {
		request, err := wire.Receive[wire.Request](c.conn)
		exitIfBroken(err)
		if request.Op == wire.Resume {
			return
		}
		reply, err := handlers[request.Op](c, request)
		if err != nil {
			reply.Error = err.Error()
		}
		c.send(reply)
	}
}

func (c *child) send(reply wire.Reply) {
	exitIfBroken(wire.Send(c.conn, reply))
	_, err := c.conn.Write(c.outputs)
	exitIfBroken(errors.Join(err, c.conn.Flush()))
	c.outputs = nil
}

// exitIfBroken ends the child with its connection, so that it never outlives netc.
func exitIfBroken(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (c *child) load(request wire.Request) (reply wire.Reply, err error) {
	if request.Weights == nil {
		c.model = model.New(request.Seed)
	} else if c.model, err = model.Read(bytes.NewReader(request.Weights)); err != nil {
		return reply, err
	}
	if c.threads = runtime.GOMAXPROCS(0); request.Threads > 0 {
		c.threads = min(c.threads, request.Threads)
		c.model.SetThreads(c.threads)
	}
	return reply, nil
}

func (c *child) save(wire.Request) (wire.Reply, error) {
	var file bytes.Buffer
	_, err := c.model.WriteTo(&file)
	return wire.Reply{Weights: file.Bytes()}, err
}

func (c *child) store(request wire.Request) (wire.Reply, error) {
	data := view[byte](make([]float32, request.Rows*request.RowSize/4)) // aligned for any field
	_, err := io.ReadFull(c.conn, data)
	c.sets = append(c.sets, set{request.Rows, request.RowSize, data})
	return wire.Reply{Set: len(c.sets) - 1}, err
}

func (c *child) predict(request wire.Request) (wire.Reply, error) {
	const batchSize = 256
	s := c.sets[request.Set]
	in, out := make([]model.Input, min(batchSize, s.rows)), make([]model.Output, s.rows)
	for first := 0; first < s.rows; first += batchSize {
		batch := in[:min(batchSize, s.rows-first)]
		fill(batch, s, first)
		if err := c.model.PredictBatch(batch, out[first:][:len(batch)]); err != nil {
			return wire.Reply{}, err
		}
	}
	c.outputs = view[byte](out)
	return wire.Reply{}, nil
}

// fill copies the start of each row from the first'th on, and starts over if the set runs out.
func fill[Row any](rows []Row, s set, first int) {
	for i := range rows {
		copy(view[byte](rows[i:i+1]), s.data[(first+i)%s.rows*s.rowSize:])
	}
}

// view reinterprets memory. The generated structs allow it: they hold 4-byte numbers and no padding.
func view[To, From any](s []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}
