package onnx

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// metadata records what the weights file does, and what else the graph cannot say of its inputs and outputs.
func metadata(model *ir.Model, graph *onnxpb.GraphProto) (entries []*onnxpb.StringStringEntryProto) {
	recorded := model.Metadata()
	ports, outputs := Signature(model)
	ports = slices.Concat(ports, each(outputs, func(a ir.Assign) *ir.Variable { return a.To }))
	for i, info := range slices.Concat(graph.Input, graph.Output) {
		v := ports[i]
		name := info.GetName()
		if v.Column != "" {
			recorded["netc.from."+name] = v.Column
		}
		if v.Columns != nil && !v.At.IsAxis {
			columns, _ := json.Marshal(v.Columns) // strings never fail
			recorded["netc.from_each."+name] = string(columns)
		}
		if v.Classes == 0 {
			continue
		}
		recorded["netc.count."+name] = strconv.Itoa(v.Classes)
		if v.IsByte {
			recorded["netc.count."+name] = "byte"
		}
		delete(recorded, "netc.classes."+name) // those of a target that has an output's name
		if v.Names != nil {
			names, _ := json.Marshal(v.Names) // strings never fail
			recorded["netc.classes."+name] = string(names)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(recorded)) {
		entries = append(entries, &onnxpb.StringStringEntryProto{Key: &key, Value: new(recorded[key])})
	}
	return entries
}
