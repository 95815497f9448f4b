package plan

import (
	"math"

	"github.com/netc/netc/ir"
)

// Cycles is the time of one core. Every estimate of cost is in it.
type Cycles float64

// Times returns the cost of doing something so many times.
func (c Cycles) Times(count int) Cycles { return c * Cycles(count) }

// Machine is all that the passes know of the processor that they plan for. Sizes are in bytes.
type Machine struct {
	IsGPU bool // package grid divides each kernel among threads, so it needs no blocks and no packed operands

	Vector     int // the widest
	CacheLine  int
	CacheWay   int // addresses this far apart compete for one set of the first-level cache
	CacheShare int // what one operand may take of the second-level cache
	LastCache  int // what a model may take of the last level

	TileRows, TileVectors int // the usual register tile of a matrix product

	VectorCosts

	Latency      Cycles // of an addition
	TileOverhead Cycles // to start and end a register tile
	StepOverhead Cycles // to start a kernel
	Meeting      Cycles // for threads to wait for each other, where their cores are far apart

	// Go cannot preempt assembly, so calls must be short. They are also what threads share out.
	UsualCall, LongestCall Cycles
}

// VectorCosts is what one whole vector costs.
type VectorCosts struct {
	Arithmetic Cycles // one instruction, such as a multiply-add
	Function   Cycles // such as exp, or a division
	SumOfLanes Cycles
	Transpose  Cycles

	Load      Cycles // in a tile; some cores start two a cycle, others one
	Alternate Cycles // more, to load every other element
	Gather    Cycles // more, to load each element from a place of its own

	// To move it to or from each level of memory.
	Cache, FarCache, Memory, OtherCore Cycles
}

// CPU stands for every target, so that they can share a plan. It is a recent x86 core with AVX-512.
var CPU = Machine{
	Vector: 64, CacheLine: 64, CacheWay: 4 << 10, CacheShare: 512 << 10, LastCache: 16 << 20,
	TileRows: 6, TileVectors: 4,
	VectorCosts: VectorCosts{
		Arithmetic: 0.5, Function: 8, SumOfLanes: 8, Transpose: 4,
		Load: 0.75, Alternate: 2, Gather: 12,
		Cache: 2, FarCache: 3, Memory: 8, OtherCore: 15,
	},
	Latency: 4, TileOverhead: 8, StepOverhead: 150, Meeting: 1500,
	UsualCall: 32 << 10, LongestCall: 256 << 10,
}

// GPU stands for NVIDIA's cards, where a vector is a warp.
var GPU = Machine{
	IsGPU:  true,
	Vector: 128, CacheLine: EachBytes, CacheWay: 1 << 30, CacheShare: 256 << 20, LastCache: math.MaxInt,
	TileRows: 64, TileVectors: 1,
	VectorCosts: VectorCosts{Arithmetic: 0.5, Function: 8, Cache: 2},
}

// Lanes returns how many numbers a vector computes on.
func (m *Machine) Lanes() int { return m.Vector / ir.Float.Size() }

// PerLane returns one element's share of a vector's cost.
func (m *Machine) PerLane(vector Cycles) Cycles { return vector / Cycles(m.Lanes()) }

// Cost returns what an operation takes for one vector, without its loads.
func (m *Machine) Cost(op ir.Op) Cycles {
	switch op {
	case ir.Const, ir.Read, ir.View, ir.Pack, ir.Arrange, ir.Copy, ir.Store:
		return 0
	case ir.Exp, ir.Log, ir.Tanh, ir.Sigmoid, ir.Softplus, ir.Erf, ir.Sin, ir.Cos, ir.Sqrt, ir.Div, ir.Rem, ir.Pow, ir.Gather:
		return m.Function
	}
	return m.Arithmetic
}

// PanelWidth returns the columns of the widest tile of a matrix product, into which weights are cut.
func (m *Machine) PanelWidth() int { return m.TileVectors * m.Lanes() }

// RowGrain returns a number of rows that the usual tile divides, as do the taller and shorter ones of other widths.
func (m *Machine) RowGrain() int { return m.TileVectors * m.TileRows }

// MaxDepth returns the longest sum that a kernel takes in one go: a panel of its weights, and the next, stay in the cache.
func (m *Machine) MaxDepth() int { return 3 * m.MaxBatchDepth() }

// MaxBatchDepth is MaxDepth for a sum over the batch, where both operands are new at every step.
func (m *Machine) MaxBatchDepth() int {
	if m.IsGPU {
		return math.MaxInt / 64 // its schedule splits long sums
	}
	const panels = 4 // in the cache at once: of both operands, the present one and the next
	return m.CacheShare / panels / (m.TileVectors * m.Vector)
}

// Stagger lengthens the distance between runs of memory that are walked side by side,
// if so many of them would crowd into the same sets of the cache.
func (m *Machine) Stagger(distance, runs int) int {
	const perSet = 8 // the ways of the usual cache
	if period := m.CacheWay * perSet / max(runs, perSet); distance%period != 0 {
		return distance
	}
	if runs <= perSet {
		return distance + 5*m.CacheLine // far enough for the loads of one not to wait on the stores to another
	}
	return distance + m.CacheLine
}
