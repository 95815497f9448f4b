package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// run stops once the layer has returned.
func (f *frame) run(body []dsl.Statement) {
	for _, s := range body {
		if f.result != nil {
			return
		}
		f.execute(s)
	}
}

// execute runs a statement. If that faults, it poisons what the statement would have named.
func (f *frame) execute(s dsl.Statement) {
	head := s.Head()
	switch {
	case f.layer == nil:
		f.g.Origin = originAt(head.Start, head.Text)
	case f.isInNet && !f.module.isLibrary:
		_, assigns := s.(*dsl.Assign)
		f.g.Origin.Inner = &ir.Statement{Text: head.Text, Assigns: assigns, Prefix: f.owner}
	}
	f.group = ""
	weights := len(f.model.Weights)
	if !f.try(head.Start, func() { f.dispatch(s) }) {
		f.abandon(s)
	}
	if f.isObserved() {
		f.observeNames(namesDeclaredBy(s), weights)
	}
}

func originAt(pos dsl.Pos, text string) ir.Origin {
	return ir.Origin{File: pos.Path(), Line: int(pos.Line), Column: int(pos.Column), Text: text}
}

func (f *frame) dispatch(s dsl.Statement) {
	f.checkPlace(s)
	switch s := s.(type) {
	case *dsl.Assign:
		f.assign(s.Names, s.Value)
	case *dsl.Const:
		f.declareConstant(s)
	case *dsl.Shared:
		f.declareShared(s)
	case *dsl.Data:
		f.declareData(s)
	case *dsl.Output:
		f.declareOutputs(s)
	case *dsl.Loss:
		f.declareLoss(s)
	case *dsl.Train:
		f.planTraining(s)
	case *dsl.Weight:
		f.declareWeight(s)
	case *dsl.Statistic:
		f.declareStatistic(s)
	case *dsl.Entry:
		f.declareEntry(s)
	case *dsl.Objective:
		f.declareObjective(s)
	case *dsl.State:
		f.declareStates(s)
	case *dsl.Update:
		f.update(s)
	case *dsl.Return:
		f.result = f.eval(s.Value)
	case *dsl.Require:
		f.require(s)
	case *dsl.If:
		f.branch(s)
	case *dsl.For:
		f.loop(s)
	case *dsl.Scan:
		f.scan(s)
	case *dsl.Over:
		f.over(s)
	case *dsl.Define:
		f.define(s)
	case *dsl.Gradient:
		f.declareGradient(s)
	case *dsl.Neurons:
		f.declareNeurons(s)
	case *dsl.Edges:
		f.connect(s)
	}
}

// abandon poisons what a faulty statement would have named.
func (f *frame) abandon(s dsl.Statement) {
	switch s := s.(type) {
	case *dsl.Return, *dsl.Require:
		if f.layer != nil {
			f.result = poison{}
		}
	case *dsl.If:
		f.abandonAll(s.Body)
		for next := s.Else; next != nil; next = next.Else {
			f.abandonAll(next.Body)
		}
	case *dsl.For, *dsl.Scan, *dsl.Over:
		f.abandonAll(s.(dsl.Compound).Braces().Body)
	}
	for _, name := range namesDeclaredBy(s) {
		f.bodyScope().names[name.Text] = poison{}
	}
}

func (f *frame) abandonAll(body []dsl.Statement) {
	for _, s := range body {
		f.abandon(s)
	}
}

func namesDeclaredBy(s dsl.Statement) (names []*dsl.Name) {
	switch s := s.(type) {
	case *dsl.Assign:
		return s.Names
	case *dsl.Output:
		if s.Value != nil {
			return s.Names
		}
	case *dsl.Const:
		return []*dsl.Name{s.Name}
	case *dsl.Shared:
		return []*dsl.Name{s.Name}
	case *dsl.Weight:
		return []*dsl.Name{s.Name}
	case *dsl.Statistic:
		return []*dsl.Name{s.Name}
	case *dsl.Define:
		return []*dsl.Name{s.Name}
	case *dsl.Layer:
		return []*dsl.Name{s.Name}
	case *dsl.State:
		for _, state := range s.States {
			names = append(names, state.Name)
		}
	case *dsl.Data:
		for _, field := range s.Fields {
			names = append(names, field.Name)
		}
	case *dsl.Neurons:
		for _, array := range s.Arrays {
			names = append(names, array.Name)
		}
	}
	return names
}
