package runtime

import "unsafe"

// Address is a region plus a number of bytes.
type Address uint64

// The regions of memory that a step may use.
const (
	Weights    Address = iota << regionShift // parameters and buffers; in training also the optimiser's state
	Prepared                                 // the weights, folded and packed for prediction
	Tables                                   // constants
	Settings                                 // scalars such as the batch's size and the rate
	Scratch                                  // values that the examples share
	PerExample                               // values that have a batch axis
	Temporary                                // what is needed only to fill Prepared
	Caches                                   // what a stream has appended

	// Each thread has its own of these.
	Private      // values of which a loop holds one block
	InnerPrivate // likewise for a loop within a loop
	Sums         // the part of Scratch that a loop adds to

	// Each counts a cache line for each example that the frame has room for.
	Each Address = 1 << 35

	// Part counts the parts of Prepared and Weights, which need not lie together: in prediction each packing and then each weight.
	Part = Each

	regionShift = 60
)

func (a Address) region() Address { return a >> regionShift << regionShift }

// regions holds where each region starts.
type regions [1 << (64 - regionShift)]unsafe.Pointer

// parts holds where each part of a region starts.
type parts []unsafe.Pointer

func (f *Frame) set(region Address, memory []byte) {
	f.regions[region>>regionShift] = unsafe.Pointer(unsafe.SliceData(memory))
}

func (f *Frame) pointer(at Address) unsafe.Pointer {
	count, offset := at%(1<<regionShift)/Each, int(at%Each)
	if at < Tables {
		return unsafe.Add(f.weights[count], offset)
	}
	return unsafe.Add(f.regions[at>>regionShift], int(count)*f.capacity*cacheLine+offset)
}

// Length returns a run-time length, as a factor of an address.
func (f *Frame) Length(s Symbol) Address { return Address(f.symbols[s]) }

// Buffer is some bytes; in the PerExample region, Size of them for each example.
type Buffer struct {
	At   Address
	Size int
}

func (f *Frame) bytes(b Buffer) []byte {
	if b.At.region() == PerExample {
		b.Size *= f.capacity
	}
	return unsafe.Slice((*byte)(f.pointer(b.At)), b.Size)
}

func (f *Frame) floats(b Buffer) []float32 { return asFloats(f.bytes(b)) }
