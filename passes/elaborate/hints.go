package elaborate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/passes/elaborate/internal/analysis"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// This file words the faults that call for advice, above all those that come from a habit of PyTorch.

// suggestAmong returns the likely one of a few choices, or else lists them.
func suggestAmong(unknown string, choices []string, unlisted ...string) string {
	return cmp.Or(dsl.Translate(unknown, slices.Values(slices.Concat(choices, unlisted))), "; the choices are "+strings.Join(choices, ", "))
}

func (f *frame) unknownName(name string) fault.Fault {
	values := slices.AppendSeq(f.scope.visible(func(v value) bool { return !isCallable(v) }), maps.Keys(situational))
	return fault.Newf("unknown name %s%s", name, cmp.Or(dsl.Suggest(name, slices.Values(values)), f.suggestLayer(name)))
}

func (f *frame) suggestLayer(name string) string {
	return dsl.Translate(name, slices.Values(f.scope.visible(isCallable)))
}

func (f *frame) unknownLayer(name string) fault.Fault {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return fault.Newf("unknown layer %s%s", name, f.suggestLayer(name))
	}
	prefix, last := name[:dot], name[dot+1:]
	suggestion := "; did you mean " + last + "?"
	if !slices.Contains(f.scope.visible(isCallable), last) {
		suggestion = f.suggestLayer(last)
	}
	if f.scope.find(prefix) != nil {
		return fault.Newf("a value has no methods, so write %s |> LAYER(…) for %s(…)%s", prefix, name, suggestion)
	}
	return fault.Newf("a layer's name has no prefix such as %s%s", prefix, suggestion)
}

// attributes translates those of a tensor in PyTorch.
var attributes = map[string]string{"shape": "shape", "ndim": "rank", "T": "transpose"}

func (f *frame) unknownWeight(path string) fault.Fault {
	if name, attribute, _ := strings.Cut(path, "."); attributes[attribute] != "" {
		return fault.Newf("a value has no attributes; write %s(%s)", attributes[attribute], name)
	}
	return fault.Newf("no weight so far is named %s%s", path, dsl.Suggest(path, maps.Keys(maps.Collect(f.owner.Weights())))).UnlessFaulty()
}

// notALayer is the fault of finding another value where a layer belongs.
func notALayer(v value, role string) fault.Fault {
	switch v.(type) {
	case text:
		return mismatchHinted(v, role, "a layer", "write its name without quotes")
	case tensor:
		return mismatchHinted(v, role, "a layer", "to name a layer, write shared NAME = LAYER(…)")
	}
	return mismatch(v, role, "a layer")
}

// noteHabit adds a note to the last diagnostic, which a call of a library layer has caused,
// if the call reads like that of a module's constructor.
func (f *frame) noteHabit(l *layer, args []argument) {
	if note := l.habit(args); note != "" {
		last := &f.diagnostics[len(f.diagnostics)-1]
		last.Notes = slices.Insert(last.Notes, 0, note)
	}
}

func (l *layer) habit(args []argument) string {
	var given list
	for _, a := range args {
		if a.name == "" {
			given = append(given, a.value)
		}
	}
	takesX := len(l.Parameters) > 0 && l.Parameters[0].Name.Text == "x"
	takesSize := takesX && len(l.Parameters) > 1 && slices.Contains([]string{"size", "number"}, typeOf(l.Parameters[1]))
	couldSpareOne := func() bool { return len(given) > 2 || len(given) == 2 && l.Parameters[1].Default != nil }
	switch {
	case takesX && len(args) == 0, takesSize && len(given) > 0 && is[number](given[0]):
		return fmt.Sprintf("%s takes its input first: write x |> %[1]s(…), or name the layer with shared NAME = %[1]s(…)", l.name())
	case takesSize && couldSpareOne() && isSizeOf(given[1], given[0]):
		return fmt.Sprintf("if %s is the size of the input, leave it out: netc works that out", given[1])
	}
	return ""
}

// isSizeOf reports whether a value counts the classes, the channels or the features of a tensor.
func isSizeOf(size, of value) bool {
	x, isTensor := of.(tensor)
	if !isTensor || x.Classes > 0 || x.Rank() == 0 {
		return isTensor && size == number(x.Classes)
	}
	sizes := sizesOf(x.Shape)
	return size == sizes[0] || len(sizes) == 2 && size == sizes[1]
}

// refuseOpenSize explains the ways in which other frameworks leave the size of an input open.
func (f *frame) refuseOpenSize(size dsl.Expr) {
	open := false
	switch e := size.(type) {
	case *dsl.Name:
		open = e.Text == "none" || f.scope.find(e.Text) == nil && slices.Contains([]string{"None", "batch", "batch_size", "B", "N"}, e.Text)
	case *dsl.Unary:
		one, _ := e.Operand.(*dsl.Number)
		open = one != nil && one.Value == 1
	}
	if open {
		panic(fault.Newf("a net describes one example, so leave the batch out; another size that varies is written n <= BOUND").At(size.At()))
	}
}

// checkLossDeclared catches loss = VALUE in a net that would otherwise quietly not train.
func (f *frame) checkLossDeclared(net *dsl.Net) {
	t, ok := f.scope.names["loss"].(tensor)
	if !ok || f.totalLoss() != nil || analysis.TargetBehind(t.Node) == nil {
		return
	}
	for _, s := range net.Body {
		if assign, ok := s.(*dsl.Assign); ok && assign.Names[0].Text == "loss" {
			f.report(fault.Newf("this only names a value; to train towards it, write loss VALUE without =").At(assign.Start).UnlessFaulty())
		}
	}
}
