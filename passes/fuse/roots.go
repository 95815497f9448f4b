package fuse

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Limits on what one kernel takes in.
const (
	maxInlinedReads = 8
	maxOperands     = 30
	maxAccesses     = plan.MaxOperands - 4 // lowering adds a few
	maxReductions   = 4                    // their accumulators must fit the registers
)

// Read is a stored value that an expression loads.
type Read struct {
	Node *ir.Node
	view *ir.Node // the outermost View or Gather on the way to it; nil if it is loaded at the same index
}

// walksLike reports whether two reads are a constant distance apart.
func (rd Read) walksLike(other Read) bool {
	return rd == other || rd.Node == other.Node && rd.view != nil && other.view != nil && rd.view.Op == ir.View && other.view.Op == ir.View &&
		rd.view.Maps[0].Parallels(other.view.Maps[0])
}

// expression sums up a node and all that is inlined into it.
type expression struct {
	work   plan.Cycles
	reads  []Read
	counts bool // it holds an Index
}

// roots divides a program's nodes into those that a kernel computes once and may store,
// and those that are inlined wherever they are used.
type roots struct {
	Machine     *plan.Machine
	IsRoot      map[*ir.Node]bool
	expressions map[*ir.Node]expression
	Stage       map[*ir.Node]int // PrepareStage, or the first stage that needs the node
}

func findRoots(m *plan.Machine, components [][]*ir.Node, cycles ir.Loops, stages map[*ir.Node]int) roots {
	nodes := slices.Concat(components...)
	r := roots{m, map[*ir.Node]bool{}, map[*ir.Node]expression{}, stages}
	users, feedsLoop := map[*ir.Node]int{}, map[*ir.Node]bool{}
	for _, n := range slices.Backward(nodes) {
		for k, arg := range n.Sources() {
			if slices.Contains(n.Sources()[:k], arg) {
				continue
			}
			// Each user of a view is a user of what it views.
			if users[arg]++; n.Op == ir.View {
				users[arg] += max(users[n]-1, 0)
			}
			if cycles[n] != nil && cycles[n] != cycles[arg] {
				feedsLoop[arg.BeneathViews()] = true
			}
			isPlaced := n.Op == ir.Place || arg == n.Next
			if isLoaded(n, k) || isPlaced && arg.Op.IsElementwise() || r.Stage[arg] == PrepareStage && r.Stage[n] != PrepareStage {
				r.store(arg, n.Op == ir.Gather || n.Op == ir.Scatter)
			}
		}
	}
	for _, n := range nodes {
		e := r.summarise(n)
		r.expressions[n] = e
		switch {
		case n.Op.IsReduction(), n.Op == ir.Place, n.Op == ir.Previous, n.Op == ir.Copy, feedsLoop[n] && (e.counts || e.work > 2*m.Cache):
			r.IsRoot[n] = true
		case n.Op == ir.View: // what it views is settled, and has counted its users
		case e.work > 4*m.Function, len(e.reads) > maxInlinedReads, users[n] > 1 && !e.isCheap(m), e.work.Times(users[n]) > 2*m.Function:
			r.IsRoot[n] = true
		}
	}
	return r
}

// isLoaded reports whether n reads its k'th argument over and over, or at places that it computes.
func isLoaded(n *ir.Node, k int) bool {
	return n.Op == ir.Contract || n.Op == ir.Gather || n.Op == ir.Scatter && k == 1 || n.Op == ir.View && n.Maps[0].Repeats(n.Shape)
}

// store makes a root of the node beneath any views of n. Constants and indices need no memory unless forced.
func (r roots) store(n *ir.Node, force bool) {
	if n = n.BeneathViews(); n.Op != ir.Read && (force || n.Op != ir.Const && n.Op != ir.Index) {
		r.IsRoot[n] = true
	}
}

func (r roots) summarise(n *ir.Node) expression {
	e := expression{work: r.Machine.Cost(n.Op), counts: n.Op == ir.Index}
	for k, arg := range n.Args {
		if slices.Contains(n.Args[:k], arg) {
			continue
		}
		inner := r.operand(arg)
		e.work, e.counts = e.work+inner.work, e.counts || inner.counts
		for _, rd := range inner.reads {
			if !n.Op.IsElementwise() {
				rd.view = n
			}
			if !slices.Contains(e.reads, rd) {
				e.reads = append(e.reads, rd)
			}
		}
	}
	return e
}

// operand returns what it takes to use n as an argument.
func (r roots) operand(n *ir.Node) expression {
	if r.IsRoot[n] || n.Op == ir.Read {
		return expression{reads: []Read{{Node: n}}}
	}
	return r.expressions[n]
}

// isCheap reports whether computing the expression again costs about as much as loading it.
func (e expression) isCheap(m *plan.Machine) bool {
	streams := 0
	for _, rd := range e.reads {
		if rd.view == nil || rd.Node.Shape.Len() >= rd.view.Shape.Len() {
			streams++
		}
	}
	return e.work <= m.Cache && streams <= 1
}
