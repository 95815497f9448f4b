package runtime

import (
	"sync/atomic"
	"syscall"
)

// lastSize is new for each region, so that Go counts an allocation.
var lastSize atomic.Pointer[int]

// This file joins the tests' copy of the runtime. It ends each region of memory at a page that faults.
func init() {
	allocate = func(bytes int) []byte {
		lastSize.Store(&bytes)
		page := syscall.Getpagesize()
		size := (bytes+page-1)/page*page + page
		memory, err := syscall.Mmap(-1, 0, size+page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err == nil && bytes > 0 {
			err = syscall.Mprotect(memory[page:size], syscall.PROT_READ|syscall.PROT_WRITE)
		}
		if err != nil {
			panic(err)
		}
		return memory[size-bytes : size : size+page]
	}
	allocateLazily = allocate
}
