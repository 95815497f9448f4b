package elaborate

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// owner is a node of the tree that names the weights: the net, a call, or at a leaf one weight.
// Both passes build the same tree, because a child is known by the place that makes it.
// Names come last, since whether a call is numbered depends on the calls after it.
type owner struct {
	parent   *owner
	key      visit
	group    group
	children map[visit]*owner

	members []*owner      // the children that hold weights, in the order in which they got them
	counts  map[group]int // of members
	ordinal int           // among the members of its group

	variable *ir.Variable // of a leaf
	declarer *frame
	pos      dsl.Pos
}

// visit is one run of a call or a declaration within a frame.
type visit struct {
	site  dsl.Pos
	count int
	part  int // for an array of neurons, where a block of them starts
}

// group is the owners that share a name and are told apart by numbers.
type group struct {
	name   string
	kind   groupKind
	looped bool // numbered even when alone
}

type groupKind uint8

const (
	statement groupKind = iota
	explicit            // given by name:, and never numbered
	leaf
)

func (f *frame) visit(site dsl.Pos) visit {
	if f.anchor != nil {
		site = *f.anchor
	}
	if f.visits == nil {
		f.visits = map[dsl.Pos]int{}
	}
	f.visits[site]++
	return visit{site: site, count: f.visits[site]}
}

func (f *frame) groupNamed(name string) group { return group{name: name, looped: f.loops > 0} }

// child returns the owner for a visit. It joins the tree only when it comes to hold a weight.
func (o *owner) child(v visit, g group) *owner {
	if known := o.children[v]; known != nil {
		return known
	}
	return &owner{parent: o, group: g, key: v}
}

// enrol adds o, and the owners above it that are new, to the tree.
func (o *owner) enrol() {
	for ; o.parent != nil && o.parent.children[o.key] == nil; o = o.parent {
		parent := o.parent
		if parent.children == nil {
			parent.children, parent.counts = map[visit]*owner{}, map[group]int{}
		}
		parent.children[o.key], parent.members = o, append(parent.members, o)
		o.ordinal = parent.counts[o.group.peers()]
		parent.counts[o.group.peers()]++
	}
}

// peers is the same for groups that are numbered together, inside a loop and outside.
func (g group) peers() group { return group{name: g.name, kind: g.kind} }

func (o *owner) label() string {
	if o.group.kind != explicit && (o.group.looped || o.parent.counts[o.group.peers()] > 1) {
		return dotted(o.group.name, strconv.Itoa(o.ordinal))
	}
	return o.group.name
}

func dotted(prefix, name string) string {
	if prefix == "" || name == "" {
		return prefix + name
	}
	return prefix + "." + name
}

// leaves yields the weights below o, with their names as seen from o.
func (o *owner) leaves() iter.Seq2[string, *owner] {
	return func(yield func(string, *owner) bool) { o.walk("", yield) }
}

func (o *owner) walk(name string, yield func(string, *owner) bool) bool {
	if o.variable != nil {
		return yield(name, o)
	}
	return !slices.ContainsFunc(o.members, func(member *owner) bool { return !member.walk(dotted(name, member.label()), yield) })
}

// lookupWeight reads a weight by its name, such as encoder.weight.
func (f *frame) lookupWeight(path string) value {
	var names []string
	for name, weight := range f.owner.leaves() {
		if f.spend(1); name == path {
			return f.read(weight.variable)
		}
		names = append(names, name)
	}
	panic(f.unlessFaulty(failf("no weight so far is named %s%s", path, dsl.Suggest(path, slices.Values(names)))))
}

func (f *frame) nameWeights() {
	taken := map[string]bool{}
	for name, weight := range f.root.leaves() {
		if taken[name] {
			weight.declarer.report(weight.pos, "two weights are named "+name+"; give each layer a name of its own, or declare one shared layer")
		}
		weight.variable.Name, taken[name] = name, true
	}
}

// explicitGroup reads the value of a name: option.
func explicitGroup(v value) group {
	name := string(as[text](v, "name", "a string"))
	unprintable := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) })
	if unprintable || name != "" && slices.Contains(strings.Split(name, "."), "") {
		panic(failf("the name %q must be words or numbers joined by dots", name))
	}
	return group{name: name, kind: explicit}
}
