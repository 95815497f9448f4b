package conformance

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestTilesAreExact calls the tiles that are checked in with every number of rows, and with extreme bytes.
func TestTilesAreExact(t *testing.T) {
	t.Parallel()
	names := []string{"Portable"}
	for t, variant := range cpu.Variants {
		if t.Arch == chosen.arch() && (variant.Skill == cpu.Plain || variant.Skill == cpu.Words) {
			names = append(names, variant.Name)
		}
	}
	table := fmt.Appendf(nil, "package main\n\nimport rt %q\n%s", module+"/runtime", chosen.offers())
	for _, name := range names {
		table = fmt.Appendf(table, "func init() { tiles[rt.%s] = []tile{{rt.%s, -128, 127}, {rt.%s, -64, 64}} }\n",
			name, codegen.TileName(ir.Int8x4, name), codegen.TileName(ir.Int7x4, name))
	}
	w := newWorkspace(t)
	w.include("tiles")
	w.write("tiles/table.go", table)
	tried := strings.Fields(string(w.goCommand("run", "./tiles")))
	if len(tried) < len(plan.TileWeights)*max(len(chosen.targets), 1) {
		t.Errorf("only %v ran", tried)
	}
}

// TestNetsOnTiles has each way in which a product's rows can lie. Scales are powers of two, so that all round alike.
func TestNetsOnTiles(t *testing.T) {
	t.Parallel()
	const source = `layer coded(x tensor, units size) {
		param w [units, shape(x)[-1]] = uniform(-1, 1)
		codes = int8(int32(round_to_bits(w * 128, 128)) - 128)
		return x |> fake_quantise(1 / 64, 100) |> dense(units, weight: float(codes) / 4096)
	}
	net %s { %s }`
	var cases []*testCase
	for _, net := range [][2]string{
		{"Rows", "input x [101, 1028]; output y = x |> coded(128) |> tanh"},
		{"Batch", "input x [1024], r [128]; a = coded(x, 128); output y = relu(a + r); output z = a * positions(128)"},
		{"Picture", "input x [15, 7, 1024], r [7, 15, 128]; output y = coded(x, 128) + transpose(r, 1, 0, 2)"},
		{"Lengths", "input x [n <= 30, 1024]; output y = coded(x, 128)"},
		{"Accumulated", "input x [13, 6148]; output y = x |> coded(128) |> relu"},
	} {
		model := compile(t, fmt.Sprintf(source, net[0], net[1]))
		plans := passes.Compile(model, &plan.CPU, nil)
		steps := plan.Steps(cmp.Or(plans.Batch, plans.One).Stages[1].Body)
		if !slices.ContainsFunc(steps, func(s *plan.Step) bool { return s.IsTile }) {
			t.Errorf("%s uses no tile", net[0])
		}
		cases = append(cases, newCase(model, 1, 2, 1))
	}
	conform(t, cases)
}

// arch returns the architecture whose assembly the platform runs, or "".
func (p platform) arch() string {
	if p.targets == nil {
		return runtime.GOARCH
	}
	arch, _ := strings.CutPrefix(p.environment, "GOARCH=")
	arch, _, _ = strings.Cut(arch, " ")
	return arch
}
