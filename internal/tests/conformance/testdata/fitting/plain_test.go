package fitting

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/netc/netc/plain"
)

func plainExamples(count int) (all []plain.Example) {
	for _, e := range examples(count) {
		all = append(all, plain.Example{Input: plain.Input(e.Input), Colour: plain.Colour(e.Colour)})
	}
	return all
}

func TestTheFirstLayerThatIsNotFiniteIsNamed(t *testing.T) {
	fit := func(m *plain.Model, data []plain.Example, options ...plain.Option) error {
		err := plain.NewTrainer(m, options...).Fit(background, data)
		if !errors.Is(err, plain.ErrNotFinite) {
			t.Errorf("got the error %v, want ErrNotFinite", err)
		}
		return err
	}
	// The missing inputs and the mask come earlier, but do no harm.
	data := plainExamples(40)
	data[30].X[1] = -101
	wantError(t, fit(plain.New(1), data), "is `logged = first + log(x[1] + 100)`")

	m := plain.New(1)
	check(plain.NewTrainer(m).Calibrate(plainExamples(40)))
	data[30].X[1] = float32(math.NaN())
	wantError(t, fit(m, data), "the data has them in x")

	before := m.Digest()
	wantError(t, fit(m, plainExamples(40), plain.WithRate(math.MaxFloat32), plain.WithBatch(0), plain.WithEpochs(1)), "after the last step")
	if flat := plain.NewTrainer(m).AppendParameters(nil); m.Digest() != before && slices.ContainsFunc(flat, func(x float32) bool { return x-x != 0 }) {
		t.Error("the model was left with weights that are not finite")
	}
}

// peer is one of some goroutines that sum through channels.
type peer struct {
	rank  int
	links [][]chan []float32 // from each to each
}

func (p peer) Size() int { return len(p.links) }
func (p peer) Rank() int { return p.rank }

func (p peer) Sum(values []float32) error {
	for _, link := range p.links[p.rank] {
		link <- slices.Clone(values)
	}
	clear(values)
	for _, from := range p.links {
		for i, value := range <-from[p.rank] {
			values[i] += value
		}
	}
	return nil
}

// together runs fit for each of some peers, and returns their errors.
func together(count int, fit func(Peers) error) error {
	links, errs := make([][]chan []float32, count), make([]error, count)
	for i := range count * count {
		links[i/count] = append(links[i/count], make(chan []float32, 1))
	}
	var group sync.WaitGroup
	for rank := range count {
		group.Add(1)
		go func() {
			defer group.Done()
			errs[rank] = fit(peer{rank, links})
		}()
	}
	group.Wait()
	return errors.Join(errs...)
}

func TestPeersMatchOneLargerBatch(t *testing.T) {
	data := plainExamples(51) // the last batch of the 38 to train on has too few for three peers
	alone := plain.NewTrainer(plain.New(0), plain.WithBatch(12), plain.WithValidation(0.25))
	check(alone.Fit(background, data))
	check(together(3, func(p Peers) error {
		trainer := plain.NewTrainer(plain.New(uint64(p.Rank())), plain.WithBatch(4), plain.WithValidation(0.25), plain.WithPeers(p))
		err := trainer.Fit(background, data)
		if !slices.EqualFunc(trainer.AppendParameters(nil), alone.AppendParameters(nil), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
			t.Errorf("peer %d has other weights", p.Rank())
		}
		return err
	}))
	wantError(t, together(2, func(p Peers) error {
		return plain.NewTrainer(plain.New(0), plain.WithPeers(p)).Fit(background, data[p.Rank():][:50])
	}), "do not all have the same")
}

func TestTransfer(t *testing.T) {
	trained := fileOf(must(fitFor(-1, examples(45))))
	m, transferred, err := plain.Transfer(bytes.NewReader(trained), 3)
	const want = `taken: the statistics of scaled.0, the statistics of scaled.1, words
fresh: first (the file has no first.weight)
fresh: logits (the file was not trained on these classes of colour, in this order)
fresh: the statistics of loss (the file was not trained on these classes of colour, in this order)
unused: hidden.0, hidden.1`
	if err != nil || transferred.String() != want {
		t.Fatalf("got %v and\n%s\nwant\n%s", err, transferred, want)
	}
	if !slices.Equal(tensor(fileOf(m), "words.weight"), tensor(trained, "words.weight")) ||
		!slices.Equal(tensor(fileOf(m), "logits.weight"), tensor(fileOf(plain.New(3)), "logits.weight")) {
		t.Error("the weights are not what the report says")
	}
	check(plain.NewTrainer(m).Fit(background, plainExamples(20)))
	if !slices.Equal(tensor(fileOf(m), "scaled.1.centre"), tensor(trained, "scaled.1.centre")) {
		t.Error("the statistics were fitted again")
	}

	_, transferred, _ = Transfer(bytes.NewReader(trained), 3, "logits")
	if text := transferred.String(); !strings.HasSuffix(text, "hidden.1\nfresh: logits (as asked)\nfresh: the statistics of loss (colour has a new head)") {
		t.Errorf("with a fresh head:\n%s", text)
	}
	_, _, err = Transfer(bytes.NewReader(trained), 3, "logit")
	wantError(t, err, `no layer "logit"`)
	_, _, err = plain.Transfer(bytes.NewReader(trained), 3, "scaled", "words")
	wantError(t, err, "shares no layer")
}
