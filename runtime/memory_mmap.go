//go:build linux || darwin || freebsd || netbsd || dragonfly

package runtime

import (
	"os"
	goruntime "runtime"
	"syscall"
	"unsafe"
)

// mapFile returns nil if it cannot.
func mapFile(file *os.File, size int) []byte {
	mapped, _ := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
	return mapped
}

func unmapFile(mapped []byte) { _ = syscall.Munmap(mapped) } // fails only for what is not mapped

// canMap reports whether the system would give the process so many bytes more.
func canMap(bytes int) bool {
	mapped, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	return err == nil && syscall.Munmap(mapped) == nil
}

// adviseHugePages spares kernels that stream through memory a page walk at every 4 KB.
func adviseHugePages(memory []byte) {
	const madvHugepage = 14
	advise(memory, madvHugepage)
}

// dropPages frees the whole pages of some memory. Those of a file will be read again, and others will be zero.
func dropPages(memory []byte) {
	const madvDontneed = 4
	advise(memory, madvDontneed)
}

// advise gives Linux advice on the pages that lie wholly in some memory.
func advise(memory []byte, advice uintptr) {
	page, start := uintptr(os.Getpagesize()), uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	first, end := (start+page-1)/page*page, (start+uintptr(len(memory)))/page*page
	if goruntime.GOOS == "linux" && first < end {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, first, end-first, advice) // only advice
	}
	goruntime.KeepAlive(memory)
}
