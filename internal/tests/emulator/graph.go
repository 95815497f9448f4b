package emulator

import (
	"cmp"
	"slices"
)

// A Node is a launch in a graph.
type Node struct {
	Kernel *Kernel
	Launch Launch
	// After are the indices of the earlier nodes that it waits for.
	After []int
}

// A span is the time that a node took.
type span struct {
	kernel     string
	start, end moment
}

// LaunchGraph runs nodes as far out of order as their edges allow. Two with no path between them must not race.
func (d *Device) LaunchGraph(nodes []Node) error {
	ancestors := ancestry(nodes)
	spans := make([]span, len(nodes))
	var done []int
	var run func(i int) error
	run = func(i int) error {
		if spans[i].end != 0 {
			return nil
		}
		for _, earlier := range slices.Backward(nodes[i].After) {
			err := run(earlier)
			if err != nil {
				return err
			}
		}
		var concurrent []span
		for _, other := range done {
			if !ancestors[i][other] {
				concurrent = append(concurrent, spans[other])
			}
		}
		start := d.tick()
		err := d.launch(nodes[i].Kernel, nodes[i].Launch, concurrent)
		spans[i] = span{nodes[i].Kernel.Name, start, d.tick()}
		done = append(done, i)
		return err
	}
	for i := range slices.Backward(nodes) {
		err := run(i)
		if err != nil {
			return err
		}
	}
	return nil
}

// ancestry says for each node which others lead to it.
func ancestry(nodes []Node) [][]bool {
	ancestors := make([][]bool, len(nodes))
	for i, n := range nodes {
		ancestors[i] = make([]bool, len(nodes))
		for _, parent := range n.After {
			ancestors[i][parent] = true
			for other, leads := range ancestors[parent][:parent] {
				ancestors[i][other] = ancestors[i][other] || leads
			}
		}
	}
	return ancestors
}

// concurrentAt returns the concurrent launch that was running at a moment, or nil.
func (b *block) concurrentAt(m moment) *span {
	if len(b.concurrent) == 0 || m < b.concurrent[0].start {
		return nil
	}
	i, _ := slices.BinarySearchFunc(b.concurrent, m, func(s span, m moment) int { return cmp.Compare(s.end, m) })
	if i == len(b.concurrent) || m < b.concurrent[i].start {
		return nil
	}
	return &b.concurrent[i]
}
