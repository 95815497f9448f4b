package fuse

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/simplify"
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
	if rd == other {
		return true
	}
	return rd.Node == other.Node && rd.isThroughView() && other.isThroughView() && rd.view.Maps[0].Parallels(other.view.Maps[0])
}

func (rd Read) isThroughView() bool { return rd.view != nil && rd.view.Op == ir.View }

// expression sums up a node and all that is inlined into it.
type expression struct {
	work   plan.Cycles
	reads  []Read
	counts bool // it holds an Index
}

// findRoots divides a program's nodes into those that a kernel computes once and may store,
// and those that are inlined wherever they are used.
func (f *fuser) findRoots(nodes []*ir.Node) {
	users, feedsLoop := map[*ir.Node]int{}, map[*ir.Node]bool{}
	for _, n := range slices.Backward(nodes) {
		for k, arg := range n.Sources() {
			if slices.Contains(n.Sources()[:k], arg) {
				continue
			}
			// Each user of a view is a user of what it views.
			users[arg]++
			if n.Op == ir.View {
				users[arg] += max(users[n]-1, 0)
			}
			if f.loops[n] != nil && f.loops[n] != f.loops[arg] {
				feedsLoop[arg.BeneathViews()] = true
			}
			if isLoaded(n, k) || f.cannotInline(arg, n) {
				f.store(arg, n.Op == ir.Gather || n.Op == ir.Scatter || n.Op == ir.Pack)
			}
		}
	}
	for _, n := range nodes {
		e := f.summarise(n)
		f.expressions[n] = e
		switch {
		case n.Inline, n.Op == ir.Pack:
		case needsMemory(n.Op), feedsLoop[n] && f.isWorthHoisting(e):
			f.IsRoot[n] = true
		case n.Op == ir.View: // what it views is settled, and has counted its users
		case simplify.IsOuterComparison(n): // such as a causal mask, which is far larger than what it compares
		case f.isWorthStoring(e, users[n]):
			f.IsRoot[n] = true
		}
	}
}

// cannotInline reports whether an argument must be computed elsewhere than in its user's kernel.
func (f *fuser) cannotInline(arg, user *ir.Node) bool {
	isPlaced := (user.Op == ir.Place || arg == user.Next) && arg.Op.IsElementwise()
	isKeptApart := user.Op != ir.View && plan.IsScalar(user) != plan.IsScalar(arg.BeneathViews())
	isPrepared := f.Stage[arg] == PrepareStage && f.Stage[user] != PrepareStage && !simplify.IsOuterComparison(arg)
	return isPlaced || isKeptApart || isPrepared
}

// needsMemory reports whether no kernel can compute one element of the result where it uses that.
func needsMemory(op ir.Op) bool {
	switch op {
	case ir.Place, ir.Append, ir.Previous:
		return true
	}
	return op.IsReduction() || op.IsRoutine() || op.OnlyMoves()
}

// isWorthHoisting reports whether an expression that a recurrence uses is better computed for all steps at once.
func (f *fuser) isWorthHoisting(e expression) bool {
	storeAndLoad := 2 * f.machine.Cache
	return e.counts || e.work > storeAndLoad
}

// isWorthStoring reports whether an expression is too large for a kernel to take in, or too costly to repeat for each user.
func (f *fuser) isWorthStoring(e expression, users int) bool {
	const mostInlined, mostRepeated = 4, 2 // functions such as exp
	if e.work > f.machine.Function.Times(mostInlined) || len(e.reads) > maxInlinedReads {
		return true
	}
	return users > 1 && !e.isCheap(f.machine) || e.work.Times(users) > f.machine.Function.Times(mostRepeated)
}

// isLoaded reports whether n reads its k'th argument over and over, or at places that it computes.
func isLoaded(n *ir.Node, k int) bool {
	switch n.Op {
	case ir.Contract, ir.Pack, ir.Gather:
		return true
	case ir.Scatter:
		return k == 1 // the indices
	case ir.View:
		return n.Maps[0].Repeats(n.Shape)
	}
	return false
}

// store makes a root of the node beneath any views of n. Constants and indices need no memory unless forced,
// and words are their bytes' memory.
func (f *fuser) store(n *ir.Node, force bool) {
	n = n.BeneathViews()
	switch {
	case n.Op == ir.Read, n.Op == ir.Pack, n.Inline:
	case force || n.Op != ir.Const && n.Op != ir.Index:
		f.IsRoot[n] = true
	}
}

func (f *fuser) summarise(n *ir.Node) expression {
	e := expression{work: f.machine.Cost(n.Op), counts: n.Op == ir.Index}
	if n.Op == ir.Excess {
		e.work += f.machine.Cache // never cheap to repeat, so sums in pairs are corrected while they are in their registers
	}
	for k, arg := range n.Args {
		if slices.Contains(n.Args[:k], arg) {
			continue
		}
		inner := f.operand(arg)
		e.work += inner.work
		e.counts = e.counts || inner.counts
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
func (f *fuser) operand(n *ir.Node) expression {
	if f.IsRoot[n] || n.Op == ir.Read {
		return expression{reads: []Read{{Node: n}}}
	}
	return f.expressions[n]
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
