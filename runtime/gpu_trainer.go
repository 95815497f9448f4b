package runtime

import (
	"slices"

	"github.com/netc/netc/runtime/cuda"
)

// GPUTraining describes how a net learns on a GPU, where all tensors are row-major.
type GPUTraining struct {
	GPU                    *GPU
	Step, Gradient, Update *GPUProgram
	Size                   int
	Weights                []Placement
	State                  []State
	Marks                  []Marks
}

// Marks is a number for each row of a table of embeddings. An update leaves a row alone if its mark is 0.
type Marks struct{ Weight, Start int }

// gpuTrainer keeps a trainer's weights, gradients and state on a card.
type gpuTrainer struct {
	gpuSession
	*GPUTraining
	net       *Net
	onCPU     *Training
	predictor *predictor   // for validation and statistics
	failure   cuda.Pointer // a loss that was not finite, or 0; until it is cleared, no step changes the weights
	lost      error        // why the card does not have the trainer's weights
	marked    []float32    // the marks of one table, on their way

	isAhead bool // Fit reads the losses later, and until then each is taken for 0
	turns   int  // how many it has yet to read
}

// WithGPU has the trainer work on a card.
func WithGPU(number int) Option { return func(o *options) { o.card = &number } }

// NewGPUTrainer is NewTrainer for a net that has code for a GPU, which it uses if the options or the model say so.
func NewGPUTrainer(m *Model, onCPU *Training, onGPU *GPUTraining, given ...Option) *Trainer {
	p, err := predictorFor(m, onGPU.GPU, newOptions(onCPU, given).card)
	if err != nil {
		return failedTrainer(m, onCPU, err)
	}
	if p == nil {
		return NewTrainer(m, onCPU, given...)
	}
	g := &gpuTrainer{GPUTraining: onGPU, net: m.net, onCPU: onCPU, predictor: p}
	g.Session = p.Card.NewSession()
	g.Enter()
	g.start(g.GPU.tables(m), floatBytes*g.Size, "the weights, their gradients and the optimiser's state")
	g.failure = g.Allocate(floatBytes, "the loss")
	g.Clear(g.failure, floatBytes)
	if err := g.Leave(); err != nil {
		return failedTrainer(m, onCPU, err)
	}
	return newTrainer(m, &placed{net: m.net, training: g.training(), remote: g}, given)
}

// predictorFor returns one on the card with a number or, without that, the model's own, which may be nil.
func predictorFor(m *Model, gpu *GPU, number *int) (*predictor, error) {
	own := m.predictor()
	if number == nil {
		return own, nil
	}
	card, err := cuda.Open(*number)
	switch {
	case err != nil:
		return nil, err
	case own != nil && own.Card == card:
		return own, nil
	}
	return newPredictor(m, gpu, card), nil
}

// failedTrainer returns one that refuses all work.
func failedTrainer(m *Model, training *Training, err error) *Trainer {
	t := NewTrainer(m, training)
	t.fault = err
	return t
}

func (g *gpuTrainer) training() *Training {
	training := *g.onCPU
	training.Weights = g.Weights
	training.State = g.State
	training.Lookups = nil
	training.Loss = g.predictor.twins[training.Loss.Slot].one
	if training.Measure != nil {
		training.Measure = g.predictor.twins[training.Measure.Slot].one
	}
	training.Step = g.Step.bind(func(form *GPUProgram) []func(*Frame) { return g.stepStages(form, nil) })
	training.Gradient = g.Gradient.bind(g.gradientStages)
	training.Update = g.Update.bind(g.updateStages)
	return &training
}

// stepStages does all in the first, as one graph. The card itself leaves the weights alone if the loss is not finite.
func (g *gpuTrainer) stepStages(p *GPUProgram, resident []cuda.Pointer) []func(*Frame) {
	whole := &routine{program: p, in: p.In, resident: resident, body: func(l *launchList) {
		g.forward(l)
		l.stage(p.Stages[1])
	}}
	return []func(*Frame){g.withLoss(whole), func(*Frame) {}}
}

