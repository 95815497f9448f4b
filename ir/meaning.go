package ir

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Meaning is the weights that have learnt what the values of an input or a target stand for:
// the first layers to read it and, for a target, the last layers of what the loss compares it with.
type Meaning struct {
	Of      *Variable
	Weights []*Variable
}

// Meanings returns a Meaning for each target, and each input of tokens, of strings or with named classes, that has such weights.
func (m *Model) Meanings() (meanings []Meaning) {
	nodes := Reachable(append(Program{{Assigns: m.Outputs}}.Roots(), m.Loss)...)
	roles := map[*Node]roleSet{}
	for _, n := range nodes {
		if n.Op == Read {
			roles[n] = 1 << n.Var.Role
		}
		for _, arg := range n.Args {
			roles[n] |= roles[arg]
		}
	}
	for _, v := range slices.Concat(m.Inputs, m.Targets) {
		if v.Role == Input && v.Names == nil && !v.IsTokens() && !v.Raw.IsString() {
			continue
		}
		s := meaningSearch{roles, map[*Node]bool{}, map[*Variable]bool{}}
		s.forward(v, nodes)
		if weights := slices.DeleteFunc(slices.Clone(m.Weights), func(w *Variable) bool { return !s.found[w] }); len(weights) > 0 {
			meanings = append(meanings, Meaning{v, weights})
		}
	}
	return meanings
}

// roleSet has a bit for the role of each variable that a node depends on.
type roleSet uint

func (r roleSet) has(role Role) bool { return r&(1<<role) != 0 }
func (r roleSet) hasData() bool      { return r.has(Input) || r.has(Target) }

type meaningSearch struct {
	roles map[*Node]roleSet
	seen  map[*Node]bool
	found map[*Variable]bool
}

// isLayer reports whether a node applies weights in a way that gives its result a new meaning.
func (s meaningSearch) isLayer(n *Node) bool {
	return (n.Op == Contract || n.Op == Gather) &&
		slices.ContainsFunc(n.Args, func(arg *Node) bool { return s.roles[arg].has(Parameter) && !s.roles[arg].hasData() })
}

// forward follows each example's value of a variable up to the first layers.
func (s meaningSearch) forward(v *Variable, nodes []*Node) {
	carries := map[*Node]bool{}
	for _, n := range nodes {
		if n.Var != v && !(n.Shape.HasBatch() && slices.ContainsFunc(n.Args, func(arg *Node) bool { return carries[arg] })) {
			continue
		}
		carries[n] = !s.isLayer(n)
		for _, arg := range n.Args {
			if roles := s.roles[arg]; !roles.hasData() || v.Role == Target && !roles.has(Target) {
				s.backward(arg)
			}
		}
	}
}

// backward finds the weights of a value, back to its last layers.
func (s meaningSearch) backward(n *Node) {
	if s.seen[n] {
		return
	}
	s.seen[n] = true
	if n.Op == Read {
		s.found[n.Var.Owner()] = true
	}
	for _, arg := range n.Args {
		if !s.roles[arg].hasData() || !s.isLayer(n) {
			s.backward(arg)
		}
	}
}

// Metadata returns what the weights mean nothing without, for their file to record.
func (m *Model) Metadata() map[string]string {
	metadata := map[string]string{}
	for _, v := range slices.Concat(m.Inputs, m.Targets) {
		if v.Names != nil {
			names, _ := json.Marshal(v.Names) // strings never fail
			metadata["netc.classes."+v.Name] = string(names)
		}
		if v.Image != nil {
			metadata["netc.image."+v.Name] = v.Image.String()
		}
		if v.Audio != nil {
			metadata["netc.audio."+v.Name] = v.Audio.String()
		}
		if v.Raw.IsString() {
			metadata["netc.text."+v.Name] = v.coding()
		}
		if v.HasWindow() {
			metadata["netc.rows."+v.Name] = fmt.Sprint(v.At.Offsets)
		}
		if v.IsTokens() {
			metadata["netc.text."+v.Name] = v.Text.String()
		}
	}
	for statistic, names := range m.Columns() {
		metadata["netc.columns."+statistic.Name] = strings.Join(names, ", ")
	}
	return metadata
}
