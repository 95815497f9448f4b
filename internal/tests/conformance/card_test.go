package conformance

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/internal/tests/emulator"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// onCard is a program with memory on a card, real or emulated. It stands in for the runtime, so kernels are checked without a build.
type onCard struct {
	t       *testing.T
	card    emulator.Card
	plan    *plan.Program
	code    *gpu.Program
	kernels *emulator.Module
	regions [plan.Regions]uint64
	batch   int
	lengths []int
	past    int // steps that a stream has had
}

// loadOnCard takes the least form of a program that holds the lengths among some values.
func loadOnCard(t *testing.T, card emulator.Card, m *gpu.Module, p *plan.Program, batch int, values verify.Values) *onCard {
	c := &onCard{t: t, card: card, plan: p, batch: batch}
	for i := range p.Longest {
		c.lengths = append(c.lengths, int(values[ir.LengthSettings[i]][0]))
	}
	for c.plan.Shorter != nil && slices.EqualFunc(c.lengths, c.plan.Shorter.Longest, func(length, most int) bool { return length <= most }) {
		c.plan = c.plan.Shorter
	}
	c.code = m.Programs[c.plan]
	var err error
	c.kernels, err = emulator.Parse(c.code.Text)
	c.check(err)
	sizes := c.code.Sizes
	sizes[plan.PerExample] *= batch
	sizes[plan.Settings] = gpu.HaltOffset + 4
	for region, size := range sizes {
		c.regions[region], err = card.Alloc(max(size, 1))
		c.check(err)
	}
	c.set(values)
	return c
}

func (c *onCard) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// set gives the program its settings, its tables, and each other variable that has a value.
func (c *onCard) set(values verify.Values) {
	var settings []byte
	for _, v := range plan.AllSettings {
		value := append(slices.Clone(values[v]), 0)[0]
		switch v {
		case ir.Examples:
			value = float64(c.batch)
		case plan.Share, plan.IsFirstTurn:
			value = 1
		}
		settings = append(settings, encodeElement(v.Type, value)...)
	}
	c.check(c.card.Write(c.regions[plan.Settings], append(settings, 0, 0, 0, 0)))
	for _, v := range c.plan.Variables {
		elements := values[v.Variable]
		if v.Role == ir.Table {
			elements = v.Values
		}
		if elements == nil {
			continue
		}
		c.eachRun(v, func(address uint64, length int) {
			var data []byte
			for _, x := range elements[:length] {
				data = append(data, encodeElement(v.Type, x)...)
			}
			c.check(c.card.Write(address, data))
			elements = elements[length:]
		})
	}
}

func (c *onCard) get(v *ir.Variable) (elements []float64) {
	i := slices.IndexFunc(c.plan.Variables, func(placed plan.Variable) bool { return placed.Variable == v })
	c.eachRun(c.plan.Variables[i], func(address uint64, length int) {
		data := make([]byte, length*v.Type.Size())
		c.check(c.card.Read(data, address))
		for element := range slices.Chunk(data, v.Type.Size()) {
			elements = append(elements, decodeElement(v.Type, element))
		}
	})
	return elements
}

// eachRun visits a variable's elements in row-major order, as many at once as lie in a row.
func (c *onCard) eachRun(v plan.Variable, visit func(address uint64, length int)) {
	outer, length := len(v.Shape), 1
	for outer > 0 && (v.Strides[outer-1] == length || v.Shape[outer-1].IsUnit()) {
		outer--
		length *= c.size(v.Shape[outer])
	}
	var walk func(axis int, address uint64)
	walk = func(axis int, address uint64) {
		if axis == outer {
			visit(address, length)
			return
		}
		for i := range c.size(v.Shape[axis]) {
			walk(axis+1, address+uint64(i*v.Strides[axis]*v.Type.Size()))
		}
	}
	walk(0, c.address(v.Address, 0))
}

func encodeElement(t ir.Type, x float64) []byte {
	if t.IsInteger() {
		return binary.LittleEndian.AppendUint64(nil, uint64(t.Integer(x)))[:t.Size()]
	}
	return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(x)))
}

func decodeElement(t ir.Type, data []byte) float64 {
	var padded [8]byte
	copy(padded[:], data)
	bits := binary.LittleEndian.Uint64(padded[:])
	if t.IsInteger() {
		return t.Number(t.Wrap(int64(bits)))
	}
	return float64(math.Float32frombits(uint32(bits)))
}

func (c *onCard) size(d ir.Dim) int {
	if d.Symbol == ir.BatchSize {
		return c.batch
	}
	return plan.Limit(ir.Shape{d}, c.lengths)[0].Size
}

func (c *onCard) address(at plan.Address, time int) uint64 {
	start := at.Start
	if at.Region == plan.PerExample {
		start *= c.batch
	}
	return c.regions[at.Region] + uint64(start+at.Offset+time*at.Steps[0]+c.past*at.PerPast)
}

// run makes a graph of each stage, so that the emulator checks what its tasks wait for.
func (c *onCard) run() *onCard {
	for _, stage := range c.code.Stages {
		var nodes []emulator.Node
		var ends []int // the last node of each task
		for _, task := range stage {
			after := ints.Pick(ends, task.After)
			for turn := range c.size(task.Time) {
				time := turn
				if task.Reversed {
					time = c.size(task.Time) - 1 - turn
				}
				for _, launch := range task.Launches {
					nodes = append(nodes, c.node(launch, time, after))
					after = []int{len(nodes) - 1}
				}
			}
			ends = append(ends, len(nodes)-1)
		}
		if nodes != nil {
			c.check(c.card.LaunchGraph(nodes))
		}
	}
	return c
}

func (c *onCard) node(launch gpu.Launch, time int, after []int) emulator.Node {
	blocks := 1
	for _, count := range launch.Blocks {
		items := 1
		for _, d := range count.Of {
			items *= c.size(d)
		}
		blocks *= ints.CeilDiv(items, count.Per)
	}
	var parameters []byte
	for _, at := range launch.Pointers {
		parameters = binary.LittleEndian.AppendUint64(parameters, c.address(at, time))
	}
	for _, d := range launch.Sizes {
		parameters = binary.LittleEndian.AppendUint32(parameters, uint32(c.size(d)))
	}
	k := c.code.Kernels[launch.Kernel]
	shape := emulator.Launch{Grid: [3]int{blocks, 1, 1}, Block: [3]int{k.Threads, 1, 1}, Shared: k.SharedBytes, Params: parameters}
	return emulator.Node{Kernel: c.kernels.Kernel(k.Name), Launch: shape, After: after}
}
