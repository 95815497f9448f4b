package onnx

import (
	"fmt"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// port is an input or an output of the model, and what stands for it in the net.
type port struct {
	name    string
	kind    kind
	shape   []term.Size
	batch   placement
	meaning meaning

	netName  string
	netShape ir.Shape

	declared  *term.Term // of an input that is not a constant
	supplied  *term.Term // of an input that a stream keeps or counts for itself
	span      Range      // of an input of integers, as far as --range or the sample shows
	batchName string     // what the user calls an input's batch
	pin       []float64  // of an input that is a constant
	next      string     // the output that updates an input that is a state
	updated   bool

	holdsStrings bool // an input that the net takes as named classes
	isConverted  bool // an input that the options make an image or audio, so that the net has it in another form
}

// dropped returns the axis that the net's shape leaves out: the batch, or else a first axis of 1, which stands for it.
func (p *port) dropped() int {
	switch {
	case p.batch != unbatched && p.shape[p.batch.axis].IsUnit():
		return p.batch.axis
	case p.batch == unbatched && len(p.shape) > 1 && p.shape[0].IsUnit():
		return 0
	}
	return noAxis
}

// frame settles the port's shape in the net.
func (p *port) frame() frame {
	f := frame{ir.AxesExcept(len(p.shape), p.dropped()), len(p.shape), p.batch}
	p.netShape = dimsOf(p.shape).Pick(f.order)
	return f
}

// binding declares an input.
func (p *port) binding() term.Binding {
	m := p.meaning
	classes := p.declared.Classes()
	b := term.Binding{Name: p.netName, Comment: p.comment(p.declared.Builder()), Value: p.declared, Kind: m.medium}
	switch {
	case m.names != nil && classes != m.count:
		panic(term.Refusef("its metadata names %d classes of %q, but the graph takes %d", m.count, p.name, classes))
	case m.names != nil:
		b.Kind = "class(" + quote(m.names...) + ")"
	case classes == 1<<8 && (m.isByte || m.count == 0):
		b.Kind = "byte"
	}
	if m.column != "" {
		b.Column = quote(m.column)
	}
	if m.columns != nil {
		b.Column = "[" + quote(m.columns...) + "]"
	}
	return b
}

// comment says what the model calls the port, unless that is plain.
func (p *port) comment(b *term.Builder) string {
	if p.name == p.netName && !p.isConverted && p.batch.axis < 1 && (p.kind.IsFloat() || p.holdsStrings) {
		return ""
	}
	return printable(fmt.Sprintf("%q in the ONNX model, %s %s", p.name, p.kind, describeShape(b, p.shape)))
}
