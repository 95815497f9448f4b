// Package naming gives weights their names, such as block.0.weight, from the tree of calls that declares them.
//
// All passes over a net build the same tree, because a child is known by the place that makes it.
// Names come last, since whether a call is numbered depends on the calls after it.
package naming

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// Owner is a node of the tree: the net, a call, or at a leaf one weight. The zero Owner is a root.
type Owner struct {
	Weight *ir.Variable // of a leaf, once it is declared

	parent  *Owner
	key     Visit
	ordinal int32 // among its peers
	group   Group
	seenIn  *Pass // the last that has come to a weight within it

	members []*Owner // the children that hold weights, in the order in which they got them
	index   *memberIndex
}

// memberIndex saves searching through the members, where they are many.
type memberIndex struct {
	byVisit map[Visit]*Owner
	byGroup map[Group][]*Owner
}

const mostUnindexed = 8

// Visit is one run of a call or a declaration within its owner.
type Visit struct {
	Site  int32 // an offset in the file
	Count int32
	Part  int32 // tells apart the several owners that one run makes
}

// Group is the owners that share a name and are told apart by numbers.
type Group struct {
	Name   string
	Kind   Kind
	Looped bool // numbered even when alone
}

// Kind says where the name of a group comes from.
type Kind uint8

// The kinds.
const (
	Statement Kind = iota // what a statement assigns
	Explicit              // given by name:, and never numbered
	Leaf                  // a declared weight
)

// Named returns the group that a name: option asks for.
func Named(name string) Group {
	const mostBytes = 1000
	if len(name) > mostBytes {
		panic(fault.Newf("a name may have at most %d bytes", mostBytes))
	}
	unprintable := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) })
	if unprintable || name != "" && slices.Contains(strings.Split(name, "."), "") {
		panic(fault.Newf("the name %q must be words or numbers joined by dots", name))
	}
	return Group{Name: name, Kind: Explicit}
}

// Name returns the name of the owner's group.
func (o *Owner) Name() string { return o.group.Name }

// Child returns the owner for a visit. It joins the tree only when a pass reaches a weight within it.
func (o *Owner) Child(v Visit, g Group) *Owner {
	if known := o.member(v); known != nil {
		return known
	}
	return &Owner{parent: o, group: g, key: v}
}

func (o *Owner) member(v Visit) *Owner {
	if o.index != nil {
		return o.index.byVisit[v]
	}
	for _, member := range o.members {
		if member.key == v {
			return member
		}
	}
	return nil
}

// peers returns the members that are numbered together with those of a group, inside a loop and outside.
func (o *Owner) peers(g Group) (found []*Owner) {
	if o.index != nil {
		return o.index.byGroup[g.unlooped()]
	}
	for _, member := range o.members {
		if member.group.unlooped() == g.unlooped() {
			found = append(found, member)
		}
	}
	return found
}

func (g Group) unlooped() Group { return Group{Name: g.Name, Kind: g.Kind} }

func (o *Owner) enrol(member *Owner) {
	member.ordinal = int32(len(o.peers(member.group)))
	o.members = append(o.members, member)
	if len(o.members) <= mostUnindexed {
		return
	}
	unindexed := o.members[len(o.members)-1:]
	if o.index == nil {
		o.index, unindexed = &memberIndex{map[Visit]*Owner{}, map[Group][]*Owner{}}, o.members
	}
	for _, m := range unindexed {
		o.index.byVisit[m.key] = m
		o.index.byGroup[m.group.unlooped()] = append(o.index.byGroup[m.group.unlooped()], m)
	}
}

func (o *Owner) label() string {
	if o.group.Kind != Explicit && (o.group.Looped || len(o.parent.peers(o.group)) > 1) {
		return dotted(o.group.Name, strconv.Itoa(int(o.ordinal)))
	}
	return o.group.Name
}

// String returns the prefix of the weights below o. A call in a loop that has none is numbered by its turn.
func (o *Owner) String() string {
	switch {
	case o.parent == nil:
		return ""
	case o.seenIn != nil:
		return dotted(o.parent.String(), o.label())
	case o.group.Looped:
		return dotted(o.parent.String(), dotted(o.group.Name, strconv.Itoa(int(o.key.Count-1))))
	}
	return dotted(o.parent.String(), o.group.Name)
}

func dotted(prefix, name string) string {
	if prefix == "" || name == "" {
		return prefix + name
	}
	return prefix + "." + name
}

// Weights yields the weights below o, with their names as seen from o.
func (o *Owner) Weights() iter.Seq2[string, *ir.Variable] {
	return func(yield func(string, *ir.Variable) bool) { o.walk("", yield) }
}

func (o *Owner) walk(name string, yield func(string, *ir.Variable) bool) bool {
	if o.Weight != nil {
		return yield(name, o.Weight)
	}
	return !slices.ContainsFunc(o.members, func(member *Owner) bool { return !member.walk(dotted(name, member.label()), yield) })
}
