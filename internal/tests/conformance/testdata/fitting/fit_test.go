package fitting

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

var background = context.Background()

// examples returns rows whose colours are noise, so that a net soon overfits them. X[2] is the row's number.
func examples(count int) []Example {
	random, all := rand.New(rand.NewPCG(1, 2)), make([]Example, count)
	for i := range all {
		all[i] = Example{Input{[3]float32{random.Float32(), random.Float32(), float32(i)}, random.Int32N(12)}, Colour(1 + random.Int32N(3))}
		if i%7 == 0 {
			all[i].X[0] = float32(math.NaN())
		}
	}
	return all
}

func tensor(file []byte, name string) []float32 {
	found := must(safetensors.Parse(file)).ByName()[name]
	values := make([]float32, len(found.Data)/4)
	found.Floats(values)
	return values
}

// spy is a Source that notes the rows of each Read, and fails at one of them if told to.
type spy struct {
	examples []Example
	reads    [][]int
	failAt   int
}

var errDisk = errors.New("the disk has gone")

func (s *spy) Len() int { return len(s.examples) }

func (s *spy) Read(rows []int, into []Example) error {
	for i, row := range rows {
		into[i] = s.examples[row]
	}
	if s.reads = append(s.reads, slices.Clone(rows)); len(s.reads) == s.failAt {
		return errDisk
	}
	return nil
}

func TestValidationRowsAreNeitherLearntNorMeasured(t *testing.T) {
	m, source := New(1), &spy{examples: examples(40)}
	check(NewTrainer(m, WithEpochs(2)).FitFrom(background, source))
	last := source.reads[len(source.reads)-5:] // two epochs and their validation, then the check of the last step
	training, validation := slices.Clone(last[0]), last[1]
	slices.Sort(training)
	all := slices.Concat(training, validation)
	if slices.Sort(all); len(validation) != 10 || len(slices.Compact(all)) != 40 || !slices.Equal(validation, last[3]) {
		t.Errorf("trained on %v and validated on %v, then %v", training, validation, last[3])
	}
	if slices.Equal(last[0], last[2]) || slices.IsSorted(last[0]) {
		t.Errorf("the epochs went in the orders %v and %v", last[0], last[2])
	}
	mean := 0.0
	for _, row := range training {
		mean += float64(row) / 30
	}
	if centre := tensor(fileOf(m), "scaled.1.centre")[2]; math.Abs(float64(centre)-mean) > 1e-5 {
		t.Errorf("the centre is %v, but the mean of the training rows is %v", centre, mean)
	}
}

func TestBatchSizes(t *testing.T) {
	for batch, want := range map[int][]int{0: {9}, 100: {9}, 3: {3, 6, 9}, 4: {4, 9}, 7: {7, 9}} {
		var done []int
		note := OnProgress(func(p Progress) { done = append(done, p.Done) })
		check(NewTrainer(New(1), WithBatch(batch), WithEpochs(1), WithValidation(0), note).Fit(background, examples(9)))
		if !slices.Equal(done, want) {
			t.Errorf("batches of %d end at %v, want %v", batch, done, want)
		}
	}
}

func TestPatienceKeepsTheBestWeights(t *testing.T) {
	m := New(1)
	var losses []float32
	var digests []string
	note := OnProgress(func(p Progress) {
		if p.Done == p.Examples {
			losses, digests = append(losses, p.ValidationLoss), append(digests, m.Digest())
		}
	})
	check(NewTrainer(m, WithEpochs(500), WithPatience(4), note).Fit(background, examples(60)))
	if best := slices.Index(losses, slices.Min(losses)); len(losses) != best+1+4 || m.Digest() != digests[best] {
		t.Errorf("the validation losses were %v, and the weights are those of epoch %d", losses, 1+slices.Index(digests, m.Digest()))
	}
}

func TestLargeSourcesAreReadAhead(t *testing.T) {
	source := &spy{examples: examples(100000)}
	options := []Option{WithEpochs(1), WithBatch(1000), WithValidation(0)}
	m := New(1)
	check(NewTrainer(m, options...).Calibrate(source.examples))
	check(NewTrainer(m, options...).FitFrom(background, source))
	rows := slices.Concat(source.reads[:len(source.reads)-1]...)
	if slices.Sort(rows); len(source.reads) < 4 || len(rows) != 100000 || len(slices.Compact(rows)) != 100000 {
		t.Errorf("%d reads took %d rows", len(source.reads), len(rows))
	}
	if whole, parts := must(m.Loss(source.examples)), must(m.LossFrom(source)); math.Abs(float64(whole-parts)) > 1e-6 {
		t.Errorf("Loss is %v, but LossFrom is %v", whole, parts)
	}

	source.reads, source.failAt = nil, 3
	if err := NewTrainer(m, options...).FitFrom(background, source); !errors.Is(err, errDisk) {
		t.Errorf("a source that failed gave the error %v", err)
	}
	source.examples[77001].Word = 12
	for _, start := range []*Model{m, New(1)} { // the second meets it while it fits its statistics
		wantError(t, NewTrainer(start, options...).Fit(background, source.examples), "example 77001: word holds 12")
	}
}

func TestFlatVectors(t *testing.T) {
	batch, m := examples(8), New(1)
	trainer := NewTrainer(m, WithEpochSteps(1))
	check(trainer.Calibrate(batch))
	flat := trainer.AppendParameters([]float32{7})
	if words := tensor(fileOf(m), "words.weight"); len(flat) != 1+48+40+10+18 || flat[0] != 7 || !slices.Equal(flat[1:49], words) {
		t.Errorf("the parameters are %v", flat)
	}
	flat[len(flat)-1] = 3
	wantError(t, trainer.SetParameters(flat), "116 numbers, not 117")
	if check(trainer.SetParameters(flat[1:])); tensor(fileOf(m), "logits.bias")[2] != 3 {
		t.Error("SetParameters did not reach the model")
	}

	must(trainer.Forward(batch))
	wantError(t, trainer.SetGradients(flat[1:]), "between Backward and Update")
	check(trainer.Backward())
	if gradients := must(trainer.AppendGradients(nil)); !slices.Equal(gradients[:48], must(trainer.Gradient("words.weight"))) {
		t.Errorf("the gradients are %v", gradients)
	}
	check(trainer.SetGradients(make([]float32, 116)))
	if check(trainer.Update()); !slices.Equal(trainer.AppendParameters(nil), flat[1:]) {
		t.Error("gradients of 0 changed the parameters")
	}
}
