package fuse

import (
	"slices"

	"github.com/netc/netc/ir"
)

// hastenUpdates has the update of large weights follow their gradient, if nothing else needs that.
// The gradient is then still in the cache, and the next can have its memory.
func (f *fuser) hastenUpdates() {
	readers := map[*ir.Node][]*Group{}
	for _, g := range f.groups {
		for _, rd := range g.Reads {
			readers[rd.Node] = append(readers[rd.Node], g)
		}
	}
	isUpdate := func(r Result) bool { return r.Value.IsAssignment() && r.Value.Var.Role == ir.Parameter }
	for _, g := range f.groups {
		if !g.Accumulates || g.Results[0].Value.Bytes() < f.machine.CacheShare/2 {
			continue
		}
		if users := readers[g.Results[0].Value]; len(users) == 1 && slices.ContainsFunc(users[0].Results, isUpdate) {
			users[0].born = g.born
		}
	}
}
