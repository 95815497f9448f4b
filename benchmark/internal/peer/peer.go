// Package peer runs downloaded models in other engines. It loads their libraries when it runs, and needs none of their headers.
package peer

// #cgo LDFLAGS: -ldl
// #include <dlfcn.h>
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

func load(library string) (unsafe.Pointer, error) {
	handle := C.dlopen(cString(library), C.RTLD_NOW)
	if handle == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	return handle, nil
}

// cString is for a string that C does not keep.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }
