package outline

import (
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Stored is the weights of one stored type.
type Stored struct {
	Type     safetensors.StoredType `json:"type"`
	Elements int                    `json:"elements"`
	Bytes    int                    `json:"bytes"` // those of float32 include the others' scales
}

// CompiledAs has the net's sizes, steps and bounds be those of its model as compiled for a weights file.
func (net *Net) CompiledAs(compiled *ir.Model) *Net {
	net.compiled = compiled
	net.scheme = weights.SchemeOf(compiled)
	return net
}

func (net *Net) coding(weight *ir.Variable) safetensors.Coding {
	if s := net.scheme.Weights[weight.Name]; s != nil {
		return s.Type.Coding()
	}
	return safetensors.AsFloat32.Coding()
}

// Stored lists the types that the weights have.
func (net *Net) Stored() (stored []Stored) {
	for _, coding := range safetensors.Codings {
		elements := 0
		for _, w := range net.compiled.Weights {
			if net.coding(w) == coding {
				elements += w.Shape.Len()
			}
		}
		if elements > 0 {
			stored = append(stored, Stored{coding.Type, elements, elements * coding.Bits / 8})
		}
	}
	return stored
}

// weightBits returns how many bits choose the function that the net predicts by, with those of the scales.
func (net *Net) weightBits() (bits int) {
	for _, n := range New(net.compiled).nodes {
		if isWeight(n) {
			bits += n.Var.Owner().Shape.Len() * net.coding(n.Var).Bits
		}
	}
	return bits
}
