package runtime

import "syscall"

// adviseHugePages spares kernels that stream through memory a page walk at every 4 KB.
func adviseHugePages(memory []byte) {
	const madvHugepage = 14
	_ = syscall.Madvise(memory, madvHugepage) // only advice
}
