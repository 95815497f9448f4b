package runtime

import "github.com/netc/netc/runtime/cuda"

// predictor runs a net's predictions on a card, with the weights of whichever snapshot a frame reads.
type predictor struct {
	gpuSession
	gpu   *GPU
	model *Model
	twins []boundTwin // by the Slot of the CPU's program

	loaded   edition // what the card's weights are
	prepared map[*GPUProgram]*cardPacking
}

type boundTwin struct{ one, many *Program }

// edition tells apart all the weights that a snapshot has held.
type edition struct {
	snapshot *snapshot
	number   int
}

// cardPacking is a program's Prepared region.
type cardPacking struct {
	at   cuda.Pointer
	from edition
}

// UseGPU has the model predict on a card, and later trainers train there.
func (m *Model) UseGPU(gpu *GPU, number int) error {
	card, err := cuda.Open(number)
	if err != nil {
		return err
	}
	p := newPredictor(m, gpu, card)
	p.Enter()
	p.begin()
	if err := p.Leave(); err != nil {
		return err
	}
	m.use(p)
	return nil
}

// UseCPU undoes UseGPU.
func (m *Model) UseCPU() { m.device.Store(nil) }

// GPU names the card that the model predicts on, or is "".
func (m *Model) GPU() string {
	if p := m.predictor(); p != nil {
		return p.Card.Name
	}
	return ""
}

func (m *Model) use(d device) { m.device.Store(&d) }

func (m *Model) predictor() *predictor {
	if d := m.device.Load(); d != nil {
		return (*d).(*predictor)
	}
	return nil
}

func newPredictor(m *Model, gpu *GPU, card *cuda.Card) *predictor {
	p := &predictor{gpu: gpu, model: m, prepared: map[*GPUProgram]*cardPacking{}}
	p.Session = card.NewSession()
	for _, twin := range gpu.Twins {
		p.twins = append(p.twins, boundTwin{p.bind(twin.One), p.bind(twin.Many)})
	}
	return p
}

func (p *predictor) begin() { p.start(p.gpu.tables(p.model), p.gpu.Size, "the weights") }

func (p *predictor) extendTo(clone *Model) { clone.use(newPredictor(clone, p.gpu, p.Card)) }

func (p *predictor) twin(program *Program, examples int) *Program {
	if program.Slot >= len(p.twins) { // a trainer has chosen a card already
		return program
	}
	twin := p.twins[program.Slot]
	if twin.many == nil || examples == 1 {
		return twin.one
	}
	return twin.many
}

func (p *predictor) bind(longest *GPUProgram) *Program {
	return longest.bind(func(form *GPUProgram) []func(*Frame) {
		if p.prepared[longest] == nil {
			p.prepared[longest] = new(cardPacking)
		}
		r := &routine{program: form, prepared: &p.prepared[longest].at, in: form.In, out: form.Out}
		r.body = func(l *launchList) { l.stage(form.Stages[0]) }
		return []func(*Frame){func(f *Frame) { f.fault = p.predict(longest, r, f) }}
	})
}

func (p *predictor) predict(longest *GPUProgram, r *routine, f *Frame) error {
	if caches, ok := f.caches.(*cardCaches); ok {
		if err := caches.reserve(); err != nil {
			return err
		}
	}
	p.Enter()
	p.Fail(f.snapshot.lost)
	p.begin()
	weights := edition{f.snapshot, f.snapshot.edition}
	p.load(weights)
	p.prepare(longest, weights, f)
	l := p.submit(r, f)
	p.post.receiveAll(p.Session)
	if !p.Failed() {
		l.read(r, f)
	}
	return p.Leave()
}

func (p *predictor) load(weights edition) {
	if p.loaded == weights {
		return
	}
	p.loaded = edition{}
	weights.snapshot.file.ReadThrough(func() {
		for i, values := range weights.snapshot.weights {
			p.Upload(p.weights.Plus(p.gpu.Weights[i]), asBytes(values))
		}
	})
	if !p.Failed() {
		p.loaded = weights
	}
}

// prepare fills a program's Prepared region, unless it has been from the same weights.
func (p *predictor) prepare(program *GPUProgram, weights edition, f *Frame) {
	packing := p.prepared[program]
	if packing.from == weights || program.Prepare == nil {
		return
	}
	if packing.at == 0 {
		packing.at = p.Allocate(program.Prepared, "the packed weights")
	}
	temporary := p.Allocate(program.Temporary, "packing the weights")
	list := &launchList{session: p.Session, site: site{Frame: f}, program: program}
	list.bases[Weights>>regionShift] = p.weights
	list.bases[Tables>>regionShift] = p.tables
	list.bases[Prepared>>regionShift] = packing.at
	list.bases[Temporary>>regionShift] = temporary
	list.stage(program.Prepare)
	list.run()
	p.Free(temporary)
	packing.from = edition{}
	if !p.Failed() {
		packing.from = weights
	}
}
