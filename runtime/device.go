package runtime

// These interfaces are all that the rest of the runtime knows of a GPU. They keep its code out of packages that are built without one.

// device is where a model predicts.
type device interface {
	// twin returns what takes the place of a program for some number of examples.
	twin(p *Program, examples int) *Program
	// newCaches returns empty ones for a stream's program.
	newCaches(p *Program) remoteCaches
	// extendTo has another model predict in the same place.
	extendTo(clone *Model)
}

// remoteCaches is a stream's Caches region on a device.
type remoteCaches interface{ cloneCaches() remoteCaches }

// remote is a trainer's Weights region on a device.
type remote interface {
	copyTensor(start int, plain []float32, way direction)
	// copyFault returns the error of any copy so far.
	copyFault() error
	clearAll()

	// The marks say which rows of the tables of embeddings the next update covers.
	appendMarks(to []float32) []float32
	setMarks(from []float32)
	markRows(weight int, gradient []float32)

	tracer(t *Trainer) *Trainer
	pace(r *run) pace
}

// onDevice returns the program that the model runs in place of p.
func (m *Model) onDevice(p *Program, examples int) *Program {
	if d := m.device.Load(); d != nil {
		return (*d).twin(p, examples)
	}
	return p
}
