package cuda

import (
	"os"
	"syscall"
)

// libraryPath is absolute, or Windows would look in the working directory too.
func libraryPath() string { return os.Getenv("SystemRoot") + `\System32\nvcuda.dll` }

// On Windows the standard library is enough.
var linker = Linker{
	Dlopen: func(path string, _ int) (uintptr, error) {
		library, err := syscall.LoadLibrary(path)
		return uintptr(library), err
	},
	Dlsym: func(library uintptr, symbol string) (uintptr, error) {
		return syscall.GetProcAddress(syscall.Handle(library), symbol)
	},
	SyscallN: func(function uintptr, args ...uintptr) (uintptr, uintptr, uintptr) {
		r1, r2, errno := syscall.SyscallN(function, args...)
		return r1, r2, uintptr(errno)
	},
}
