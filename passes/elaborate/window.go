package elaborate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// placeWindow takes what follows at: a row, or a list with one for each place along the first axis.
func (f *frame) placeWindow(v *ir.Variable, given value) {
	v.At = ir.Window{Offsets: each(f.elaborator, given, "a row", asInt), IsAxis: is[list](given)}
	switch shape := v.RawShape(); {
	case v.IsMedium() || v.Text != nil:
		panic(fault.Newf("a picture, a sound or a tokenised text is taken from its own row, so leave out at"))
	case v.Shape.Varies() && !isLaterText(v):
		panic(fault.Newf("a window has a fixed shape, unless it is the target of a text, as in target next [n] byte at 1"))
	case v.At.IsAxis && (len(shape) == 0 || shape[0].Size != len(v.At.Offsets)):
		panic(fault.Newf("at lists %d rows, so the shape of %s must start with %[1]d", len(v.At.Offsets), v.Name))
	}
}

// isLaterText reports whether a variable is a target that is a sequence of classes, some steps ahead.
func isLaterText(v *ir.Variable) bool {
	isText := v.Classes > 0 && len(v.RawShape()) <= 1
	return v.Role == ir.Target && isText && !v.At.IsAxis && v.At.Offsets[0] >= 1
}

// checkLeaks refuses an input that would see a target, among a variable and those before it.
func (p *pass) checkLeaks(v *ir.Variable) {
	for _, target := range p.model.Targets {
		for _, input := range p.model.Inputs {
			isNew, hasWindow := v == target || v == input, input.HasWindow() || target.HasWindow()
			if isNew && hasWindow && !target.Shape.Varies() {
				checkLeak(input, target)
			}
		}
	}
}

func checkLeak(input, target *ir.Variable) {
	for _, column := range columnsOf(target) {
		sees := func(row int) bool { return slices.Contains(input.At.Rows(), row) }
		if at := slices.IndexFunc(target.At.Rows(), sees); at >= 0 && slices.Contains(columnsOf(input), column) {
			panic(fault.Newf("%s would see the answer, since it and %s both read the column %q at %d", input.Name, target.Name, column, target.At.Rows()[at]))
		}
	}
}

func columnsOf(v *ir.Variable) []string {
	if v.Columns != nil {
		return v.Columns
	}
	return []string{cmp.Or(v.Column, v.Name)}
}

// asInterval reads "hour" or "15 minutes".
func asInterval(v value, role string) ir.Interval {
	words := strings.Fields(asString(v, role))
	if len(words) == 1 {
		words = []string{"1", words[0]}
	}
	if len(words) == 2 {
		count, err := strconv.ParseInt(words[0], 10, 32)
		unit := ir.TimeUnit(strings.TrimSuffix(words[1], "s"))
		countSuits := count == 1 || count > 1 && unit != ir.AnyRow
		if err == nil && countSuits && slices.Contains(ir.TimeUnits, unit) {
			return ir.Interval{Count: int(count), Unit: unit}
		}
	}
	panic(mismatch(v, role, `a step such as "15 minutes", "hour", "day", "weekday", "week", "3 months", "year" or "row"`))
}
