package lower

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file hands deep products of words to the runtime's tiles. Each becomes a loop over panels and blocks of rows,
// in which a tile fills a private block with sums, and what is left of the kernel finishes them.

const (
	// leastTileDepth, in words, is where a sum takes so long that its trip through the block cannot be felt.
	leastTileDepth = 256

	leastTileRows = plan.PaceRows / plan.FastestPace // with fewer, a tile would overtake its prefetching
	mostTileRows  = plan.PaceRows                    // whose sums stay in the first-level cache
)

// useTiles runs once memory is settled: a block outlives no loop, so each starts the Private region.
// Steps in loops keep their kernels, since their blocks have been cut to suit their neighbours.
func useTiles(m *plan.Machine, p *plan.Program) {
	for i := 1; i < len(p.Stages); i++ {
		var body []plan.Node
		for _, node := range p.Stages[i].Body {
			loops := tileLoops(m, node)
			if loops == nil {
				body = append(body, node)
			}
			for _, loop := range loops {
				body = append(body, loop)
				p.Sizes[plan.Private] = max(p.Sizes[plan.Private], loop.Private[0].Size)
			}
		}
		p.Stages[i].Body = body
	}
}

// tileLoops returns a loop for each block of a product's sums, or nil if the node is better as it is.
func tileLoops(m *plan.Machine, node plan.Node) (loops []*plan.Loop) {
	p, ok := findDeepProduct(node)
	if !ok || !p.cutRows(m) {
		return nil
	}
	depth := p.Kernel.Axes[p.depth]
	for start := 0; start < depth.Size; start += depth.Span() {
		loop := p.loop(m, start, min(depth.Span(), depth.Size-start))
		if _, ok := plan.Steps(loop.Body)[0].Kernel.AsTile(); !ok {
			return nil
		}
		loops = append(loops, loop)
	}
	return loops
}

// deepProduct is a step whose axes are some of rows, one of columns and one of depth.
type deepProduct struct {
	*plan.Step
	columns, depth int // axes
	input, weights int // operands
	sum            int // the expression

	axes  []plan.Axis // those of the result, as the loop cuts them
	taken []int       // which of them the loop has, outermost first
	block plan.Operand
	rows  int // of the block
}

func findDeepProduct(node plan.Node) (p deepProduct, ok bool) {
	p.Step, ok = node.(*plan.Step)
	if !ok || p.Kernel == nil || !p.Kernel.IsProduct() {
		return p, false
	}
	k := p.Kernel
	p.columns, p.depth = k.Vector, len(k.Axes)-1
	p.sum = slices.IndexFunc(k.Exprs, func(e plan.Expr) bool { return e.Op == ir.Sum })
	unsigned, signed, ok := k.Words(k.Exprs[k.Exprs[p.sum].Args[0]])
	if !ok || p.columns < 1 || p.columns != p.depth-1 {
		return p, false
	}
	p.input, p.weights = k.Exprs[unsigned].Operand, k.Exprs[signed].Operand
	isPlain := func(e plan.Expr) bool { return e.Op == ir.Read && e.Access == plan.Access{Operand: e.Operand} }
	cutsRows := func(o plan.Operand) bool { return o.Panel.Width > 0 && o.Panel.Axis != p.columns }
	return p, k.Axes[p.depth].Symbol == ir.Static && k.Axes[p.depth].Size >= leastTileDepth &&
		isPlain(k.Exprs[unsigned]) && isPlain(k.Exprs[signed]) &&
		k.Operands[p.weights].Panel.Width == plan.TileColumns && !slices.ContainsFunc(k.Operands, cutsRows)
}

