package onnx

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/internal/onnxpb"
)

// cutAt makes the tensors that the options name the outputs of a graph, if they name any.
func cutAt(g *onnxpb.GraphProto, o Options) error {
	if o.Outputs == nil {
		return nil
	}
	known := namesOf(g.GetInput())
	for _, stored := range g.GetInitializer() {
		known = append(known, stored.GetName())
	}
	for _, n := range g.GetNode() {
		known = append(known, n.GetOutput()...)
	}
	for i, name := range o.Outputs {
		if name == "" || !slices.Contains(known, name) {
			return fmt.Errorf("--output %q: the model has no such tensor; %s", name, suggestTensors(g, name))
		}
		if slices.Contains(o.Outputs[:i], name) {
			return fmt.Errorf("--output %q is given twice", name)
		}
	}
	names, _ := numbered(slices.Concat(o.Outputs, slices.Sorted(maps.Values(o.States))))
	g.Output = nil
	for _, name := range names {
		g.Output = append(g.Output, &onnxpb.ValueInfoProto{Name: &name})
	}
	return nil
}

// suggestTensors names what a user may have meant: the outputs of a node of that name, tensors whose names hold it, or else the graph's outputs.
func suggestTensors(g *onnxpb.GraphProto, name string) string {
	var similar []string
	for _, n := range g.GetNode() {
		if n.GetName() == name && name != "" {
			return fmt.Sprintf("that is a node, which gives %q", n.GetOutput())
		}
		for _, output := range n.GetOutput() {
			if len(similar) < maxNamesShown && strings.Contains(strings.ToLower(output), strings.ToLower(name)) {
				similar = append(similar, output)
			}
		}
	}
	if similar != nil {
		return fmt.Sprintf("it has %q", similar)
	}
	return fmt.Sprintf("its own outputs are %q", namesOf(g.GetOutput()))
}

// unlessUnneeded forgets the refusals of an action if that reports that nothing needs what was refused.
func (c *converter) unlessUnneeded(action func() (isUnneeded bool)) {
	wasClean := c.refusals.count == 0
	if action() && wasClean {
		c.refusals = refusals{}
		c.pins = nil
	}
}
