package grid

import "github.com/netc/netc/passes/plan"

// Device is the card that a schedule is made for. The schedule is right on any other, and adds in the same order there.
type Device struct {
	Processors int // streaming multiprocessors

	// What each processor does in a cycle.
	Products    float64 // multiply-adds on tensor cores, between those of TF32 and of float32's accuracy
	CacheBytes  float64 // read from the second-level cache
	SharedBytes float64

	Latency plan.Cycles // of a load from the second-level cache
	Launch  plan.Cycles // what one more kernel adds to a graph
}

// H100 is the default. Its figures are estimates from NVIDIA's specifications.
var H100 = Device{Processors: 132, Products: 400, CacheBytes: 40, SharedBytes: 128, Latency: 600, Launch: 4000}

// What holds for every card from sm_80 on.
const (
	Warp      = 32 // threads
	Quad      = 4  // elements in the widest load
	sector    = 8  // elements that are fetched together
	maxShared = 96 << 10
)

// busyThreads returns how many threads hide the latency of memory.
func (d *Device) busyThreads() int { return d.Processors * 1024 }
