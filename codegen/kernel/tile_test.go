package kernel

import (
	"testing"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

var (
	wide   = vector.ISA{Lanes: 16, Registers: 32}
	narrow = vector.ISA{Lanes: 8, Registers: 16}
)

// matrixProduct returns the kernel c = a·b over row-major matrices.
func matrixProduct(rows, columns, depth int) *plan.Kernel {
	operand := func(strides ...int) plan.Operand { return plan.Operand{Layout: plan.Layout{Strides: strides}} }
	return &plan.Kernel{
		Axes:     []plan.Axis{{Dim: ir.Dim{Size: rows}}, {Dim: ir.Dim{Size: columns}}, {Dim: ir.Dim{Size: depth}, Kind: plan.Reduced}},
		Vector:   1,
		Operands: []plan.Operand{operand(depth, 0, 1), operand(0, 1, columns), operand(columns, 1, 0)},
		Exprs: []plan.Expr{
			{Op: ir.Read}, {Op: ir.Read, Access: plan.Access{Operand: 1}}, {Op: ir.Mul, Args: []int{0, 1}}, {Op: ir.Sum, Args: []int{2}},
		},
		Stores: []plan.Store{{Access: plan.Access{Operand: 2}, Expr: 3}},
	}
}

func TestTilesOfProducts(t *testing.T) {
	for _, test := range []struct {
		why           string
		machine       vector.ISA
		rows, columns int
		want          [2]int
	}{
		{"24 sums and 4 factors fill 32 registers", wide, 48, 64, [2]int{6, 64}},
		{"12 sums and 2 factors fill 16", narrow, 48, 64, [2]int{6, 16}},
		{"a single row is as wide as its panel", wide, 1, 64, [2]int{1, 64}},
	} {
		size := chooseTiling(matrixProduct(test.rows, test.columns, 256), &plan.CPU, test.machine).size
		if got := [2]int(size); got != test.want {
			t.Errorf("%s: the tile for %d×%d is %v, not %v", test.why, test.rows, test.columns, got, test.want)
		}
	}
}

func TestTilesFitAndKeepACoreBusy(t *testing.T) {
	for _, m := range []vector.ISA{wide, narrow} {
		for rows := 1; rows <= 70; rows++ {
			for columns := 1; columns <= 70; columns++ {
				k := matrixProduct(rows, columns, 256)
				tile := chooseTiling(k, &plan.CPU, m)
				sums := newTiler(k, &plan.CPU, m).results(tile.size) * tile.ways
				if sums < 3 || sums > m.Registers-4 {
					t.Errorf("%d×%d on %d lanes: the tile %v keeps %d sums", rows, columns, m.Lanes, tile.size, sums)
				}
			}
		}
	}
}

func TestARowLeftOverTakesMoreColumns(t *testing.T) {
	sums := 0
	for _, in := range Generate(matrixProduct(97, 64, 256), &plan.CPU, narrow).Body {
		if in.Op == vector.Store {
			sums++
		}
	}
	if tile, row := 12, 8; sums != tile+row {
		t.Errorf("the loops hold %d sums, not a tile's %d and a row's %d", sums, tile, row)
	}
}

func TestGatheredSumsAreNotUnrolledAlongTheBatch(t *testing.T) {
	rowSums := func(rows ir.Dim, strides ...int) *plan.Kernel {
		k := matrixProduct(1, 1, 1)
		k.Axes = []plan.Axis{{Dim: rows}, {Dim: ir.Dim{Size: 10}, Kind: plan.Reduced}}
		k.Vector = 0
		k.Operands[0].Strides, k.Operands[1].Strides = strides, []int{1, 0}
		k.Exprs = []plan.Expr{{Op: ir.Read}, {Op: ir.Sum, Args: []int{0}}}
		k.Stores = []plan.Store{{Access: plan.Access{Operand: 1}, Expr: 1}}
		return k
	}
	batch := ir.Dim{Size: 128, Symbol: ir.BatchSize}
	if tile := chooseTiling(rowSums(batch, 10, 1), &plan.CPU, wide); tile.size[0] != wide.Lanes || tile.ways != 1 {
		t.Errorf("with gathers, the tile is %v with %d ways", tile.size, tile.ways)
	}
	if tile := chooseTiling(rowSums(batch, 1, 128), &plan.CPU, wide); tile.size[0]*tile.ways == wide.Lanes {
		t.Errorf("without gathers, the tile %v keeps one sum", tile.size)
	}
}

// TestFactorsArePreparedOncePerVector counts instructions in a whole tile that takes one step.
func TestFactorsArePreparedOncePerVector(t *testing.T) {
	count := func(k *plan.Kernel, isa vector.ISA, op vector.Op) (n int) {
		for _, in := range Generate(k, &plan.CPU, isa).Body {
			if in.Op == op {
				n++
			}
		}
		return n
	}
	k := matrixProduct(6, 64, 1)
	k.Operands[1].Type = ir.Int8
	k.Exprs = []plan.Expr{
		{Op: ir.Read}, {Op: ir.Read, Type: ir.Int8, Access: plan.Access{Operand: 1}}, {Op: ir.Cast, Args: []int{1}},
		{Op: ir.Mul, Args: []int{0, 2}}, {Op: ir.Sum, Args: []int{3}},
	}
	k.Stores[0].Expr = 4
	if casts, products := count(k, wide, vector.ToFloat), count(k, wide, vector.MulAdd); casts != 4 || products != 24 {
		t.Errorf("%d casts serve %d products", casts, products)
	}

	k, pairs := matrixProduct(6, 16, 1), narrow
	pairs.Dot = vector.DotByPairs
	for i, own := range []ir.Type{ir.Uint8x4, ir.Int8x4, ir.Int, ir.Int} {
		k.Exprs[i].Type = own
	}
	if widenings, products := count(k, pairs, vector.HighBytesSigned), count(k, pairs, vector.MulHalfPairs); widenings != 4 || products != 24 {
		t.Errorf("%d widenings serve %d products", widenings, products)
	}
}
