//go:build !windows

package cuda

func libraryPath() string { return "libcuda.so.1" }

var linker Linker
