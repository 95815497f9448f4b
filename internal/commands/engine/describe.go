package engine

import (
	"fmt"
	"io"

	"github.com/netc/netc/ir"
)

// describe writes a text that differs between any two models that compute differently.
// It prints whole structs, less their pointers, so that a new field of the IR is covered without a change here.
func describe(w io.Writer, model *ir.Model) {
	d := describer{w, map[*ir.Node]int{}, map[*ir.Variable]int{}}
	for _, variables := range [][]*ir.Variable{model.Inputs, model.Targets, model.Weights, model.PredictionWeights()} {
		fmt.Fprintln(w, "variables")
		for _, v := range variables {
			d.variable(v)
		}
	}
	fmt.Fprintf(w, "%#v %#v\n", model.Lengths, model.Stored.Metadata)
	d.assigns(model.Outputs)
	if model.Stream != nil {
		d.assigns(model.Stream.Next)
		d.assigns(model.Stream.Outputs)
	}
	for _, s := range model.Statistics {
		d.assigns([]ir.Assign{{To: s.To, Value: s.Value}})
	}
	for _, entry := range model.Entries {
		fmt.Fprintln(w, "entry", entry.Name)
		for _, v := range entry.Inputs {
			fmt.Fprintln(w, d.variable(v))
		}
		d.assigns(entry.Outputs)
	}
	fmt.Fprintln(w, "loss", d.node(model.Loss))
	if model.Training != nil {
		training := *model.Training
		d.assigns(training.Updates)
		d.assigns(training.Objectives)
		loss := d.node(training.Loss)
		training.Loss = nil
		training.Updates = nil
		training.Objectives = nil
		fmt.Fprintf(w, "%#v %d\n", training, loss)
	}
}

// describer prints each node and variable once, and numbers them from 1 as it meets them. Nil is 0.
type describer struct {
	w         io.Writer
	nodes     map[*ir.Node]int
	variables map[*ir.Variable]int
}

func (d describer) assigns(assigns []ir.Assign) {
	for _, assign := range assigns {
		fmt.Fprintln(d.w, "assign", d.variable(assign.To), d.node(assign.Value))
	}
}

func (d describer) variable(v *ir.Variable) int {
	if v != nil && d.variables[v] == 0 {
		like := d.variable(v.Like)
		of := d.variable(v.Of)
		plain := *v
		plain.Like = nil
		plain.Of = nil
		plain.Image = nil
		plain.Audio = nil
		plain.Text = nil
		plain.Doc = ""
		fmt.Fprintf(d.w, "%#v %d %d %v %v %v\n", plain, like, of, v.Image, v.Audio, v.Text)
		d.variables[v] = len(d.variables) + 1
	}
	return d.variables[v]
}

func (d describer) node(n *ir.Node) int {
	if n != nil && d.nodes[n] == 0 {
		d.nodes[n] = len(d.nodes) + 1 // first, since a recurrence leads back here
		references := []int{d.nodes[n], d.variable(n.Var)}
		for _, source := range n.Sources() {
			references = append(references, d.node(source))
		}
		plain := *n
		plain.Args = nil
		plain.Next = nil
		plain.Var = nil
		plain.Origin = ir.Origin{}
		fmt.Fprintf(d.w, "%#v %d\n", plain, references)
	}
	return d.nodes[n]
}
