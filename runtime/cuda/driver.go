// Package cuda calls NVIDIA's driver without cgo.
//
// A process opens a [Card] once. Each user of it has a [Session], which owns what it allocates there.
package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

// Linker finds and calls the functions of a shared library. Its fields have the signatures of package purego,
// which this package does not import, so that only a program that wants a GPU depends on it.
type Linker struct {
	Dlopen   func(path string, mode int) (library uintptr, err error)
	Dlsym    func(library uintptr, symbol string) (function uintptr, err error)
	SyscallN func(function uintptr, args ...uintptr) (r1, r2, errno uintptr)
}

// Link says how to reach the driver on Linux. It must come before the first [Open].
func Link(l Linker) { linker = l }

// function is one of the driver's.
type function int

const (
	cuDriverGetVersion function = iota
	cuInit
	cuGetErrorString
	cuDeviceGetCount
	cuDeviceGet
	cuDeviceGetName
	cuDeviceGetAttribute
	cuDevicePrimaryCtxRetain
	cuCtxSetCurrent
	cuMemGetInfo
	cuMemAlloc
	cuMemFree
	cuMemHostAlloc
	cuMemHostGetDevicePointer
	cuMemFreeHost
	cuMemsetD8Async
	cuMemcpyHtoDAsync
	cuMemcpyDtoHAsync
	cuMemcpyDtoDAsync
	cuModuleLoadDataEx
	cuModuleGetFunction
	cuFuncSetAttribute
	cuLaunchKernel
	cuStreamCreate
	cuStreamSynchronize
	cuStreamWaitEvent
	cuEventCreate
	cuEventRecord
	cuEventQuery
	cuEventSynchronize
	cuEventDestroy
	cuGraphCreate
	cuGraphAddKernelNode
	cuGraphInstantiateWithFlags
	cuGraphDestroy
	cuGraphLaunch
	cuGraphExecDestroy
)

// symbols holds the names that cuda.h gives the functions.
var symbols = [...]string{
	cuDriverGetVersion:          "cuDriverGetVersion",
	cuInit:                      "cuInit",
	cuGetErrorString:            "cuGetErrorString",
	cuDeviceGetCount:            "cuDeviceGetCount",
	cuDeviceGet:                 "cuDeviceGet",
	cuDeviceGetName:             "cuDeviceGetName",
	cuDeviceGetAttribute:        "cuDeviceGetAttribute",
	cuDevicePrimaryCtxRetain:    "cuDevicePrimaryCtxRetain",
	cuCtxSetCurrent:             "cuCtxSetCurrent",
	cuMemGetInfo:                "cuMemGetInfo_v2",
	cuMemAlloc:                  "cuMemAlloc_v2",
	cuMemFree:                   "cuMemFree_v2",
	cuMemHostAlloc:              "cuMemHostAlloc",
	cuMemHostGetDevicePointer:   "cuMemHostGetDevicePointer_v2",
	cuMemFreeHost:               "cuMemFreeHost",
	cuMemsetD8Async:             "cuMemsetD8Async",
	cuMemcpyHtoDAsync:           "cuMemcpyHtoDAsync_v2",
	cuMemcpyDtoHAsync:           "cuMemcpyDtoHAsync_v2",
	cuMemcpyDtoDAsync:           "cuMemcpyDtoDAsync_v2",
	cuModuleLoadDataEx:          "cuModuleLoadDataEx",
	cuModuleGetFunction:         "cuModuleGetFunction",
	cuFuncSetAttribute:          "cuFuncSetAttribute",
	cuLaunchKernel:              "cuLaunchKernel",
	cuStreamCreate:              "cuStreamCreate",
	cuStreamSynchronize:         "cuStreamSynchronize",
	cuStreamWaitEvent:           "cuStreamWaitEvent",
	cuEventCreate:               "cuEventCreate",
	cuEventRecord:               "cuEventRecord",
	cuEventQuery:                "cuEventQuery",
	cuEventSynchronize:          "cuEventSynchronize",
	cuEventDestroy:              "cuEventDestroy_v2",
	cuGraphCreate:               "cuGraphCreate",
	cuGraphAddKernelNode:        "cuGraphAddKernelNode_v2",
	cuGraphInstantiateWithFlags: "cuGraphInstantiateWithFlags",
	cuGraphDestroy:              "cuGraphDestroy",
	cuGraphLaunch:               "cuGraphLaunch",
	cuGraphExecDestroy:          "cuGraphExecDestroy",
}

// Constants of cuda.h.
const (
	errorOutOfMemory = 2
	errorNotReady    = 600

	attributeCapabilityMajor = 75
	attributeCapabilityMinor = 76
	attributeDynamicShared   = 8

	jitErrorLog      = 5
	jitErrorLogBytes = 6

	hostPortable       = 1
	hostDeviceMap      = 2
	streamNonBlocking  = 1
	eventDisableTiming = 2
)

// kernelNodeParams is CUDA_KERNEL_NODE_PARAMS_v2.
type kernelNodeParams struct {
	function    Kernel
	grid, block [3]uint32
	sharedBytes uint32
	params      *unsafe.Pointer
	_, _, _     uintptr // extra, kern and ctx
}

// oldestDriver is the first that has all the functions: CUDA 12.0, as cuDriverGetVersion spells it.
const oldestDriver = 12000

var (
	addresses  [len(symbols)]uintptr
	loadDriver = sync.OnceValue(findFunctions)
)

func findFunctions() error {
	const bindNow = 2 // RTLD_NOW
	if linker.Dlopen == nil || unsafe.Sizeof(uintptr(0)) < 8 {
		return errors.New("a GPU can be used only on Linux and Windows, with a 64-bit x86 or Arm processor")
	}
	library, err := linker.Dlopen(libraryPath(), bindNow)
	if err != nil {
		return fmt.Errorf("a GPU needs NVIDIA's driver, which was not found: %w", err)
	}
	var missing error
	for f, symbol := range symbols {
		if addresses[f], err = linker.Dlsym(library, symbol); err != nil {
			missing = fmt.Errorf("NVIDIA's driver lacks %s; upgrade it to release 525 or later", symbol)
		}
	}
	if addresses[cuDriverGetVersion] == 0 {
		return missing
	}
	version := new(caller).integer(cuDriverGetVersion)
	if version < oldestDriver {
		return fmt.Errorf("NVIDIA's driver is for CUDA %d.%d, but 12.0 is needed; upgrade it to release 525 or later", version/1000, version%1000/10)
	}
	return missing
}
