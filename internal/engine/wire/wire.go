// Package wire is the protocol between netc and the child process that runs a generated package.
//
// netc sends a Request and the child answers with a Reply, both in gob.
// The child is built from this source, so the package uses only the standard library of Go 1.22.
package wire

import (
	"bufio"
	"encoding/gob"
	"io"
	"time"
)

// Op is what a request asks for.
type Op string

// The operations, with the fields of Request that they read and those of Reply that they set.
const (
	Load         Op = "load"          // makes the model from Weights, or else from Seed, with Threads
	Save         Op = "save"          // sets Weights
	Loss         Op = "loss"          // sets Loss, the mean over Set
	Fit          Op = "fit"           // trains on Set with Seed and Epochs; replies with Progress, and at last without
	Resume       Op = "resume"        // continues Fit, which serves other requests after each Progress until this one
	BenchPredict Op = "bench-predict" // sets Timing for calls that each take Rows of Set, and with Profile for their steps
	BenchStep    Op = "bench-step"    // likewise, for training steps
)

// Request is a message from netc. Op says which fields count.
type Request struct {
	Op              Op
	Weights         []byte
	Seed            uint64
	Threads, Epochs int
	Profile         bool
	Selection
}

// Reply is a message from the child.
type Reply struct {
	Error   string
	Weights []byte
	Receipt
	Loss     float32
	Progress *Progress
	Timing   Timing
}

// Progress has the fields of a generated package's Progress.
type Progress struct {
	Epoch, Epochs, Done, Examples int
	Loss                          float32
}

// Timing is the result of a benchmark.
type Timing struct {
	Target  string          // the instruction set
	Threads int             // the most that a call could use
	Seconds float64         // for one call
	Steps   []time.Duration // for each of its steps
}

// Conn is one end of the connection. Raw rows go through its Read and Write, and need a Flush.
type Conn struct {
	*bufio.ReadWriter
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// NewConn returns a connection over a pair of pipes.
func NewConn(r io.Reader, w io.Writer) *Conn {
	const pipeSize = 64 << 10
	// Given a buffered reader, gob reads nothing past the end of a message.
	buffered := bufio.NewReadWriter(bufio.NewReaderSize(r, pipeSize), bufio.NewWriterSize(w, pipeSize))
	return &Conn{buffered, gob.NewEncoder(buffered), gob.NewDecoder(buffered)}
}

// Send writes a message and flushes it.
func Send[M Request | Reply](c *Conn, message M) error {
	if err := c.encoder.Encode(message); err != nil {
		return err
	}
	return c.Flush()
}

// Receive reads a message.
func Receive[M Request | Reply](c *Conn) (M, error) {
	var message M
	err := c.decoder.Decode(&message)
	return message, err
}
