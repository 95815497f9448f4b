package onnx

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/netc/netc/internal/onnxpb"
)

// This file finds the flags with which a refused model can be imported. It names none that it has not tried.

// needs is what some refusals ask for, that a flag can give.
type needs struct {
	sizes    []openAxis
	pins     []string // inputs that are few enough numbers to be typed
	levels   []string // images whose mean is in levels of up to 255
	rates    []string // audio that has no rate
	context  bool     // the most steps of a decoder
	batch    string   // the name of the open batch
	frontier []string // the last tensors before what is refused
}

// exampleSizes are tried in turn for an open size. The first suits feature pyramids and most text models,
// the second transformers of pictures, and the third models of sound.
var exampleSizes = []int{512, 224, 16000, 1}

// exampleSamples comes before those for an input that is declared audio: ten seconds, at the usual rate.
const exampleSamples = 160000

// A hint must be short enough to read.
const (
	maxOutputsHinted = 8
	maxNumbersPinned = 8
)

var rateName = regexp.MustCompile(`(?i)^sr$|rate`)

// examplePin returns a value for an input that decides a shape or a branch.
func examplePin(input string) int {
	if rateName.MatchString(input) {
		return 16000
	}
	return 1
}

// remedy is the user's options with some flags added.
type remedy struct {
	Options
	flags, effects []string
	hasExamples    bool
}

func (r *remedy) add(flag, value, effect string) {
	r.flags = append(slices.Clip(r.flags), flag+" "+shellescape.Quote(value))
	if !slices.Contains(r.effects, effect) {
		r.effects = append(slices.Clip(r.effects), effect)
	}
}

func (r *remedy) fix(name string, size int, effect string) {
	r.Sizes = with(r.Sizes, name, size)
	r.add("--dim", fmt.Sprint(name, "=", size), effect)
}

func (r *remedy) bound(name string, size int, effect string) {
	r.Bounds = with(r.Bounds, name, size)
	r.add("--bound", fmt.Sprint(name, "=", size), effect)
}

func withOption(options map[string]string, input, option string) map[string]string {
	more := maps.Clone(options)
	more[input] = MoreOptions(more[input], option)
	return more
}

// settleOpen adds the flags that refusals ask for outright, and reports whether there were any.
func (r *remedy) settleOpen(n needs, size int, areBounded bool) bool {
	before := len(r.flags)
	for _, a := range n.sizes {
		switch name := a.String(); {
		case r.Sizes[name] > 0 || r.Bounds[name] > 0:
		case areBounded:
			r.bound(name, size, "let each example choose its sizes")
		default:
			r.fix(name, size, "fix the sizes")
		}
	}
	if n.context && r.Bounds[contextName] == 0 {
		r.bound(contextName, size, "keep the caches in a Stream")
	}
	for _, input := range n.pins {
		if r.Pins[input] == nil {
			r.Pins = with(r.Pins, input, []float64{float64(examplePin(input))})
			r.add("--pin", fmt.Sprint(input, "=", examplePin(input)), "make an input a constant")
		}
	}
	for _, input := range n.levels {
		r.Images = withOption(r.Images, input, byteRange)
		r.add("--image", input+"="+byteRange, "give pixels in the units of the mean")
	}
	for _, input := range n.rates {
		r.Audio = withOption(r.Audio, input, usualRate)
		r.add("--audio", input+"="+usualRate, "give the rate")
	}
	r.hasExamples = r.hasExamples || len(r.flags) > before
	return len(r.flags) > before
}

// concessions returns remedies that each give up something: the batch, the lengths that the user has bounded, or the end of the graph.
func (r remedy) concessions(n needs, user Options) (all []remedy) {
	if n.batch != "" {
		alone := r
		alone.fix(n.batch, 1, "take each example alone")
		all = append(all, alone)
	}
	fixed := r
	for _, name := range slices.Sorted(maps.Keys(user.Bounds)) {
		if name != contextName && r.Sizes[name] == 0 {
			fixed.fix(name, user.Bounds[name], "fix the sizes at their bounds")
		}
	}
	if len(fixed.flags) > len(r.flags) {
		all = append(all, fixed)
	}
	if r.Outputs == nil && len(n.frontier) > 0 && len(n.frontier) <= maxOutputsHinted {
		cut := r
		cut.Outputs = n.frontier
		for _, name := range n.frontier {
			cut.add("--output", name, "stop before what is refused")
		}
		all = append(all, cut)
	}
	return all
}

