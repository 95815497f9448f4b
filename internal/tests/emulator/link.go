//go:build linux && (amd64 || arm64)

package emulator

import (
	"github.com/ebitengine/purego"

	"github.com/netc/netc/runtime/cuda"
)

func init() {
	cuda.Link(cuda.Linker{Dlopen: purego.Dlopen, Dlsym: purego.Dlsym, SyscallN: purego.SyscallN})
}
