package data

import (
	"fmt"
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// A float keeps seven digits, which is plenty for a price and too few for the difference of two timestamps.
// This file refuses the data whose rounding would show: it computes with the numbers as the file has them, and as rounded.

// How far rounding may move a value.
const (
	relativeSlack = 1e-4
	waveSlack     = 1e-2 // of a sine or a cosine, whose zeros no relative limit suits
	spreadSlack   = 1e-2 // of the range of a column, which a net scales away
)

// cancelling lists the operations whose result can turn on the last digits of a large number.
var cancelling = []ir.Op{ir.Add, ir.Sub, ir.Rem, ir.Floor, ir.Cast, ir.Less, ir.LessEqual, ir.Equal, ir.Sin, ir.Cos}

// sensitiveNodes returns those that cancel, among the nodes that follow from the data element by element before anything learned.
func sensitiveNodes(nodes []*ir.Node) (sensitive []*ir.Node) {
	isPlain := map[*ir.Node]bool{}
	for _, n := range nodes {
		switch {
		case n.Op == ir.Read:
			isPlain[n] = n.Var.Role == ir.Input || n.Var.Role == ir.Target || n.Var.Role == ir.Table || isStatistic(n.Var)
		case n.Op.IsReduction(), n.Op == ir.Previous, n.Op == ir.Placeholder:
		default:
			isPlain[n] = !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !isPlain[arg] || isWave(arg) })
		}
		if isPlain[n] && n.Shape.HasBatch() && slices.Contains(cancelling, n.Op) {
			sensitive = append(sensitive, n)
		}
	}
	return sensitive
}

func isStatistic(v *ir.Variable) bool { return v.Role == ir.Buffer && math.IsNaN(v.Init.Mean) }

func isWave(n *ir.Node) bool { return n.Op == ir.Sin || n.Op == ir.Cos }

func slackOf(n *ir.Node, value float64) float64 {
	switch {
	case n.Type.IsInteger():
		return 0
	case isWave(n):
		return waveSlack
	}
	return relativeSlack * math.Abs(value)
}

func (c *Column) hasRoundedFloats() bool { return c.unrounded != nil && c.Variable.Type == ir.Float }

// unroundedAt returns the i'th of the Values as its file has it. Digits that even float64 lacks are magnified, to stay in sight.
func (c *Column) unroundedAt(i int) float64 {
	const lastDigits = 1 << 11
	if !c.isRounded(i) {
		return float64(c.Values[i])
	}
	x := c.unrounded[i]
	if math.Abs(float64(x)) >= ir.ExactConstants {
		return float64(x) + float64(x%lastDigits*lastDigits)
	}
	return float64(x)
}

// checkRounding finds a number that must not be rounded. Some number of rows came before the chunk.
func (n Need) checkRounding(chunk Set, before int) error {
	if !slices.ContainsFunc(chunk, func(c Column) bool { return c.hasRoundedFloats() }) {
		return nil
	}
	rows := chunk.Rows()
	if len(n.lengths) > 0 {
		rows = 1 // the interpreter takes examples of one length
	}
	for first := 0; first < chunk.Rows() && n.sensitive != nil; first += rows {
		if err := n.compareRounded(chunk, first, rows, before); err != nil {
			return err
		}
	}
	if before > 0 || !slices.ContainsFunc(n.Variables, func(v *ir.Variable) bool { return v.Role == ir.Target }) {
		return nil // only the start of the examples to learn from shows how far a column ranges
	}
	for i := range chunk {
		if err := chunk[i].checkSpread(); err != nil {
			return err
		}
	}
	return nil
}

func (n Need) compareRounded(chunk Set, first, rows, before int) error {
	exact := n.interpreter(chunk, first, rows, true)
	rounded := n.interpreter(chunk, first, rows, false)
	for _, node := range n.sensitive {
		columns := roundedBehind(node, chunk)
		if columns == nil {
			continue
		}
		want, got := exact.Value(node), rounded.Value(node)
		for i := range want {
			row := first + i/(len(want)/rows)
			slack := slackOf(node, want[i])
			for _, column := range columns {
				if at := column.firstRounded(row); at >= 0 && math.Abs(got[i]-want[i]) > slack {
					return column.refuseRounding(before, row, at, fmt.Sprintf("changes the result of `%s`", node.Origin.Text))
				}
			}
		}
	}
	return nil
}

// interpreter computes with some rows of a chunk, and with no statistic fitted.
func (n Need) interpreter(chunk Set, first, rows int, isExact bool) *ir.Interpreter {
	values := map[*ir.Variable][]float64{}
	for _, node := range ir.Reachable(n.sensitive...) {
		if node.Op == ir.Read && node.Var.Role == ir.Buffer {
			values[node.Var] = slices.Repeat([]float64{math.NaN()}, node.Shape.Len())
		}
	}
	for _, column := range chunk {
		v := column.Variable
		start := column.Start(first)
		values[v] = make([]float64, rows*len(column.Row(first)))
		for i := range values[v] {
			switch at := start + i; {
			case v.Type.IsInteger():
				values[v][i] = v.Type.Number(column.Integer(at))
			case isExact:
				values[v][i] = column.unroundedAt(at)
			default:
				values[v][i] = float64(column.Values[at])
			}
		}
		for axis, dim := range v.Shape.Example() {
			if base := dim.Symbol.Base; n.declared.IsWhole(dim.Symbol) {
				values[ir.LengthSettings[base-ir.FirstLength]] = []float64{float64(column.Shape(first)[axis])}
			}
		}
	}
	n.declared.Derive(values, 0)
	return ir.NewInterpreter(rows, values)
}

// roundedBehind returns the columns with rounded floats that a node depends on.
func roundedBehind(node *ir.Node, chunk Set) (columns []*Column) {
	behind := ir.Reachable(node)
	for i := range chunk {
		if chunk[i].hasRoundedFloats() && slices.ContainsFunc(behind, func(n *ir.Node) bool { return n.Var == chunk[i].Variable }) {
			columns = append(columns, &chunk[i])
		}
	}
	return columns
}

// firstRounded returns the place among the Values of a row's first rounded number, or -1.
func (c *Column) firstRounded(row int) int {
	for i := c.Start(row); i < c.Start(row)+len(c.Row(row)); i++ {
		if c.isRounded(i) {
			return i
		}
	}
	return -1
}

// checkSpread refuses a column whose numbers differ only in the digits that a float loses.
func (c *Column) checkSpread() error {
	if !c.hasRoundedFloats() {
		return nil
	}
	low, high := math.Inf(1), math.Inf(-1)
	for i, value := range c.Values {
		if !isNaN(value) {
			low, high = min(low, c.unroundedAt(i)), max(high, c.unroundedAt(i))
		}
	}
	for row := 0; row < c.Rows() && low < high; row++ {
		if at := c.firstRounded(row); at >= 0 && math.Abs(c.unroundedAt(at)-float64(c.Values[at])) > spreadSlack*(high-low) {
			return c.refuseRounding(0, row, at, fmt.Sprintf("blurs numbers that are at most %.0f apart", high-low))
		}
	}
	return nil
}

func (c *Column) refuseRounding(before, row, at int, harm string) error {
	v := c.Variable
	return fmt.Errorf("row %d, %s: a float rounds %d to %.0f, which %s; declare %s as int64, and subtract before anything makes it a float",
		before+row+1, Plain(elementName(v, at-c.Start(row))), c.unrounded[at], c.Values[at], harm, v.Name)
}