func (r remedy) String() string {
	what := ""
	if r.hasExamples {
		what = " flags such as these, with numbers of your own"
	}
	return fmt.Sprintf("to %s, add%s:\n\t%s", strings.Join(r.effects, " and "), what, printable(strings.Join(r.flags, " ")))
}

// adviser imports a model again with other options.
type adviser struct {
	model *onnxpb.ModelProto
	path  string
	user  Options
}

// try returns why the model is refused, or nil.
func (a adviser) try(o Options) *refusals {
	g := a.model.GetGraph()
	defer func(outputs []*onnxpb.ValueInfoProto) { g.Output = outputs }(g.GetOutput()) // which a cut replaces
	o.isTrial = true
	_, err := convertSettled(a.model, a.path, o)
	if refused, ok := errors.AsType[*refusals](err); ok || err == nil {
		return refused
	}
	return &refusals{}
}

// settleAll gives flags for as long as refusals ask for them. It returns what is then refused, or nil.
func (a adviser) settleAll(r *remedy, refused *refusals, size int, areBounded bool) *refusals {
	for refused != nil && r.settleOpen(refused.needs, size, areBounded) {
		refused = a.try(r.Options)
	}
	return refused
}

// concede adds the first concession with which the model is imported, and reports whether there is one.
func (a adviser) concede(r *remedy, refused *refusals) bool {
	for _, conceded := range r.concessions(refused.needs, a.user) {
		if a.try(conceded.Options) == nil {
			*r = conceded
			return true
		}
	}
	return false
}

// advise returns the lines to print after the refusals of the user's options.
func (a adviser) advise(refused *refusals) (text string) {
	fixed, size, left := a.chooseSize(refused)
	if left != nil && refused.needs.sizes != nil {
		text = "\nonce the sizes are known, there is more:" + left.lines()
	}
	if left != nil && !a.concede(&fixed, left) {
		return text
	}
	text += fmt.Sprint("\n", fixed)
	if refused.needs.sizes == nil {
		return text
	}
	bounded := remedy{Options: a.user}
	if left := a.settleAll(&bounded, refused, size, true); left == nil || a.concede(&bounded, left) {
		text += fmt.Sprint("\nor ", bounded)
	}
	return text
}

// chooseSize settles all with the first example size that leaves nothing refused, or else with the first of all.
func (a adviser) chooseSize(refused *refusals) (fixed remedy, size int, left *refusals) {
	sizes := exampleSizes
	if a.user.Audio != nil {
		sizes = slices.Concat([]int{exampleSamples}, sizes)
	}
	if refused.needs.sizes == nil && !refused.needs.context {
		sizes = sizes[:1]
	}
	for i, candidate := range sizes {
		r := remedy{Options: a.user}
		remaining := a.settleAll(&r, refused, candidate, false)
		if remaining == nil {
			return r, candidate, nil
		}
		if i == 0 {
			fixed, size, left = r, candidate, remaining
		}
	}
	return fixed, size, left
}

// frontier returns the computed tensors that refused nodes read, or that are outputs already.
func (s *scope) frontier(g *onnxpb.GraphProto) (names []string) {
	var read []string
	for _, n := range g.GetNode() {
		if slices.ContainsFunc(n.GetOutput(), func(name string) bool { return isFailed(s.values[name]) }) {
			read = append(read, n.GetInput()...)
		}
	}
	names, _ = numbered(append(read, namesOf(g.GetOutput())...))
	return slices.DeleteFunc(names, func(name string) bool {
		t, isTensor := s.values[name].(tensor)
		return !isTensor || t.base.IsConstant() || s.producers[name] == nil
	})
}

// Declaration returns the flag that makes an input of a model an image, or else audio, or "" if none can be.
func Declaration(path string, o Options, net *Net, isImage bool) string {
	for _, p := range net.inputs {
		if p.declared == nil || o.declares(p.name) {
			continue
		}
		trial, flag, value := o, "--image ", p.name
		if isImage {
			trial.Images = with(o.Images, p.name, "")
		} else {
			trial.Audio = with(o.Audio, p.name, usualRate)
			flag = "--audio "
			value = p.name + "=" + usualRate
		}
		trial.isTrial = true
		if _, err := File(path, trial); err == nil {
			return flag + printable(shellescape.Quote(value))
		}
	}
	return ""
}
