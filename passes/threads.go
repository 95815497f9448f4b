package passes

import "github.com/netc/netc/passes/plan"

// keepOnOneCore stops threads from sharing a step for one example if moving its activations between their caches would eat the gain.
func (d *draft) keepOnOneCore() {
	const moveOne = 30 // in multiply-adds
	k, moved, seen := d.Kernel, 0, map[*buffer]bool{}
	for i, operand := range d.operands {
		if b := operand.buffer; b != nil && b.region == plan.Scratch && !seen[b] {
			moved, seen[b] = moved+min(reach(k, k.Operands[i]), b.size), true
		}
	}
	work := k.Cost * terms(k)
	if k.IsProduct() && work < usualCall+moveOne*moved {
		k.Cost = 0
	}
}
