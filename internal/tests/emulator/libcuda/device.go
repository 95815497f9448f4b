//go:build libcuda

package main

import "C"

import (
	"syscall"
	"unsafe"

	"github.com/netc/netc/internal/tests/emulator"
)

type context struct {
	*emulator.Device
	handle  handle
	streams []*stream // the default one first
	faulted bool      // as on a card, a fault fails every later call
}

func card(ordinal int32) *context {
	require(contexts != nil, notInitialized)
	require(ordinal >= 0 && int(ordinal) < len(contexts), invalidDevice)
	return contexts[ordinal]
}

//export cuInit
func cuInit(flags uint32) int32 {
	return call("cuInit", func() {
		require(flags == 0, invalidValue)
		require(machine.Cards > 0, noDevice)
		for len(contexts) < machine.Cards {
			c := &context{Device: emulator.NewDevice()}
			c.Free = machine.Memory
			c.handle = register(c)
			c.newStream()
			contexts = append(contexts, c)
		}
	})
}

//export cuDriverGetVersion
func cuDriverGetVersion(version *int32) int32 {
	return call("cuDriverGetVersion", func() { *version = int32(machine.DriverVersion) })
}

//export cuDeviceGetCount
func cuDeviceGetCount(count *int32) int32 {
	return call("cuDeviceGetCount", func() {
		require(contexts != nil, notInitialized)
		*count = int32(len(contexts))
	})
}

//export cuDeviceGet
func cuDeviceGet(device *int32, ordinal int32) int32 {
	return call("cuDeviceGet", func() {
		card(ordinal)
		*device = ordinal
	})
}

//export cuDeviceGetName
func cuDeviceGetName(name *byte, size, device int32) int32 {
	return call("cuDeviceGetName", func() {
		card(device)
		putString(unsafe.Slice(name, size), "Emulated GPU")
	})
}

// putString writes as much as fits, and a zero.
func putString(buffer []byte, text string) {
	if len(buffer) > 0 {
		buffer[copy(buffer[:len(buffer)-1], text)] = 0
	}
}

//export cuDeviceGetAttribute
func cuDeviceGetAttribute(value *int32, attribute, device int32) int32 {
	const multiprocessors, capabilityMajor, capabilityMinor, mostSharedPerBlock = 16, 75, 76, 97
	return call("cuDeviceGetAttribute", func() {
		card(device)
		answer, known := map[int32]int{
			multiprocessors:    132,
			capabilityMajor:    machine.Capability / 10,
			capabilityMinor:    machine.Capability % 10,
			mostSharedPerBlock: emulator.MaxShared,
		}[attribute]
		require(known, invalidValue)
		*value = int32(answer)
	})
}

//export cuDevicePrimaryCtxRetain
func cuDevicePrimaryCtxRetain(h *handle, device int32) int32 {
	return call("cuDevicePrimaryCtxRetain", func() { *h = card(device).handle })
}

//export cuCtxSetCurrent
func cuCtxSetCurrent(h handle) int32 {
	return call("cuCtxSetCurrent", func() {
		delete(current, syscall.Gettid())
		if h != 0 {
			current[syscall.Gettid()] = lookup[context](h)
		}
	})
}

// synchronize finishes the work of all streams.
func (c *context) synchronize() {
	for _, s := range c.streams {
		s.synchronize()
	}
}
