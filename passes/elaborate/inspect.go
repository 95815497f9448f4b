package elaborate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// Files is how Inspect reads what a source refers to.
type Files interface {
	Source(path string) ([]byte, error)
	Tokenizer(path string, lowercases bool) (*ir.Tokenizer, error)
}

// Inspection is what an editor learns by elaborating a file, whether or not that has faults.
type Inspection struct {
	Faults  dsl.Diagnostics
	Weights []*ir.Variable
	Values  map[dsl.Pos]*Sightings // by the place of a name or a call, in the file and in its imports
}

// Sightings is the first few different values that one place has had, as in a loop or a layer.
type Sightings struct {
	Values  []Sighting
	HasMore bool

	mode   mode // the first that came here; later passes declare no weights
	visits int
}

// Sighting describes a value.
type Sighting struct {
	Text       string // the shape of a tensor, or a value as the source would spell it
	IsTensor   bool
	Parameters int // the learned numbers that the statement or the call declares

	shared *shared // whose parameters come only with its first call
}

// Predeclared returns the names that every file sees, besides the library's.
func Predeclared() []string {
	return slices.Concat(slices.Sorted(maps.Keys(predeclared.names)), slices.Sorted(maps.Keys(situational)))
}

// CallOptions returns the names of the arguments that every layer takes.
func CallOptions() []string { return slices.Clone(callOptions) }

// Inspect elaborates a file, which need declare no net, and records its values. It stops soon after ctx ends.
func Inspect(ctx context.Context, file *dsl.File, files Files) *Inspection {
	e := newElaborator()
	e.readImport = files.Source
	e.readTokenizer = files.Tokenizer
	e.observer = newObserver(ctx.Done())
	_, err := e.check(file)
	for _, place := range e.observer.places {
		for i, seen := range place.Values {
			place.Values[i] = e.completed(seen)
		}
	}
	faults, _ := errors.AsType[dsl.Diagnostics](err)
	return &Inspection{Faults: faults, Weights: e.model.Weights, Values: e.observer.places}
}

// observer records the values in the user's files.
type observer struct {
	stop   <-chan struct{}
	places map[dsl.Pos]*Sightings
}

func newObserver(stop <-chan struct{}) *observer { return &observer{stop, map[dsl.Pos]*Sightings{}} }

func (o *observer) restarted() *observer {
	if o == nil {
		return nil
	}
	return newObserver(o.stop)
}

func (f *frame) isObserved() bool { return f.observer != nil && !f.module.isLibrary }

// observeNames records what a statement has named. The weights that it declared count towards the first name.
func (f *frame) observeNames(names []*dsl.Name, firstWeight int) {
	for _, name := range names {
		f.observe(name.Pos, f.bodyScope().names[name.Text], firstWeight)
		firstWeight = len(f.model.Weights)
	}
}

// observe records the value at a place, which has declared the model's weights from firstWeight on.
func (f *frame) observe(pos dsl.Pos, v value, firstWeight int) {
	const mostValues, mostVisits = 4, 256 // so that a long loop runs no slower for being observed
	select {
	case <-f.observer.stop:
		f.giveUp()
	default:
	}
	if v == nil || isPoison(v) {
		return
	}
	place := f.observer.places[pos]
	if place == nil {
		place = &Sightings{mode: f.mode}
		f.observer.places[pos] = place
	}
	place.visits++
	if place.mode != f.mode || place.HasMore || place.visits > mostVisits {
		return
	}
	seen := Sighting{Text: briefly(v, 2), IsTensor: is[tensor](v), Parameters: ParameterCount(f.model.Weights[firstWeight:])}
	seen.shared, _ = v.(*shared)
	isKnown := slices.ContainsFunc(place.Values, func(known Sighting) bool {
		return known.Text == seen.Text && (known.Parameters == seen.Parameters || seen.Parameters == 0)
	})
	switch {
	case isKnown:
	case len(place.Values) == mostValues:
		place.HasMore = true
	default:
		place.Values = append(place.Values, seen)
	}
}

// completed adds to a sighting what is known only once the net has run.
func (e *elaborator) completed(seen Sighting) Sighting {
	seen.Text = e.lengths.Spell(seen.Text)
	if seen.shared != nil {
		weights := maps.Collect(seen.shared.owner.Weights())
		seen.Parameters = ParameterCount(slices.Collect(maps.Values(weights)))
		seen.shared = nil
	}
	return seen
}

// ParameterCount returns how many numbers the parameters among some weights hold.
func ParameterCount(weights []*ir.Variable) (count int) {
	for _, w := range weights {
		if w.Role == ir.Parameter {
			count += w.Shape.Len()
		}
	}
	return count
}

// briefly spells a value in little room, with lists to some depth.
func briefly(v value, depth int) string {
	const mostItems, mostBytes = 6, 60
	switch v := v.(type) {
	case tensor:
		return describeTensor(v)
	case text:
		if len(v) > mostBytes {
			return text(strings.ToValidUTF8(string(v[:mostBytes]), "") + "…").String()
		}
	case list:
		if depth == 0 {
			return "[…]"
		}
		var items []string
		for _, item := range v[:min(len(v), mostItems)] {
			items = append(items, briefly(item, depth-1))
		}
		if len(v) > mostItems {
			items = append(items, "…")
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return v.String()
}

// describeTensor spells a tensor as an input would be declared.
func describeTensor(t tensor) string {
	shape := shapes.Format(t.Shape)
	switch {
	case t.Classes > 0:
		return shape + " class(" + number(t.Classes).String() + ")"
	case t.IsInteger():
		return shape + " " + t.Type.String()
	}
	return shape
}
