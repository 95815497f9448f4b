// Package peer runs downloaded models in other engines. It loads their libraries when it runs, and needs none of their headers.
package peer

// #cgo LDFLAGS: -ldl
import "C"

import (
	"errors"
	"unsafe"

	"github.com/netc/netc/benchmark/internal/session"
)

// Peer is an engine whose library is loaded.
type Peer struct {
	Name, Version string
	// Open runs the model in a file, on GOMAXPROCS threads.
	Open func(path string, input []byte) (session.Session, error)
}

// failure takes what a function of C returns that gives NULL for success, and otherwise a message.
func failure(message *C.char) error {
	if message == nil {
		return nil
	}
	return errors.New(C.GoString(message))
}

// cString is for a string that C does not keep.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }
