package emulator

import (
	"errors"
	"fmt"
	"math/rand/v2"
)

// A Device is a card's global memory, and runs kernels on it. It serves one goroutine at a time.
type Device struct {
	// Free is the number of bytes left to allocate.
	Free int
	// MaxBranches is how often a warp may branch before its loop counts as endless.
	MaxBranches int

	global space
	now    moment
	random *rand.Rand
	warps  [maxThreads / warpSize]warp // kept for their registers' memory
}

// NewDevice returns a card with 1 GB.
func NewDevice() *Device {
	return &Device{
		Free:        1 << 30,
		MaxBranches: 1 << 24,
		global:      space{name: "global", window: globalWindow},
		now:         hostMoment,
		random:      rand.New(rand.NewPCG(1, 2)),
	}
}

// hostMoment stamps what the host writes, since that comes before any launch that can see it.
const hostMoment moment = 1

func (d *Device) tick() moment {
	d.now++
	return d.now
}

// ErrOutOfMemory is the error of an allocation that does not fit.
var ErrOutOfMemory = errors.New("out of memory")

// Alloc returns the address of memory that was never written, aligned only as far as CUDA promises.
func (d *Device) Alloc(size int) (uint64, error) {
	if size > d.Free {
		return 0, ErrOutOfMemory
	}
	d.Free -= size
	return d.global.add(make([]byte, size), allocationAlignment), nil
}

const allocationAlignment = 256

// Map lets kernels use memory of the host, all of which counts as written.
func (d *Device) Map(host []byte) uint64 {
	address := d.global.add(host, allocationAlignment)
	r := &d.global.regions[len(d.global.regions)-1]
	r.mapped = true
	markWritten(r.cells)
	return address
}

func markWritten(cells []cell) {
	for i := range cells {
		cells[i] = cell{write: newStamp(hostMoment, 0)}
	}
}

// Release frees an allocation or ends a mapping. Its addresses are not used again.
func (d *Device) Release(address uint64) error {
	r, offset, err := d.global.find(address, 0)
	if err != nil {
		return err
	}
	if offset != 0 {
		return fmt.Errorf("%#x is not the start of an allocation", address)
	}
	if !r.mapped {
		d.Free += len(r.data)
	}
	*r = region{}
	return nil
}

// Write copies from the host.
func (d *Device) Write(address uint64, data []byte) error {
	r, offset, err := d.global.find(address, len(data))
	if err != nil {
		return err
	}
	copy(r.data[offset:], data)
	markWritten(r.cellsOf(offset, len(data)))
	return nil
}

// Read copies to the host. What was never written comes as all ones, which is a NaN.
func (d *Device) Read(data []byte, address uint64) error {
	r, offset, err := d.global.find(address, len(data))
	if err != nil {
		return err
	}
	copy(data, r.data[offset:])
	for i, c := range r.cellsOf(offset, len(data)) {
		if c.write == never {
			copy(data[i<<r.grain:], "\xff\xff\xff\xff"[:1<<r.grain])
		}
	}
	return nil
}

// Copy copies within the device. What was never written stays so.
func (d *Device) Copy(to, from uint64, size int) error {
	source, sourceOffset, err := d.global.find(from, size)
	if err != nil {
		return err
	}
	target, targetOffset, err := d.global.find(to, size)
	if err != nil {
		return err
	}
	if to < from+uint64(size) && from < to+uint64(size) {
		return fmt.Errorf("a copy of %d bytes from %#x to %#x overlaps itself", size, from, to)
	}
	source.refine(sourceOffset | targetOffset | size | 1<<target.grain)
	target.refine(1 << source.grain)
	copy(target.data[targetOffset:][:size], source.data[sourceOffset:])
	copy(target.cellsOf(targetOffset, size), source.cellsOf(sourceOffset, size))
	return nil
}
