package plan

import (
	"math"
	"slices"
)

// IsAlongPanels reports whether an operand is cut into panels along an axis.
func (k *Kernel) IsAlongPanels(axis int) bool {
	return slices.ContainsFunc(k.Operands, func(o Operand) bool { return o.Panel.Width > 0 && o.Panel.Axis == axis })
}

// WeightCost returns what it costs to bring in a line of weights, where one core reads so many bytes of them in each call.
func (m *Machine) WeightCost(bytes int) Cycles {
	switch {
	case bytes <= 2*m.CacheShare:
		return 0
	case bytes <= m.LastCache:
		return m.FarCache
	}
	return m.Memory
}

// LeastShard returns how many examples, of some work each, pay for a thread's reading all of a program's weights by itself.
func (p *Program) LeastShard(m *Machine, example Cycles) int {
	const workPerReading = 4
	weights := p.Sizes[Prepared]
	reading := m.WeightCost(weights).Times((weights - 2*m.CacheShare) / m.CacheLine) // of those that overflow the cache
	return int(math.Ceil(float64(workPerReading * reading / max(example, 1))))
}
