package cuda

import (
	"fmt"
	"unsafe"
)

// caller makes calls until one fails. It lies on the heap, where the driver's pointers to its fields stay valid.
type caller struct {
	err     error
	args    [11]uintptr
	results [2]uint64
	lent    []unsafe.Pointer // what else the next call is given pointers to
}

// Failed reports whether a call has failed, so that the results of later ones are zero.
func (c *caller) Failed() bool { return c.err != nil }

// Err returns the first failure, or nil.
func (c *caller) Err() error { return c.err }

// Fail has the calls that follow do nothing, unless an earlier failure has that effect already. It ignores nil.
func (c *caller) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// lend returns a pointer as an argument, and keeps its memory alive and off the stack for the next call.
func (c *caller) lend(p unsafe.Pointer) uintptr {
	c.lent = append(c.lent, p)
	return uintptr(p)
}

func (c *caller) lendBytes(data []byte) uintptr {
	return c.lend(unsafe.Pointer(unsafe.SliceData(data)))
}

func (c *caller) lendString(text string) uintptr { return c.lendBytes([]byte(text + "\x00")) }

// result returns where a function is to put its i'th result, which is 0 until then.
func (c *caller) result(i int) uintptr {
	c.results[i] = 0
	return c.lend(unsafe.Pointer(&c.results[i]))
}

// status calls a function whatever has happened before, and returns its CUresult.
func (c *caller) status(f function, args ...uintptr) int32 {
	code, _, _ := linker.SyscallN(addresses[f], c.args[:copy(c.args[:], args)]...)
	c.reclaim()
	return int32(code)
}

func (c *caller) reclaim() {
	clear(c.lent)
	c.lent = c.lent[:0]
}

// check fails unless a function's status is success.
func (c *caller) check(f function, status int32) {
	if status != 0 && c.err == nil {
		c.err = fmt.Errorf("the GPU failed: %s (error %d in %s)", c.describe(status), status, symbols[f])
	}
}

func (c *caller) call(f function, args ...uintptr) {
	if c.Failed() {
		c.reclaim()
		return
	}
	c.check(f, c.status(f, args...))
}

// create returns what a function stores through its first parameter. The arguments are the others.
func (c *caller) create(f function, args ...uintptr) uintptr {
	all := [len(c.args)]uintptr{c.result(0)}
	c.call(f, all[:1+copy(all[1:], args)]...)
	return uintptr(c.results[0])
}

// integer is create for an int of C.
func (c *caller) integer(f function, args ...uintptr) int { return int(int32(c.create(f, args...))) }

// created returns the address that a function has stored as its first result.
func (c *caller) created() *byte { return *(**byte)(unsafe.Pointer(&c.results[0])) }

func (c *caller) describe(status int32) string {
	if c.status(cuGetErrorString, uintptr(status), c.result(0)) != 0 {
		return "unknown error"
	}
	return goString(c.created())
}

func goString(text *byte) string {
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(text, length))
}
