package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/tokenizer"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/parser"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
	"github.com/netc/netc/passes/elaborate/internal/neurons"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
	"github.com/netc/netc/passes/elaborate/internal/tensors"
)

// File elaborates the net in a file. Faults in the source come back as dsl.Diagnostics.
func File(path string) (*ir.Model, error) {
	text, err := parser.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Source(path, text)
}

// Source is File for text that has been read. Imports are relative to path.
func Source(path string, text []byte) (*ir.Model, error) { return newElaborator().source(path, text) }

func (e *elaborator) source(path string, text []byte) (*ir.Model, error) {
	file, err := parser.Parse(path, text)
	if err != nil {
		return nil, err
	}
	return e.check(file)
}

func (e *elaborator) check(file *dsl.File) (*ir.Model, error) {
	e.elaborate(file)
	for e.lengths.NeedsMore {
		e.restart()
		e.elaborate(file)
	}
	if err := e.diagnostics.Err(); err != nil {
		return nil, err
	}
	return e.model, nil
}

// restart forgets all about the net but what its lengths must be multiples of.
func (e *elaborator) restart() {
	fresh := newElaborator()
	fresh.lengths.Multiples = e.lengths.Multiples
	fresh.readImport = e.readImport
	fresh.readTokenizer = e.readTokenizer
	fresh.tokenizers = e.tokenizers
	fresh.observer = e.observer.restarted()
	*e = *fresh
}

// elaborator holds what the passes over one net share.
type elaborator struct {
	model   *ir.Model
	g       *ir.Graph
	build   *tensors.Builder
	budget  *budget.Budget
	lengths *shapes.Lengths
	reporter
	observer *observer // nil unless an editor asks

	readImport    func(path string) ([]byte, error)
	readTokenizer func(path string, lowercases bool) (*ir.Tokenizer, error)
	tokenizers    map[tokenizerKey]*ir.Tokenizer

	library *scope
	modules map[string]*module // by absolute path
	stack   []argument         // of the calls under way
	spare   []locals           // of calls that have returned

	root          *naming.Owner
	weights       map[*ir.Variable]declaration
	data          map[string]*ir.Variable // inputs and targets
	randomStreams int

	givenOptions []*callOption // the first from each place
	optionIsUsed map[dsl.Pos]bool

	bounds   analysis.Bounds
	learning analysis.Learning
	nanTests analysis.NaNTests
}

func newElaborator() *elaborator {
	g := ir.NewGraph()
	b := budget.New(g)
	lengths := shapes.NewLengths(b)
	return &elaborator{
		model:    &ir.Model{},
		g:        g,
		build:    tensors.NewBuilder(g, lengths),
		budget:   b,
		lengths:  lengths,
		reporter: reporter{reported: map[dsl.Pos]bool{}},
		modules:  map[string]*module{},
		root:     &naming.Owner{},
		weights:  map[*ir.Variable]declaration{},
		data:     map[string]*ir.Variable{},
		bounds:   analysis.Bounds{},
		learning: analysis.Learning{},
		nanTests: analysis.NaNTests{},

		readImport:    ReadImport,
		readTokenizer: tokenizer.Read,
		tokenizers:    map[tokenizerKey]*ir.Tokenizer{},
		optionIsUsed:  map[dsl.Pos]bool{},
	}
}

func (e *elaborator) elaborate(file *dsl.File) {
	defer func() {
		if e.givenUp {
			_ = recover()
		}
	}()
	e.loadLibrary()
	main := e.load(file)
	if main.net == nil && e.observer != nil { // an editor also shows files of layers
		return
	}
	if main.net == nil {
		e.frameIn(main).report(fault.Newf("this file declares no net; write net NAME { … }").At(file.Start()).UnlessFaulty())
		return
	}
	e.model.Name, e.model.Doc = main.net.Name.Text, main.net.Doc

	prediction := e.runNet(main, predicting)
	needed := e.budget.Spent() // a later pass repeats about as much
	e.budget.Renew(needed)
	descent := prediction
	if prediction.askedMode {
		descent = e.runNet(main, training)
	}
	e.nameWeights()
	prediction.finishPrediction(main.net)
	descent.finishTraining(main.net)
	if prediction.isStream() && !e.faulty() {
		e.budget.Renew(needed)
		e.runNet(main, streaming).finishStream()
	}
	e.checkOptionsUsed()
	if !e.faulty() {
		e.model.Lengths = e.lengths.Declared
		e.model.Neurons = prediction.neurons.Computed()
		e.nanTests.MarkMissing(e.model)
		analysis.MarkEmptyText(e.model)
	}
}

func (e *elaborator) runNet(m *module, mode mode) *frame {
	f := &frame{pass: e.newPass(mode), module: m, scope: m.scope.nested(), owner: e.root, tuning: untuned}
	e.lengths.ForgetCounts()
	f.isInNet = true
	f.run(m.net.Body)
	f.isInNet = false
	f.neurons.CheckUnused(f.try)
	f.checkUpdated(f.streamed)
	f.checkMoves()
	return f
}

// mode is what a pass builds.
type mode uint8

const (
	predicting mode = iota
	training
	streaming
)

// pass is one run through the net.
type pass struct {
	*elaborator
	mode      mode
	askedMode bool // something would differ in another mode
	isInNet   bool // the net's body is running, and not yet its optimiser
	enclosing

	names    *naming.Pass
	neurons  *neurons.Graph
	elements map[edgeSource]*neurons.Units

	declared   map[declared]dsl.Pos
	outputs    []output
	objectives []*objective // besides the net's own
	updated    []*ir.Variable
	current    map[*ir.Variable]*ir.Node // the values of updated variables
	streamed   []*state                  // what a stream keeps between calls
	histories  map[history]*ir.Node      // and what it appends to
	signs      map[*ir.Node]*frame       // the calls that made Sign nodes
	moves      []move
}

func (e *elaborator) newPass(mode mode) *pass {
	p := &pass{
		elaborator: e,
		mode:       mode,
		enclosing:  enclosing{objective: &objective{}},
		names:      naming.NewPass(e.budget),
		elements:   map[edgeSource]*neurons.Units{},
		declared:   map[declared]dsl.Pos{},
		current:    map[*ir.Variable]*ir.Node{},
		histories:  map[history]*ir.Node{},
		signs:      map[*ir.Node]*frame{},
	}
	p.neurons = neurons.NewGraph(e.g, e.build, e.budget, func() bool { return p.isIn(training) })
	return p
}

// isIn tests the mode. A net for which nothing does so runs only once.
func (p *pass) isIn(mode mode) bool {
	p.askedMode = true
	return p.mode == mode
}