// cutRows gives a block the innermost axes along which the input's rows are evenly spaced, and one element of each
// of the others. It reports whether that leaves rows enough.
func (p *deepProduct) cutRows(m *plan.Machine) bool {
	k, strides := p.Kernel, p.Kernel.Operands[p.input].Strides
	most := min(mostTileRows, int(m.LongestCall/k.Cost.Times(plan.TileColumns*k.Axes[p.depth].Span())))
	p.axes = slices.Clone(k.Axes[:p.depth])
	p.block = plan.Operand{Type: ir.Int, Layout: plan.Layout{Strides: make([]int, len(k.Axes))}, InCache: true}
	p.block.Strides[p.columns] = 1

	cut, whole, grain := p.columns-1, 1, m.RowGrain() // the axis to cut, and the rows inside it
	for ; ; cut-- {
		axis := &p.axes[cut]
		axis.Block = 0
		p.block.Strides[cut] = whole * plan.TileColumns
		if cut == 0 || axis.Symbol != ir.Static || whole*axis.Size > most || strides[cut-1] != axis.Size*strides[cut] {
			break
		}
		whole, grain = whole*axis.Size, 1
	}
	limitAxis(&plan.Kernel{Axes: p.axes}, cut, most/whole, grain)
	p.axes[cut].Block = p.axes[cut].Span()
	p.rows = whole * p.axes[cut].Block
	for i := range cut {
		p.axes[i].Block = 1
	}

	p.taken = ir.AllAxes(cut + 1)
	if k.Outer[0] == p.columns {
		p.taken = slices.Insert(p.taken, 0, p.columns)
	} else {
		p.taken = append(p.taken, p.columns)
	}
	return p.rows >= leastTileRows && len(p.taken) <= plan.MaxLoopAxes
}

// loop returns the loop that sums some of the depth.
func (p *deepProduct) loop(m *plan.Machine, start, depth int) *plan.Loop {
	k := p.Kernel
	sums := plan.Address{Buffer: &plan.Buffer{Region: plan.Private, Size: p.block.Bytes(p.rows * plan.TileColumns)}}
	loop := &plan.Loop{Axes: ints.Pick(p.axes, p.taken), Private: []*plan.Buffer{sums.Buffer}}
	if !k.OneThread {
		loop.Work = k.Work().Times(depth) / plan.Cycles(k.Axes[p.depth].Size)
	}

	axes := append(slices.Clone(p.axes), plan.Axis{Dim: ir.Dim{Size: depth}, Kind: plan.Reduced})
	addresses := slices.Clone(p.Operands)
	for place, axis := range p.taken {
		axes[axis].Within = place + 1
	}
	for i, operand := range k.Operands {
		if addresses[i].Region == plan.Settings { // a scalar, or an operand that only counts
			continue
		}
		addresses[i].Offset += operand.Bytes(start * operand.Strides[p.depth])
		for place, axis := range p.taken {
			addresses[i].Steps[place] = operand.Bytes(operand.Step(axis))
		}
	}

	inLoop := *k
	inLoop.Axes, inLoop.Outer = axes, p.taken
	inLoop.Operands = append(slices.Clone(k.Operands), p.block)
	step := plan.Step{Label: p.Label, In: loop, Kernel: &inLoop, Operands: append(addresses, sums)}
	loop.Body = []plan.Node{p.tile(step), p.epilogue(m, step)}
	return loop
}

// tile returns the part of a step that sums into its last operand.
func (p *deepProduct) tile(step plan.Step) *plan.Step {
	k := step.Kernel
	operands := []int{plan.TileInput: p.input, plan.TilePanel: p.weights, plan.TileSums: len(k.Operands) - 1, plan.TileAhead: p.weights}
	if ahead := slices.IndexFunc(k.Operands, func(o plan.Operand) bool { return o.Prefetch.Extent > 0 }); ahead >= 0 {
		operands[plan.TileAhead] = ahead
	}
	step.IsTile = true
	step.Operands = ints.Pick(step.Operands, operands)
	step.Kernel = plan.NewTileKernel(k.Axes, ints.Pick(k.Operands, operands))
	step.Kernel.Outer, step.Kernel.Cost = k.Outer, k.Cost
	if ahead := &step.Kernel.Operands[plan.TileAhead]; ahead.Prefetch.Extent > 0 {
		ahead.Prefetch.Lead = ahead.Panel.Stride // each loop passes through all the panels
	}
	return &step
}

// epilogue returns the rest of the step, which reads the sums from there.
func (p *deepProduct) epilogue(m *plan.Machine, step plan.Step) *plan.Step {
	k := new(*step.Kernel)
	k.Exprs = slices.Clone(k.Exprs)
	k.Exprs[p.sum] = plan.Expr{Op: ir.Read, Type: ir.Int, Access: plan.Access{Operand: len(k.Operands) - 1}}
	step.Kernel = k
	step.Prune()
	keepAxes(k, ir.AllAxes(p.depth))
	k.Cost = pointCost(m, k)
	return &step
}
