package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/netc/netc/runtime/safetensors"
)

// Keys of metadata. A name follows each.
const (
	classesKey = "netc.classes." // of an input or a target
	imageKey   = "netc.image."   // how pictures become an input
	audioKey   = "netc.audio."   // how sounds do
	textKey    = "netc.text."    // and how texts do
	columnsKey = "netc.columns." // what a statistic measures
)

// Meaning is the weights that have learnt what the values of an input or a target stand for.
type Meaning struct {
	Of       string
	IsTarget bool
	Weights  []int
}

// transfer decides which layers to take. Each is taken whole or not at all.
type transfer struct {
	*Net
	training *Training
	file     *safetensors.File
	tensors  map[string]safetensors.Tensor
	layers   []string          // of each weight
	reasons  map[string]string // why a layer starts fresh
}

const askedFresh = "as asked"

// Transfer returns a new model with those layers of a weights file that fit, except for any that fresh names.
func Transfer(net *Net, training *Training, r io.Reader, seed uint64, fresh []string) (m *Model, summary Transferred, err error) {
	file, err := net.readFile(r)
	if err != nil {
		return nil, Transferred{}, err
	}
	defer file.Close()
	file.ReadThrough(func() { m, summary, err = transferFrom(net, training, file.Bytes, seed, fresh) })
	return m, summary, err
}

func transferFrom(net *Net, training *Training, content []byte, seed uint64, fresh []string) (*Model, Transferred, error) {
	file, err := safetensors.ParseWeights(content)
	if err != nil {
		return nil, Transferred{}, err
	}
	var names []string
	for _, w := range net.Weights {
		names = append(names, w.Name)
	}
	file.MatchNames(names)
	asFiled := *file // the scales that are taken must suit the package's codes
	if err := cmp.Or(asFiled.Conform(net.filed(&weightSet{})), file.Conform(net.named(nil))); err != nil {
		return nil, Transferred{}, err
	}
	t := transfer{Net: net, training: training, file: file, tensors: file.ByName(), reasons: map[string]string{}}
	t.nameLayers()
	if err := t.leaveAsked(fresh); err != nil {
		return nil, Transferred{}, err
	}
	t.leaveMisfits()
	t.leaveOtherMeanings()
	t.leaveTwins()
	summary := t.summarise()
	if err := t.check(); err != nil {
		return nil, summary, fmt.Errorf("%w\n\t%s", err, strings.ReplaceAll(summary.String(), "\n", "\n\t"))
	}
	m := New(net, seed)
	for i, values := range m.latest().weights { // which nobody has read yet
		if t.isTaken(i) {
			t.tensors[net.Weights[i].Name].Floats(values)
		}
	}
	m.refresh()
	return m, summary, nil
}

func layerOf(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, safetensors.ScaleSuffix), safetensors.ZeroSuffix)
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot]
	}
	return name
}

func (t *transfer) nameLayers() {
	for _, w := range t.Weights {
		t.layers = append(t.layers, layerOf(w.Name))
	}
	for _, s := range t.training.Statistics {
		t.layers[s.Weight] = "the statistics of " + t.layers[s.Weight]
	}
}

func (t *transfer) isTaken(weight int) bool { return t.reasons[t.layers[weight]] == "" }

func (t *transfer) isStatistic(weight int) bool {
	return slices.ContainsFunc(t.training.Statistics, func(s Statistic) bool { return s.Weight == weight })
}

func (t *transfer) leave(weight int, reason string) {
	if t.isTaken(weight) {
		t.reasons[t.layers[weight]] = reason
	}
}

func (t *transfer) leaveAsked(prefixes []string) error {
	for _, prefix := range prefixes {
		found := false
		for i, w := range t.Weights {
			if w.Name == prefix || strings.HasPrefix(w.Name, prefix+".") {
				t.leave(i, askedFresh)
				found = true
			}
		}
		if !found {
			return fmt.Errorf("the net has no layer %q to start fresh; it has %s", prefix, strings.Join(distinct(t.layers), ", "))
		}
	}
	return nil
}

func (t *transfer) leaveMisfits() {
	for i, w := range t.Weights {
		columns, isRecorded := t.file.Metadata[columnsKey+w.Name]
		switch tensor, found := t.tensors[w.Name]; {
		case !found:
			t.leave(i, "the file has no "+w.Name)
		case !slices.Equal(tensor.Shape, w.Shape):
			filed, wanted := safetensors.FormatShape(tensor.Shape), safetensors.FormatShape(w.Shape)
			t.leave(i, fmt.Sprintf("%s is %s in the file, but %s in the net", w.Name, filed, wanted))
		case isRecorded && columns != t.Metadata[columnsKey+w.Name]:
			t.leave(i, "the file has those of "+columns)
		case !tensor.DType.IsFloat():
			t.leave(i, fmt.Sprintf("%s is %s in the file, not floating point", w.Name, tensor.DType))
		}
	}
}

