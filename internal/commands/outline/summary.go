package outline

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Summary is all that is known of a net without the values of its weights.
type Summary struct {
	Name       string   `json:"name"`
	Layers     []Layer  `json:"layers"`
	Parameters int      `json:"parameters"` // with those that only training uses
	Frozen     int      `json:"frozen"`
	Buffers    int      `json:"buffers"`
	Stored     []Stored `json:"stored"`
	Operations int      `json:"operations"`
	Memory     Memory   `json:"memory"`
	Steps      []Step   `json:"steps"`
	Size       Size     `json:"graph"`
	Bounds     []Bound  `json:"vc_dimension"`
}

// Summary gathers the net's figures.
func (net *Net) Summary() Summary {
	s := Summary{Name: net.model.Name, Layers: net.Layers(), Stored: net.Stored(), Size: net.Size(), Bounds: net.Bounds()}
	s.Steps, s.Memory = net.Steps(s.Layers)
	for _, l := range s.Layers {
		s.Operations += l.Operations
	}
	for _, w := range net.model.Weights {
		if w.Role == ir.Buffer {
			s.Buffers += w.Shape.Len()
			continue
		}
		s.Parameters += w.Shape.Len()
		if w.Frozen {
			s.Frozen += w.Shape.Len()
		}
	}
	return s
}

// String returns the tables that netc info prints.
func (s Summary) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) { fmt.Fprintf(table, format+"\n", args...) }

	const figures = "%13s %17s %9s"
	row("net %s, for one example\n\nline\tlayer\tname\tshape\t"+figures, s.Name, "parameters", "operations", "result")
	for _, l := range s.Layers {
		row("%4d\t%s\t%s\t%s\t"+figures, l.Line, l.Kind, l.Name, l.Shape, count(l.Parameters), count(l.Operations), bytes(l.Bytes))
	}
	row("\nparameters\t%s, of which %s frozen; and %s in buffers", count(s.Parameters), count(s.Frozen), count(s.Buffers))
	size := 0
	for _, stored := range s.Stored {
		size += stored.Bytes
		if len(s.Stored) > 1 || stored.Type != safetensors.AsFloat32 {
			row("in %s\t%s numbers, %s", stored.Type, count(stored.Elements), bytes(stored.Bytes))
		}
	}
	row("operations\t%s", count(s.Operations))
	row("memory\t%s of weights, %s more once packed, and %s for each call",
		bytes(size), bytes(s.Memory.Packed), bytes(s.Memory.Workspace))

	row("\nstep\tkernels\tfused layers")
	for i, step := range s.Steps {
		row("%4d\t%7d\t%s", i+1, step.Kernels, strings.Join(step.titles(s.Layers), " + "))
	}

	row("\n|V| = %s neurons, |E| = %s edges, depth %s", count(s.Size.Neurons), count(s.Size.Edges), count(s.Size.Depth))
	row("VC dimension of the sign of one of the last neurons' sums:")
	for _, b := range s.Bounds {
		row("  %s\tif %s", b.Order, b.Assumption)
	}
	_ = table.Flush() // a Builder never fails
	return strings.TrimSuffix(text.String(), "\n")
}

func count(n int) string { return humanize.Comma(int64(n)) }

func bytes(n int) string { return humanize.Bytes(uint64(n)) }
