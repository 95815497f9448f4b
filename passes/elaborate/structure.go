package elaborate

import (
	"strings"

	"github.com/netc/netc/ir"
)

// This file records the calls and the neurons that a net is made of.

// noteCall makes a call of l the origin of new nodes, and returns the call that was.
func (p *pass) noteCall(l *layer) (outer *ir.Call) {
	outer = p.g.Origin.Call
	if outer == nil || !outer.IsLibrary {
		p.g.Origin.Call = &ir.Call{Layer: l.Name.Text, IsLibrary: l.module.isLibrary}
	}
	return outer
}

// computedNeurons returns the neurons that some value has needed.
func (p *pass) computedNeurons() (neurons []ir.Neuron) {
	for _, u := range p.neurons.units {
		if u.neuron == nil || u.vector == nil {
			continue
		}
		n := ir.Neuron{Cell: u.cell(), Name: u.String(), Sources: make([]ir.Cell, len(u.edges)), Origin: u.array.origin}
		if activation := u.array.activation; activation != nil {
			n.Activation = strings.TrimPrefix(strings.TrimPrefix(activation.String(), "the layer "), "the builtin ")
		}
		for i, e := range u.edges {
			if e.from != constantUnit {
				n.Sources[i] = p.unit(e.from).cell()
			}
		}
		neurons = append(neurons, n)
	}
	return neurons
}

func (p place) cell() ir.Cell { return ir.Cell{Vector: p.vector, Offset: p.offset} }
