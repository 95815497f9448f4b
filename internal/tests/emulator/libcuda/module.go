//go:build libcuda

package main

import "C"

import (
	"fmt"
	"unsafe"

	"github.com/netc/netc/internal/tests/emulator"
)

type module struct {
	*emulator.Module
	context   *context
	functions map[string]handle
}

type function struct {
	*emulator.Kernel
	context    *context
	mostShared int // dynamic
}

//export cuModuleLoadDataEx
func cuModuleLoadDataEx(h *handle, image *C.char, count uint32, options *int32, values *uintptr) int32 {
	return inContext("cuModuleLoadDataEx", func(c *context) {
		m, err := emulator.Parse(C.GoString(image))
		if err == nil && m.Target > machine.Capability {
			err = fmt.Errorf("sm_%d is newer than this card", m.Target)
		}
		if err != nil {
			putString(errorLog(unsafe.Slice(options, count), unsafe.Slice(values, count)), err.Error())
		}
		check(err, invalidPTX)
		*h = register(&module{m, c, map[string]handle{}})
	})
}

// errorLog finds the caller's buffer among the compiler's options.
func errorLog(options []int32, values []uintptr) []byte {
	const logBuffer, logSize = 5, 6
	var buffer *byte
	var size uint32
	for i, option := range options {
		switch option {
		case logBuffer:
			buffer = *(**byte)(unsafe.Pointer(&values[i]))
		case logSize:
			size = uint32(values[i])
		}
	}
	return unsafe.Slice(buffer, size)
}

//export cuModuleGetFunction
func cuModuleGetFunction(h *handle, in handle, cName *C.char) int32 {
	return inContext("cuModuleGetFunction", func(*context) {
		m, name := lookup[module](in), C.GoString(cName)
		k := m.Kernel(name)
		require(k != nil, notFound)
		if m.functions[name] == 0 {
			m.functions[name] = register(&function{k, m.context, emulator.DefaultShared - k.StaticShared()})
		}
		*h = m.functions[name]
	})
}

//export cuFuncSetAttribute
func cuFuncSetAttribute(h handle, attribute, value int32) int32 {
	const mostDynamicShared = 8
	return inContext("cuFuncSetAttribute", func(*context) {
		f := lookup[function](h)
		require(attribute == mostDynamicShared && f.StaticShared()+int(value) <= emulator.MaxShared, invalidValue)
		f.mostShared = int(value)
	})
}

// kernelParams is CUDA_KERNEL_NODE_PARAMS_v2.
type kernelParams struct {
	function    handle
	grid, block [3]uint32
	shared      uint32
	params      **byte
	extra       unsafe.Pointer
	_           [2]handle // another way to name the function
}

// node checks a launch, and copies its arguments.
func (p *kernelParams) node(c *context) emulator.Node {
	f := lookup[function](p.function)
	require(f.context == c, invalidHandle)
	require(int(p.shared) <= f.mostShared && p.extra == nil && (p.params != nil || len(f.Params) == 0), invalidValue)
	launch := emulator.Launch{Shared: int(p.shared), Params: make([]byte, f.ParamBytes())}
	for axis := range p.grid {
		launch.Grid[axis] = int(p.grid[axis])
		launch.Block[axis] = int(p.block[axis])
	}
	for i, value := range unsafe.Slice(p.params, len(f.Params)) {
		copy(launch.Params[f.Params[i].Offset:], unsafe.Slice(value, f.Params[i].Size))
	}
	check(f.Check(launch), invalidValue)
	return emulator.Node{Kernel: f.Kernel, Launch: launch}
}

//export cuLaunchKernel
func cuLaunchKernel(h handle, gridX, gridY, gridZ, blockX, blockY, blockZ, shared uint32, stream handle, params **byte, extra unsafe.Pointer) int32 {
	return inContext("cuLaunchKernel", func(c *context) {
		p := kernelParams{
			function: h,
			grid:     [3]uint32{gridX, gridY, gridZ},
			block:    [3]uint32{blockX, blockY, blockZ},
			shared:   shared,
			params:   params,
			extra:    extra,
		}
		n := p.node(c)
		c.stream(stream).submit(func() error { return c.Launch(n.Kernel, n.Launch) })
	})
}
