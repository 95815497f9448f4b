package fitted

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

// examples have a depth of 1000 ± 10 that is missing in every fifth, and a width that never varies.
func examples() []Example {
	all := make([]Example, 200)
	for i := range all {
		e, sign := &all[i], float32(i%2*2-1)
		e.Place, e.Depth, e.Width = Place(1+i%3), 1000+10*sign, 0.1
		if e.Kind, e.Mass = KindLow, 5000+300*sign; e.Place == PlaceSouthPole {
			e.Kind = KindHigh
		}
		if i%5 == 0 {
			e.Depth, e.Mass = float32(math.NaN()), 5000
		}
	}
	return all
}

func trained() *Model {
	m := New(1)
	check(NewTrainer(m).Fit(context.Background(), examples()))
	m, err := Read(bytes.NewReader(fileOf(m)))
	check(err)
	return m
}

func TestStatisticsTravelWithTheWeights(t *testing.T) {
	m := trained()
	check(NewTrainer(m).Calibrate(examples()[1:2])) // which must change nothing
	for _, e := range examples()[:30] {
		var out Output
		check(m.Predict(&e.Input, &out))
		want := float64(e.Mass-5000) / 300 / math.Sqrt(0.8)
		if math.Abs(float64(out.Sizes[0])-want) > 1e-5 || out.Sizes[1] != 0 || out.Guess != e.Kind || math.Abs(float64(out.Estimate-e.Mass)) > 15 {
			t.Errorf("%+v gives %+v", e, out)
		}
	}
}

func TestStepNeedsStatisticsAndEpochs(t *testing.T) {
	m, err := Read(bytes.NewReader(fileOf(New(1))))
	check(err)
	trainer := NewTrainer(m)
	_, err = trainer.Step(examples())
	wantError(t, err, "Calibrate")

	infinite, before := examples(), m.Digest()
	infinite[3].Mass = float32(math.Inf(1))
	if wantError(t, trainer.Calibrate(infinite), "is +Inf"); m.Digest() != before {
		t.Error("a failed Calibrate changed the model")
	}
	check(trainer.Calibrate(examples()))
	_, err = trainer.Step(examples())
	wantError(t, err, "WithEpochSteps")
	_, err = NewTrainer(m, WithEpochSteps(1)).Step(examples())
	check(err)
}

func TestClassesAreText(t *testing.T) {
	var in Input
	wantError(t, New(1).Predict(&in, new(Output)), "place is not set")
	wantError(t, json.Unmarshal([]byte(`{"place": "west"}`), &in), `"west" is not a class of Place`)
	check(json.Unmarshal([]byte(`{"place": "süd \"x\"", "photo": [[[0, 0, 0], [0, 0, 0]]]}`), &in))
	text, err := json.Marshal(Output{Guess: KindHigh})
	if check(err); in.Place != PlaceSüdX || !bytes.Contains(text, []byte(`"guess":"high"`)) {
		t.Errorf("read %v and wrote %s", in.Place, text)
	}
}

func TestScrambledClassesAreRefused(t *testing.T) {
	file, err := safetensors.Parse(fileOf(New(1)))
	check(err)
	file.Metadata["netc.classes.kind"] = `["high","low"]`
	delete(file.Metadata, "netc.crc32c")
	var scrambled bytes.Buffer
	_, err = file.WriteTo(&scrambled)
	check(err)
	_, err = Read(&scrambled)
	wantError(t, err, "kind")
}

func TestEntriesShareTheWeights(t *testing.T) {
	m, all := trained(), examples()[:9]
	in, codes := make([]EncodeInput, len(all)), make([]EncodeOutput, len(all))
	for i, e := range all {
		in[i] = EncodeInput(e.Input)
	}
	check(m.EncodeBatch(in, codes))
	var sequence DecodeInput
	for _, code := range codes {
		sequence.Codes = append(sequence.Codes, code.Hidden)
	}
	var out DecodeOutput
	check(m.Decode(&sequence, &out))
	for i, e := range all {
		if out.Guess[i] != e.Kind {
			t.Errorf("example %d is %v, want %v", i, out.Guess[i], e.Kind)
		}
	}
}

func TestImageDescribesItsField(t *testing.T) {
	var in Input
	image := in.PhotoImage()
	if image.Values[5] = 7; in.Photo[0][1][2] != 7 || len(image.Values) != 6 || image.Height != 2 || image.Low != -1 {
		t.Errorf("%+v", image)
	}
}
