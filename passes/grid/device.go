package grid

import "github.com/netc/netc/passes/plan"

// Device is the card that a schedule is made for. The schedule is right on any other, and adds in the same order there.
type Device struct {
	Processors  int // streaming multiprocessors
	LargestTile int // in results, whose sums must fit the registers

	// What each processor does in a cycle.
	Products    float64 // multiply-adds of TF32, by mma.sync
	CacheBytes  float64 // read from the second-level cache
	SharedBytes float64

	Latency plan.Cycles // of a load from the second-level cache
	Launch  plan.Cycles // what one more kernel adds to a graph
}

// H100 is the default. Its figures are estimates from NVIDIA's specifications.
var H100 = Device{Processors: 132, LargestTile: 128 * 128, Products: 650, CacheBytes: 40, SharedBytes: 128, Latency: 600, Launch: 4000}

// What holds for every card from sm_80 on.
const (
	Warp      = 32 // threads
	Quad      = 4  // elements in the widest load
	sector    = 8  // elements that are fetched together
	line      = 32 // elements that the first-level cache serves together
	maxShared = 96 << 10
)

// busyThreads returns how many threads hide the latency of memory.
func (d *Device) busyThreads() int {
	const perProcessor = 1024
	return d.Processors * perProcessor
}
