package emulator

import "testing"

// A Card is what a test of kernels needs from a GPU. [Device] says what each method does.
type Card interface {
	Alloc(size int) (uint64, error)
	Write(address uint64, data []byte) error
	Read(data []byte, address uint64) error
	Launch(k *Kernel, l Launch) error
	LaunchGraph(nodes []Node) error
}

// Open returns a card whose memory lasts as long as the test.
func Open(testing.TB) Card { return NewDevice() }
