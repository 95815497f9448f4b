package runtime

// Placement says how a trainer lays out a weight: element i is at Start + Σ Strides[axis]·i[axis], except that
// if PanelWidth is not 0, the index along PanelAxis is cut into runs of that width, PanelStride apart.
type Placement struct {
	Start                              int
	Gradient                           int // where its gradient starts, in the same layout; -1 if it does not learn
	Strides                            []int
	PanelAxis, PanelWidth, PanelStride int
}

// placed is a trainer's copy of the weights, with the gradients and the optimiser's state.
// It is apart from the Trainer so that a model, which may need it later, does not keep the workspaces alive too.
type placed struct {
	net      *Net
	training *Training
	weights  []float32   // the Weights region of training
	orders   []*rowOrder // for each weight; nil unless it is a Lookup
	loan     loan
	remote   remote // if not nil, it has the Weights region instead
}

func newPlaced(net *Net, training *Training) *placed {
	p := &placed{net: net, training: training, weights: allocateFloats(training.Size), orders: make([]*rowOrder, len(net.Weights))}
	for _, lookup := range training.Lookups {
		p.orders[lookup.Weight] = newRowOrder(net.Weights[lookup.Weight].Shape[0])
	}
	return p
}

// direction is which way to copy between a trainer's layout and the plain, row-major one of the weights file.
type direction bool

const toPlain, toPlaced direction = true, false

func (p *placed) export(weights tensors) error {
	p.exchange(weights, toPlain)
	return p.exchangeFault()
}

// exchangeFault returns why some exchange has failed, as only one with a device can.
func (p *placed) exchangeFault() error {
	if p.remote == nil {
		return nil
	}
	return p.remote.copyFault()
}

// clearWeights zeroes the Weights region.
func (p *placed) clearWeights() {
	clear(p.weights)
	if p.remote != nil {
		p.remote.clearAll()
	}
}

// exchange copies all the weights.
func (p *placed) exchange(weights tensors, way direction) {
	for i := range p.training.Weights {
		p.exchangeTensor(i, &p.training.Weights[i], weights[i], way)
	}
}

// exchangeTensor copies a weight, or some state that goes with it.
func (p *placed) exchangeTensor(weight int, at *Placement, plain []float32, way direction) {
	if p.remote != nil {
		p.remote.copyTensor(at.Start, plain, way)
		return
	}
	var rows []int32
	if order := p.orders[weight]; order != nil {
		rows = order.row
	}
	at.exchange(p.weights[at.Start:], plain, p.net.Weights[weight].Shape, rows, way)
}

// exchangeGradient copies a weight's gradient. That of a Lookup has only the rows in use.
func (p *placed) exchangeGradient(weight int, plain []float32, way direction) {
	at := &p.training.Weights[weight]
	if p.remote != nil {
		p.remote.copyTensor(at.Gradient, plain, way)
		return
	}
	var rows []int32
	if order := p.orders[weight]; order != nil {
		rows = order.row[:order.inUse]
		if way == toPlain {
			clear(plain)
		}
	}
	at.exchange(p.weights[at.Gradient:], plain, p.net.Weights[weight].Shape, rows, way)
}

// exchange copies a tensor. Unless rows is nil, it is a table of which only those are placed, in that order.
func (p *Placement) exchange(placed, plain []float32, shape []int, rows []int32, way direction) {
	if rows == nil {
		p.exchangeAxes(placed, plain, shape, way)
	}
	for position, row := range rows {
		p.exchangeAxes(placed[position*p.Strides[0]:], plain[int(row)*(len(plain)/shape[0]):], shape[1:], way)
	}
}

// exchangeAxes copies the last axes, and returns what is left of the plain tensor.
func (p *Placement) exchangeAxes(placed, plain []float32, shape []int, way direction) []float32 {
	if len(shape) == 0 {
		if way == toPlain {
			plain[0] = placed[0]
		} else {
			placed[0] = plain[0]
		}
		return plain[1:]
	}
	axis := len(p.Strides) - len(shape)
	if len(shape) == 1 && (p.PanelWidth == 0 || axis != p.PanelAxis) { // most of the work, so it gets loops of its own
		row, stride := plain[:shape[0]], p.Strides[axis]
		for i := 0; way == toPlain && i < len(row); i++ {
			row[i] = placed[i*stride]
		}
		for i := 0; way == toPlaced && i < len(row); i++ {
			placed[i*stride] = row[i]
		}
		return plain[len(row):]
	}
	for i := range shape[0] {
		offset := i * p.Strides[axis]
		if p.PanelWidth > 0 && axis == p.PanelAxis {
			offset = i/p.PanelWidth*p.PanelStride + i%p.PanelWidth
		}
		plain = p.exchangeAxes(placed[offset:], plain, shape[1:], way)
	}
	return plain
}
