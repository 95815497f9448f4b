package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// declareOutput makes a value an output of the net, whose port it returns, or the next value of states.
func (c *converter) declareOutput(name string, v value, source *term.Net) []*port {
	v = inOrderOf(nil, v)
	l, isLabels := v.(labels)
	if isLabels {
		l = c.withoutRepeats(l)
		v = l.indices
	}
	t, isTensor := v.(tensor)
	if isFailed(v) {
		return nil
	} else if !isTensor {
		panic(term.Refusal("only tensors are supported"))
	}
	if packed, ok := packedKinds[t.kind]; ok {
		panic(term.Refusef("an output of %d bits is not supported", packed.bits))
	}
	isState := false
	for _, p := range c.inputs {
		if p.next != name || name == "" {
			continue
		}
		isState, p.updated = true, true
		if p.supplied != nil {
			p.checkPresent(t)
			continue
		}
		if !slices.Equal(t.shape(), p.shape) {
			panic(term.Refusef("it has the shape %s, so it cannot follow %q, which has %s", t, p.name, describeShape(c.b, p.shape)))
		}
		source.States = append(source.States, term.Binding{Name: p.netName, Value: t.in(p.frame()).Convert(p.declared.Type)})
	}
	if isState {
		return nil
	}
	if t.atoms.Len() == 0 {
		panic(term.Refusef("it has the shape %s, and a net has no empty tensors", t))
	}
	p := &port{name: name, netName: c.names.Claim(name, "output"), kind: t.kind, shape: t.shape(), batch: t.batch()}
	p.meaning = c.meaningOf(p)
	result := t.in(p.frame())
	if classes := result.AsClasses(); classes != nil && !t.kind.IsFloat() {
		result = classes
	} else {
		result = t.typed(result)
	}
	result = p.meaning.restore(result)
	if isLabels {
		result = l.named(result)
	}
	source.Outputs = append(source.Outputs, term.Binding{Name: p.netName, Value: result, Comment: p.comment(c.b)})
	return []*port{p}
}

// Losses lists the values of Options.Loss.
var Losses = []string{"cross_entropy", "logistic_loss", "mse", "mae"}

// addLoss gives the first floating-point output a target named label. A loss that takes logits gets those before a last softmax or sigmoid.
func addLoss(loss string, ports []*port, source *term.Net) {
	output := source.Outputs[max(slices.IndexFunc(ports, func(p *port) bool { return p.kind.IsFloat() }), 0)]
	prediction := output.Value
	target := output.Value.Shape
	classes := 0
	switch last := len(target) - 1; loss {
	case "cross_entropy":
		if last < 0 || target[last].Varies() {
			panic(term.Refusef("--loss cross_entropy needs a last axis of classes in %s", output.Name))
		}
		prediction = prediction.Before("softmax", "log_softmax")
		classes = target[last].Size
		target = target[:last]
	case "logistic_loss":
		prediction = prediction.Before("sigmoid")
	}
	label := prediction.Builder().Declare(source.Names.Claim("label", ""), target, ir.Float)
	if classes > 0 {
		label.Restrict(classes)
	}
	source.Loss = &term.Loss{Layer: loss, Prediction: prediction, Target: label}
}
