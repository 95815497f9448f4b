package runtime

import "slices"

// Lookup is a table of embeddings that the training programs see as only the rows that the batch uses,
// so that a step costs in proportion to those.
type Lookup struct {
	Weight int    // which of the net's it is
	Rows   Symbol // how many rows are in use
	State  []int  // where the optimiser's tensors for it start
}

// rowOrder is how a trainer has shuffled a table, and the tensors that go with it, to bring the rows in use to the front.
type rowOrder struct {
	position, row []int32 // each the inverse of the other
	inUse         int
	isShuffled    bool
}

func newRowOrder(rows int) *rowOrder {
	order := &rowOrder{position: make([]int32, rows), row: make([]int32, rows)}
	for i := range order.row {
		order.position[i], order.row[i] = int32(i), int32(i)
	}
	return order
}

// renumber brings a row to the front, unless this step has already, and returns where it is.
func (t *Trainer) renumber(lookup int, row int32) int32 {
	l := &t.training.Lookups[lookup]
	order, placement := t.orders[l.Weight], &t.training.Weights[l.Weight]
	from, to := order.position[row], int32(order.inUse)
	if from < to {
		return from
	}
	t.swapRows(l, from, to)
	if placement.Gradient >= 0 {
		clear(t.rowAt(l, placement.Gradient, to)) // examples of other lengths have added nothing to it
	}
	order.inUse++
	return to
}

// rowAt returns a row of a table, or of another tensor like it that starts elsewhere.
func (p *placed) rowAt(l *Lookup, start int, position int32) []float32 {
	stride := p.training.Weights[l.Weight].Strides[0]
	return p.weights[start+int(position)*stride:][:stride]
}

// swapRows exchanges two positions of a table and of its optimiser's state.
func (p *placed) swapRows(l *Lookup, from, to int32) {
	swap := func(start int) {
		a, b := p.rowAt(l, start, from), p.rowAt(l, start, to)
		for i := range a {
			a[i], b[i] = b[i], a[i]
		}
	}
	swap(p.training.Weights[l.Weight].Start)
	for _, start := range l.State {
		swap(start)
	}
	order := p.orders[l.Weight]
	row, other := order.row[from], order.row[to]
	order.position[row], order.position[other] = to, from
	order.row[to], order.row[from] = row, other
	order.isShuffled = true
}

// sortRows puts the rows of each table back in order. The gradients do not follow them.
func (p *placed) sortRows() {
	for i := range p.training.Lookups {
		l := &p.training.Lookups[i]
		order := p.orders[l.Weight]
		if !order.isShuffled {
			continue
		}
		for row, position := range order.position {
			if position != int32(row) {
				p.swapRows(l, position, int32(row))
			}
		}
		order.isShuffled, order.inUse = false, 0
	}
}

// useRows has the next update cover each row for which a gradient is not zero, if the weight is a Lookup.
func (t *Trainer) useRows(weight int, gradient []float32) {
	if t.remote != nil {
		t.remote.markRows(weight, gradient)
	}
	lookup := slices.IndexFunc(t.training.Lookups, func(l Lookup) bool { return l.Weight == weight })
	if lookup < 0 {
		return
	}
	width := len(gradient) / len(t.orders[weight].row)
	for i, value := range gradient {
		if value != 0 {
			t.renumber(lookup, int32(i/width))
		}
	}
}

// appendRowsInUse appends a number for each row of each Lookup: 1 if the last Forward used it, and otherwise 0.
func (t *Trainer) appendRowsInUse(marks []float32) []float32 {
	if t.remote != nil {
		return t.remote.appendMarks(marks)
	}
	for _, l := range t.training.Lookups {
		order := t.orders[l.Weight]
		for _, position := range order.position {
			marks = append(marks, 0)
			if int(position) < order.inUse {
				marks[len(marks)-1] = 1
			}
		}
	}
	return marks
}

// setRowsInUse has the next update cover just the rows whose marks are not 0. Their gradients must then be set anew.
func (t *Trainer) setRowsInUse(marks []float32) {
	t.model.lock.Lock()
	defer t.model.lock.Unlock()
	if t.remote != nil {
		t.remote.setMarks(marks)
	}
	for _, l := range t.training.Lookups {
		order := t.orders[l.Weight]
		order.inUse = 0
		t.useRows(l.Weight, marks[:len(order.row)])
		marks = marks[len(order.row):]
	}
}
