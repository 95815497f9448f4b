// Package wire is the protocol between netc and the child process that runs a generated package.
//
// netc sends a Request and the child answers with a Reply, both in gob. What is large, such as rows or weights,
// follows its message as an attachment of plain bytes.
// The child is built from this source, so the package uses only the runtime and the standard library of Go 1.22.
package wire

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"time"
	"unsafe"

	netcrt "github.com/netc/netc/runtime"
)

// Op is what a request asks for.
type Op string

// The operations, with the fields of Request that they read and those of Reply that they set.
const (
	Targets      Op = "targets"       // sets Targets
	Load         Op = "load"          // makes the model from an attached weights file, or else from Seed, with Threads, Scratch and any Target
	Unload       Op = "unload"        // gives back the memory of the model and of any trainer
	Save         Op = "save"          // attaches the weights file, with Scratch
	BenchPredict Op = "bench-predict" // sets Timing for calls that each take Rows of Set, and with Profile for their steps
	BenchStep    Op = "bench-step"    // likewise, for training steps
)

// Request is a message from netc. Op says which fields count.
type Request struct {
	Op      Op
	Target  string
	Name    string // of a weight
	Fresh   []string
	Seed    uint64
	Threads int
	Profile bool
	Plan    Plan
	Order   Order
	Call
	Selection
	Descent
}

// Reply is a message from the child.
type Reply struct {
	Error       string
	IsCanceled  bool     // whether the error only says that an Order has stopped training
	Targets     []string // the instruction sets that the processor offers
	Set         int
	Allocates   bool
	Transferred netcrt.Transferred
	News        *News
	Ended       []netcrt.Progress // the epochs since the last News
	Timing      Timing
	Descent
}

// Timing is the result of a benchmark.
type Timing struct {
	Target  string          // the instruction set
	Threads int             // the most that a call could use
	Seconds float64         // for one call
	Steps   []time.Duration // for each of its steps
}

// Conn is one end of the connection.
type Conn struct {
	// Attachment is what is left of that of the latest message received. The next Receive skips it.
	Attachment io.LimitedReader

	writer  *bufio.Writer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// NewConn returns a connection over a pair of pipes.
func NewConn(r io.Reader, w io.Writer) *Conn {
	const pipeSize = 64 << 10
	// Given a buffered reader, gob reads nothing past the end of a message.
	reader := bufio.NewReaderSize(r, pipeSize)
	writer := bufio.NewWriterSize(w, pipeSize)
	return &Conn{io.LimitedReader{R: reader}, writer, gob.NewEncoder(writer), gob.NewDecoder(reader)}
}

// Send writes a message and its attachment, which may be nil.
func Send[M Request | Reply](c *Conn, message M, attachment []byte) error {
	if err := errors.Join(c.encoder.Encode(message), c.encoder.Encode(int64(len(attachment)))); err != nil {
		return err
	}
	netcrt.Unchanging(attachment).InPieces(len(attachment), func(from, to int) {
		_, _ = c.writer.Write(attachment[from:to]) // Flush has the error
	})
	return c.writer.Flush()
}

// Receive reads a message, up to its attachment.
func Receive[M Request | Reply](c *Conn) (message M, err error) {
	if _, err := io.Copy(io.Discard, &c.Attachment); err != nil {
		return message, err
	}
	if err := c.decoder.Decode(&message); err != nil {
		return message, err
	}
	return message, c.decoder.Decode(&c.Attachment.N)
}

// SpoolAttachment takes the whole attachment, to a file in a folder if it is large.
func (c *Conn) SpoolAttachment(folder string) (*netcrt.Mapping, error) {
	return netcrt.Spool(folder, func(w io.Writer) error {
		_, err := io.CopyN(w, &c.Attachment, c.Attachment.N)
		return err
	})
}

// Bytes returns the memory of some values that hold no pointers.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}
