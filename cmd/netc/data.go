package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/internal/data"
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

// readData reads some of an example's variables from the files that a repeated flag names.
func (n *net) readData(arguments []string, wanted need) (data.Set, error) {
	sources, err := data.ParseSources(arguments, n.example())
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		n.used = append(n.used, source.Path)
	}
	set, err := data.Read(sources, wanted.variables)
	if err != nil {
		return nil, err
	}
	if err := set.CheckLengths(n.Lengths, wanted.results); err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(arguments, ", "), err)
	}
	return set, nil
}
