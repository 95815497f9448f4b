package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/arrange"
	"github.com/netc/netc/passes/lower"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/winograd"
)

// Plans holds the programs of a model, which agree on the Tables region.
// Each begins with the stage "prepare", which is empty in training.
type Plans struct {
	Machine *plan.Machine

	Prediction
	Chunk   int           // how many examples to predict at once when all lengths are at their bounds
	Stream  *plan.Program // predicts one example from a state; nil if the net has none
	Single  *plan.Program // is Stream for a call of one step; nil unless the state grows
	Entries []Prediction

	// The rest are nil for a net that cannot be trained. The last three agree on the Weights region.
	Loss     *plan.Program // the loss in prediction mode
	Measure  *plan.Program // the value of each statistic for each example, into Measured; nil if there are none
	Step     *plan.Program // forward, and backward with the update fused in
	Gradient *plan.Program // forward and backward, into Kept
	Update   *plan.Program // from Kept

	Kept     map[*ir.Variable]*ir.Variable // the gradient of each parameter, and the next value of each buffer
	Lookups  []*Lookup
	Used     []Uses // in their place on a GPU, from Gradient for Update
	Measured []*ir.Variable
}

// Prediction is the programs for one way into a net.
type Prediction struct {
	One   *plan.Program // predicts one example
	Batch *plan.Program // predicts up to Batch.Batch examples; nil where one at a time is best

	Direct *plan.Program // predicts one example whose winograd.Peak is extreme; nil if the others give none
}

func givesPeak(p *plan.Program) bool {
	return p != nil && slices.ContainsFunc(p.Variables, func(v plan.Variable) bool { return v.Variable == winograd.Peak })
}

// All returns the programs that exist.
func (p *Plans) All() []*plan.Program {
	all := []*plan.Program{p.One, p.Batch, p.Direct, p.Stream, p.Single, p.Loss, p.Measure, p.Step, p.Gradient, p.Update}
	for _, entry := range p.Entries {
		all = append(all, entry.One, entry.Batch, entry.Direct)
	}
	return slices.DeleteFunc(all, func(program *plan.Program) bool { return program == nil })
}

type compiler struct {
	*ir.Model
	Plans
	trace  Trace
	tables []*ir.Variable
}

func newCompiler(model *ir.Model, machine *plan.Machine, trace Trace) *compiler {
	c := &compiler{Model: model, Plans: Plans{Machine: machine}, trace: trace}
	for _, n := range ir.Reachable(model.Roots()...) {
		if n.Op == ir.Read && n.Var.Role == ir.Table {
			c.tables = append(c.tables, n.Var)
		}
	}
	return c
}

// Compile plans a model for a machine. The trace may be nil.
func Compile(model *ir.Model, machine *plan.Machine, trace Trace) Plans {
	c := newCompiler(model, machine, trace)
	if model.Training == nil {
		c.predictions()
	} else {
		c.sideBySide(c.predictions, c.train)
	}
	return c.Plans
}

// predictions plans every program that leaves the weights as they are.
func (c *compiler) predictions() {
	model, machine := c.Model, c.Machine
	c.Chunk = chunkSize(ir.Program{{Assigns: model.Outputs}}, machine)
	one, chunk := ir.Dim{Size: 1}, ir.Dim{Size: c.Chunk, Symbol: ir.BatchSize}
	if model.Lengths != nil {
		const shortExamples = 8 // fit the cache, for each one at the bounds
		chunk.Size = min(shortExamples*c.Chunk, maxChunk(machine))
	}
	both := func(prefix string, inputs []*ir.Variable, outputs []ir.Assign) Prediction {
		p := Prediction{One: c.predict(prefix+"one", one, winograd.Screened, inputs, outputs)}
		if chunk.Size > 1 {
			p.Batch = c.predict(prefix+"batch", chunk, winograd.Screened, inputs, outputs)
		}
		if givesPeak(p.One) || givesPeak(p.Batch) {
			p.Direct = c.predict(prefix+"direct", one, winograd.Never, inputs, outputs)
		}
		return p
	}
	c.Prediction = both("", model.Inputs, model.Outputs)
	for _, entry := range model.Entries {
		c.Plans.Entries = append(c.Plans.Entries, both(entry.Name+" ", entry.Inputs, entry.Outputs))
	}
	if model.Stream != nil {
		c.stream()
	}
	if model.Training != nil {
		loss := []ir.Assign{{To: ir.Loss, Value: model.Loss}}
		c.Plans.Loss = c.predict("loss", chunk, winograd.Always, slices.Concat(model.Inputs, model.Targets), loss)
		c.measure(chunk)
	}
}

func (c *compiler) measure(batch ir.Dim) {
	var values []ir.Assign
	for _, s := range c.Statistics {
		measured := &ir.Variable{Name: s.To.Name, Role: ir.Output, Shape: s.Value.Shape}
		values = append(values, ir.Assign{To: measured, Value: s.Value})
	}
	if values != nil {
		c.Measure = c.predict("measure", batch, winograd.Never, slices.Concat(c.Inputs, c.Targets), values)
		c.Measured = ir.Assigned(values)
	}
}

func (c *compiler) predict(name string, batch ir.Dim, spread winograd.Spread, given []*ir.Variable, results []ir.Assign) *plan.Program {
	results = ir.Untrimmed(results)
	return c.compile(name, predicting(results), c.predictionUse(batch, given, results), spread, arrange.Variables{})
}

func predicting(results []ir.Assign) ir.Program {
	return ir.Program{{Name: "predict", Assigns: results}}
}

func (c *compiler) predictionUse(batch ir.Dim, given []*ir.Variable, results []ir.Assign) lower.Use {
	return lower.Use{Batch: batch, External: slices.Concat(c.PredictionWeights(), c.tables, given, ir.Assigned(results))}
}

// maxChunk returns the most examples that prediction takes at once: enough to make reading the weights a small part.
func maxChunk(m *plan.Machine) int {
	const grains = 5
	return grains * m.RowGrain()
}

// chunkSize returns how many examples prediction takes through all layers at once: so few that
// they stay in the cache, unless weights that do not fit there need more to pay for their reading.
func chunkSize(p ir.Program, m *plan.Machine) int {
	widest, weights, least := ir.Float.Size(), 0, 1
	for _, n := range p.Nodes() {
		if n.Op == ir.Read && n.Var.Role == ir.Parameter {
			weights += n.Bytes()
		}
		if n.Op == ir.Previous {
			least = m.RowGrain() // a step of time offers no other rows to reuse its weights
		}
		if n.Shape.HasBatch() && n.Op != ir.View {
			widest = max(widest, n.Bytes())
		}
	}
	const weightsPerValue = 12             // in bytes: a chunk's widest value is at least this share of the weights that it streams
	fitting := m.CacheShare / (2 * widest) // a layer's input and its output
	paying := weights / (weightsPerValue * widest)
	return min(max(fitting, paying, least), maxChunk(m))
}
