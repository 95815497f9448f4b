package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/ir"
)

// example returns the variables of one example: the inputs and then the targets.
func (n *net) example() []*ir.Variable { return slices.Concat(n.Inputs, n.Targets) }

// need is the data that a command reads, and what it computes from them.
type need struct {
	variables []*ir.Variable
	results   []*ir.Node
}

func (n *net) forPrediction() need {
	return need{n.Inputs, ir.Program{{Assigns: n.Outputs}}.Roots()}
}

func (n *net) forLoss() need {
	results := n.forPrediction().results
	if n.Training != nil {
		results = append(results, n.Loss, n.Training.Loss)
	}
	return need{n.example(), results}
}

// openData starts to read some of an example's variables from the files that a repeated flag names.
func (n *net) openData(arguments []string, wanted need) (*data.Reader, error) {
	sources, err := data.ParseSources(arguments, n.example())
	if err != nil {
		return nil, err
	}
	for i, source := range sources {
		sources[i].Adapt, n.used = n.fromFile, append(n.used, source.Path)
	}
	return data.Open(sources, wanted.variables, data.LengthsFor(n.Lengths, wanted.results))
}

// store hands all of a reader's rows to an engine, and says so if it left any out.
func (n *net) store(e *engine.Engine, r *data.Reader) (engine.Stored, error) {
	stored, err := e.StoreChunks(r.Chunks())
	if err == nil && r.Skipped.Rows > 0 {
		fmt.Fprintf(os.Stderr, "netc: %s: %s\n", r.Paths(), r.Skipped)
	}
	return stored, err
}

// readData takes the first rows into memory: all of them, or about 1 GB.
func (n *net) readData(arguments []string, wanted need) (set data.Set, err error) {
	r, err := n.openData(arguments, wanted)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for chunk, err := range r.Chunks() {
		if err != nil {
			return nil, err
		}
		if set = set.Append(chunk); set.Rows() > 1<<28/set.Width() {
			break
		}
	}
	return set, nil
}
