package runtime

import (
	"syscall"
	"unsafe"
)

// This file joins the tests' copy of the runtime. It ends each region of memory at a page that faults.
func init() {
	allocate = func(elements int) []float32 {
		page := syscall.Getpagesize()
		size := (4*elements+page-1)/page*page + page
		memory, err := syscall.Mmap(-1, 0, size+page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err == nil && elements > 0 {
			err = syscall.Mprotect(memory[page:size], syscall.PROT_READ|syscall.PROT_WRITE)
		}
		if err != nil {
			panic(err)
		}
		return unsafe.Slice((*float32)(unsafe.Pointer(&memory[size-4*elements])), elements)
	}
}
