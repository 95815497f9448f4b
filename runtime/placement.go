package runtime

// Placement says how a trainer lays out a weight: element i is at Start + Σ Strides[axis]·i[axis], except that
// if PanelWidth is not 0, the index along PanelAxis is cut into runs of that width, PanelStride apart.
type Placement struct {
	Start                              int
	Gradient                           int // where its gradient starts, in the same layout; -1 if it does not learn
	Strides                            []int
	PanelAxis, PanelWidth, PanelStride int
}

// exchange copies a row-major tensor from or to its place. Of a table whose rows are in another order,
// it copies those in the first positions.
func (p *Placement) exchange(placed, plain []float32, shape []int, toPlain bool, order *rowOrder, positions int) {
	if order == nil {
		p.exchangeAxes(placed, plain, shape, toPlain)
		return
	}
	for position, row := range order.row[:positions] {
		p.exchangeAxes(placed[position*p.Strides[0]:], plain[int(row)*(len(plain)/shape[0]):], shape[1:], toPlain)
	}
}

// exchangeAxes copies the last axes, and returns what is left of the plain tensor.
func (p *Placement) exchangeAxes(placed, plain []float32, shape []int, toPlain bool) []float32 {
	if len(shape) == 0 {
		if toPlain {
			plain[0] = placed[0]
		} else {
			placed[0] = plain[0]
		}
		return plain[1:]
	}
	axis := len(p.Strides) - len(shape)
	if len(shape) == 1 && (p.PanelWidth == 0 || axis != p.PanelAxis) { // most of the work, so it gets loops of its own
		row, stride := plain[:shape[0]], p.Strides[axis]
		for i := 0; toPlain && i < len(row); i++ {
			row[i] = placed[i*stride]
		}
		for i := 0; !toPlain && i < len(row); i++ {
			placed[i*stride] = row[i]
		}
		return plain[len(row):]
	}
	for i := range shape[0] {
		offset := i * p.Strides[axis]
		if p.PanelWidth > 0 && axis == p.PanelAxis {
			offset = i/p.PanelWidth*p.PanelStride + i%p.PanelWidth
		}
		plain = p.exchangeAxes(placed[offset:], plain, shape[1:], toPlain)
	}
	return plain
}