func (g *gpuTrainer) gradientStages(p *GPUProgram) []func(*Frame) {
	forward := &routine{program: p, in: p.In, body: g.forward}
	backward := &routine{program: p, body: func(l *launchList) { l.stage(p.Stages[1]) }}
	return []func(*Frame){g.withLoss(forward), g.withoutLoss(backward)}
}

func (g *gpuTrainer) updateStages(p *GPUProgram) []func(*Frame) {
	update := &routine{program: p, body: func(l *launchList) {
		l.report(g.failure, g.failure) // for the halt alone
		l.stage(p.Stages[0])
	}}
	return []func(*Frame){g.withoutLoss(update)}
}

func (g *gpuTrainer) forward(l *launchList) {
	l.stage(l.program.Stages[0])
	l.report(l.locate(l.program.Out[0].Card), g.failure)
}

func (g *gpuTrainer) enter() {
	g.Enter()
	g.Fail(g.lost)
}

func (g *gpuTrainer) withoutLoss(r *routine) func(*Frame) {
	return func(f *Frame) {
		g.enter()
		g.submit(r, f)
		f.fault = g.Leave()
	}
}

func (g *gpuTrainer) withLoss(r *routine) func(*Frame) {
	return func(f *Frame) {
		g.enter()
		var loss float32
		switch l := g.submit(r, f); {
		case g.Failed():
		case g.isAhead:
			l.lossOf = f.examples
			g.turns++
		default:
			loss = g.post.receiveLoss(g.Session)
		}
		if !isFinite(loss) {
			g.Clear(g.failure, floatBytes)
		}
		*(*float32)(f.pointer(f.program.Out[0].At)) = loss
		f.fault = g.Leave()
	}
}

func (g *gpuTrainer) copyTensor(start int, plain []float32, way direction) {
	g.enter()
	if at := g.weights.Plus(floatBytes * start); way == toPlaced {
		g.Upload(at, asBytes(plain))
	} else {
		g.Download(asBytes(plain), at)
	}
	g.lost = g.Err()
	if g.Leave() != nil && way == toPlain {
		for i := range plain {
			plain[i] = notMeasured // so that nobody can take stale values for the card's
		}
	}
}

func (g *gpuTrainer) copyFault() error {
	g.enter()
	return g.Leave()
}

func (g *gpuTrainer) clearAll() {
	g.enter()
	g.Clear(g.weights, floatBytes*g.Size)
	g.lost = g.Err()
	_ = g.Leave() // the next call reports it
}

func (g *gpuTrainer) rowsOf(marks Marks) int { return g.net.Weights[marks.Weight].Shape[0] }

func (g *gpuTrainer) appendMarks(to []float32) []float32 {
	for _, marks := range g.Marks {
		end := len(to) + g.rowsOf(marks)
		to = slices.Grow(to, g.rowsOf(marks))
		g.copyTensor(marks.Start, to[len(to):end], toPlain)
		to = to[:end]
	}
	return to
}

func (g *gpuTrainer) setMarks(from []float32) {
	for _, marks := range g.Marks {
		g.copyTensor(marks.Start, from[:g.rowsOf(marks)], toPlaced)
		from = from[g.rowsOf(marks):]
	}
}

func (g *gpuTrainer) markRows(weight int, gradient []float32) {
	i := slices.IndexFunc(g.Marks, func(m Marks) bool { return m.Weight == weight })
	if i < 0 {
		return
	}
	rows := g.rowsOf(g.Marks[i])
	g.marked = slices.Grow(g.marked[:0], rows)[:rows]
	g.copyTensor(g.Marks[i].Start, g.marked, toPlain)
	for k, value := range gradient {
		if value != 0 {
			g.marked[k/(len(gradient)/rows)] = 1
		}
	}
	g.copyTensor(g.Marks[i].Start, g.marked, toPlaced)
}

// tracer returns a trainer on the CPU with the same weights. Only its programs say what each layer reads and writes.
func (g *gpuTrainer) tracer(t *Trainer) *Trainer {
	tracer := &Trainer{placed: newPlaced(t.net, g.onCPU), model: t.model}
	weights := t.net.newTensors()
	t.exchange(weights, toPlain)
	tracer.exchange(weights, toPlaced)
	return tracer
}