// leaveOtherMeanings leaves what was learnt for other classes, and the statistics of a target that has a new head.
func (t *transfer) leaveOtherMeanings() {
	for _, meaning := range t.training.Meanings {
		isOther := t.hasOtherClasses(meaning.Of)
		startsFresh := func(i int) bool { return !t.isTaken(i) && !t.isStatistic(i) }
		hasNewHead := meaning.IsTarget && slices.ContainsFunc(meaning.Weights, startsFresh)
		for _, i := range meaning.Weights {
			if isOther {
				t.leave(i, "the file was not trained on these classes of "+meaning.Of+", in this order")
			} else if hasNewHead && t.isStatistic(i) {
				t.leave(i, meaning.Of+" has a new head")
			}
		}
	}
}

// leaveTwins keeps statistics equal that must be, by taking all of them or none.
func (t *transfer) leaveTwins() {
	for settled := false; !settled; {
		settled = true
		for _, s := range t.training.Statistics {
			if t.isTaken(s.Weight) != t.isTaken(s.Twin) {
				t.leave(s.Weight, "they must equal "+t.layers[s.Twin])
				t.leave(s.Twin, "they must equal "+t.layers[s.Weight])
				settled = false
			}
		}
	}
}

// hasOtherClasses reports whether the file records other classes for a variable, or for one that it may have replaced.
// The classes of a text are the tokens of the tokenizer, whose digest comes before any comma.
func (t *transfer) hasOtherClasses(variable string) bool {
	if text, isText := t.Metadata[textKey+variable]; isText {
		tokenizer, _, _ := strings.Cut(text, ",")
		return !strings.HasPrefix(cmp.Or(t.file.Metadata[textKey+variable], text), tokenizer)
	}
	classes, named := t.Metadata[classesKey+variable]
	if recorded, ok := t.file.Metadata[classesKey+variable]; ok || !named {
		return named && recorded != classes
	}
	other := false
	for key, recorded := range t.file.Metadata {
		if strings.HasPrefix(key, classesKey) && t.Metadata[key] == "" {
			other = recorded != classes
			if !other {
				break // the variable has only been renamed
			}
		}
	}
	return other
}

func (t *transfer) summarise() (summary Transferred) {
	for _, layer := range distinct(t.layers) {
		if reason := t.reasons[layer]; reason != "" {
			summary.Fresh = append(summary.Fresh, FreshLayer{layer, reason})
		} else {
			summary.Taken = append(summary.Taken, layer)
		}
	}
	known := map[string]bool{}
	for _, w := range t.Weights {
		known[w.Name], known[layerOf(w.Name)] = true, true
	}
	for _, tensor := range t.file.Tensors {
		switch name := tensor.Name; {
		case known[name], safetensors.IsCounter(name), strings.HasPrefix(name, statePrefix), strings.HasPrefix(name, bestPrefix):
		case known[layerOf(name)]:
			summary.Unused = append(summary.Unused, name)
		default:
			summary.Unused = append(summary.Unused, layerOf(name))
		}
	}
	summary.Unused = distinct(summary.Unused)
	for key, value := range t.Metadata {
		for _, kind := range []string{imageKey, audioKey, textKey} {
			if recorded, ok := t.file.Metadata[key]; ok && recorded != value && strings.HasPrefix(key, kind) {
				summary.Changed = append(summary.Changed, fmt.Sprintf("%s was %s, and is now %s", strings.TrimPrefix(key, kind), recorded, value))
			}
		}
	}
	slices.Sort(summary.Changed)
	return summary
}

// check refuses a transfer that could only be a mistake.
func (t *transfer) check() error {
	var frozen error
	shares := false
	for i, w := range t.Weights {
		if t.isTaken(i) {
			shares = true
			if err := t.tensors[w.Name].CheckValues(w.domain()); err != nil {
				return err
			}
		}
		isRandom := (w.Uniform != 0 || w.Normal != 0) && w.Given == 0
		learns := t.training.Weights[i].Gradient >= 0
		if isRandom && !learns && !t.isTaken(i) && t.reasons[t.layers[i]] != askedFresh {
			frozen = cmp.Or(frozen, fmt.Errorf("%s would stay random, since it does not learn and cannot be taken from the file; name it as fresh if that is meant", t.layers[i]))
		}
	}
	if !shares {
		return errors.New("the file shares no layer with the net; `name:` on a layer's call gives it the name that the file has")
	}
	return frozen
}

// distinct returns the names without repeats, in the order of their first appearance.
func distinct(names []string) (first []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			first = append(first, name)
			seen[name] = true
		}
	}
	return first
}
