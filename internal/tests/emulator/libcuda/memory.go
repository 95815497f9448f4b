//go:build libcuda

package main

// #include <stdlib.h>
import "C"

import (
	"bytes"
	"slices"
	"unsafe"
)

// A pinned block is host memory that the cards read and write while the host goes on.
type pinned struct {
	data     []byte
	mappings map[*context]uint64
}

var pinnedBlocks []*pinned

// findPinned returns the block that a pointer is in, or nil.
func findPinned(host unsafe.Pointer) (block *pinned, offset uintptr) {
	for _, block := range pinnedBlocks {
		offset := uintptr(host) - uintptr(unsafe.Pointer(&block.data[0]))
		if offset < uintptr(len(block.data)) {
			return block, offset
		}
	}
	return nil, 0
}

// hostBytes views host memory, and reports whether it is pinned.
func hostBytes(host unsafe.Pointer, size uintptr) (data []byte, isPinned bool) {
	block, offset := findPinned(host)
	require(block == nil || offset+size <= uintptr(len(block.data)), invalidValue)
	return unsafe.Slice((*byte)(host), size), block != nil
}

//export cuMemGetInfo_v2
func cuMemGetInfo_v2(free, total *uintptr) int32 {
	return inContext("cuMemGetInfo", func(c *context) {
		*free = uintptr(c.Free)
		*total = uintptr(machine.Memory)
	})
}

//export cuMemAlloc_v2
func cuMemAlloc_v2(address *uint64, size uintptr) int32 {
	return inContext("cuMemAlloc", func(c *context) {
		require(int(size) > 0, invalidValue)
		allocation, err := c.Alloc(int(size))
		require(err == nil, outOfMemory)
		*address = allocation
	})
}

//export cuMemFree_v2
func cuMemFree_v2(address uint64) int32 {
	return inContext("cuMemFree", func(c *context) {
		c.synchronize()
		check(c.Release(address), invalidValue)
	})
}

//export cuMemHostAlloc
func cuMemHostAlloc(host *unsafe.Pointer, size uintptr, _ uint32) int32 {
	return inContext("cuMemHostAlloc", func(*context) {
		require(size > 0, invalidValue)
		*host = C.aligned_alloc(256, C.size_t(size+255)&^255)
		require(*host != nil, outOfMemory)
		data := unsafe.Slice((*byte)(*host), size)
		for i := range data {
			data[i] = 0xff // the driver does not promise zeros
		}
		pinnedBlocks = append(pinnedBlocks, &pinned{data, map[*context]uint64{}})
	})
}

//export cuMemHostGetDevicePointer_v2
func cuMemHostGetDevicePointer_v2(address *uint64, host unsafe.Pointer, flags uint32) int32 {
	return inContext("cuMemHostGetDevicePointer", func(c *context) {
		block, offset := findPinned(host)
		require(block != nil && flags == 0, invalidValue)
		if block.mappings[c] == 0 {
			block.mappings[c] = c.Map(block.data)
		}
		*address = block.mappings[c] + uint64(offset)
	})
}

//export cuMemFreeHost
func cuMemFreeHost(host unsafe.Pointer) int32 {
	return inContext("cuMemFreeHost", func(c *context) {
		block, offset := findPinned(host)
		require(block != nil && offset == 0, invalidValue)
		c.synchronize()
		for user, address := range block.mappings {
			check(user.Release(address), invalidValue)
		}
		pinnedBlocks = slices.DeleteFunc(pinnedBlocks, func(other *pinned) bool { return other == block })
		C.free(host)
	})
}

//export cuMemsetD8Async
func cuMemsetD8Async(address uint64, value uint8, size uintptr, stream handle) int32 {
	return inContext("cuMemsetD8Async", func(c *context) {
		c.stream(stream).submit(func() error { return c.Write(address, bytes.Repeat([]byte{value}, int(size))) })
	})
}

// Memory that is not pinned is staged before the call returns.
//
//export cuMemcpyHtoDAsync_v2
func cuMemcpyHtoDAsync_v2(address uint64, host unsafe.Pointer, size uintptr, stream handle) int32 {
	return inContext("cuMemcpyHtoDAsync", func(c *context) {
		data, isPinned := hostBytes(host, size)
		if !isPinned {
			data = slices.Clone(data)
		}
		c.stream(stream).submit(func() error { return c.Write(address, data) })
	})
}

// A copy to memory that is not pinned is over when the call returns.
//
//export cuMemcpyDtoHAsync_v2
func cuMemcpyDtoHAsync_v2(host unsafe.Pointer, address uint64, size uintptr, stream handle) int32 {
	return inContext("cuMemcpyDtoHAsync", func(c *context) {
		data, isPinned := hostBytes(host, size)
		s := c.stream(stream)
		s.submit(func() error { return c.Read(data, address) })
		if !isPinned {
			s.synchronize()
		}
	})
}

//export cuMemcpyDtoDAsync_v2
func cuMemcpyDtoDAsync_v2(to, from uint64, size uintptr, stream handle) int32 {
	return inContext("cuMemcpyDtoDAsync", func(c *context) {
		c.stream(stream).submit(func() error { return c.Copy(to, from, int(size)) })
	})
}
