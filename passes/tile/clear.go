package tile

import "github.com/netc/netc/passes/fuse"

// clearing is a group that sets to zero what another accumulates.
type clearing struct{ group, of *fuse.Group }

// withClears clears each accumulated tensor as late as it can: a block at a time, or else ahead of the loop that adds to it.
// It returns the clearings that must go ahead of the body's own loop.
func withClears(body []Node, in *Loop) (result []Node, hoisted []clearing) {
	for _, node := range body {
		var pending []clearing
		if node.Loop != nil {
			node.Loop.Body, pending = withClears(node.Loop.Body, node.Loop)
		} else {
			for _, g := range node.Group.Clears() {
				pending = append(pending, clearing{g, node.Group})
			}
		}
		for _, c := range pending {
			if c.join(in) {
				result = append(result, Node{Group: c.group})
			} else {
				hoisted = append(hoisted, c)
			}
		}
		result = append(result, node)
	}
	return result, hoisted
}

// join puts the clearing in a loop, which may be nil, if its turns and those of the loops around it add to a block each.
func (c clearing) join(in *Loop) bool {
	along := map[*Loop][]int{}
	for l := in; l != nil; l = l.In {
		for i, axis := range l.Along[c.of] {
			target := through(c.of.ResultMap(), axis)
			addsToBlock := target >= 0 && c.group.Domain()[target] == c.of.Domain()[axis]
			if l.spares(i) {
				addsToBlock = target == nowhere // what lies along the keys must be cleared beyond the band too
			}
			if !addsToBlock {
				return false
			}
			along[l] = append(along[l], target)
		}
	}
	for l, axes := range along {
		l.Along[c.group] = axes
	}
	return true
}
