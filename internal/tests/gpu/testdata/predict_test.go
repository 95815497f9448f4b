package nets

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"testing"

	"nets/history"
	"nets/pictures"
	"nets/words"
)

func TestWorkingPrediction(t *testing.T) {
	cpu := calibrated(t)
	gpu := cpu.Clone()
	check(t, gpu.UseGPU(0))
	if gpu.GPU() == "" || gpu.Clone().GPU() == "" || cpu.GPU() != "" {
		t.Errorf("the model is on %q, its clone on %q, and the original on %q", gpu.GPU(), gpu.Clone().GPU(), cpu.GPU())
	}
	for _, count := range []int{1, 1, 1, 5, 5, 5, 700, 5} { // launches, a new graph, an old one, and more than fits a letter
		near(t, "PredictBatch", scoresOf(t, gpu, count), scoresOf(t, cpu, count))
	}
	var in pictures.Input
	var out pictures.Output
	check(t, gpu.Predict(&in, &out)) // the second call makes the graph
	if count := testing.AllocsPerRun(3, func() { check(t, gpu.Predict(&in, &out)) }); count > 0 {
		t.Errorf("Predict allocates %v times", count)
	}
	if times, err := gpu.Profile(make([]pictures.Input, 2)); err != nil || len(times) == 0 || slices.Min(times) <= 0 {
		t.Errorf("Profile gives %v, %v", times, err)
	}

	for seed := range uint64(3) { // the third reuses the snapshot of the first
		cpu = pictures.New(seed)
		check(t, pictures.NewTrainer(cpu).Calibrate(somePictures(4)))
		gpu.SetWeights(cpu)
		near(t, "after SetWeights", scoresOf(t, gpu, 2), scoresOf(t, cpu, 2))
	}
	if err := gpu.UseGPU(99); err == nil || !strings.Contains(err.Error(), "there is no GPU 99") {
		t.Errorf("UseGPU(99): %v", err)
	}
	gpu.UseCPU()
	if gpu.GPU() != "" || !slices.Equal(scoresOf(t, gpu, 2), scoresOf(t, cpu, 2)) {
		t.Error("UseCPU leaves the model on the GPU")
	}
}

func TestWorkingPredictionWhileTraining(t *testing.T) {
	m := calibrated(t)
	check(t, m.UseGPU(0))
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			for range 4 {
				if err := m.Predict(new(pictures.Input), new(pictures.Output)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	check(t, pictures.NewTrainer(m).Fit(t.Context(), somePictures(8)))
	group.Wait()

	var file bytes.Buffer
	_, err := m.WriteTo(&file)
	check(t, err)
	cpu, err := pictures.Read(&file)
	check(t, err)
	near(t, "the saved weights", scoresOf(t, m, 3), scoresOf(t, cpu, 3))
}

func TestWorkingLengthsAndState(t *testing.T) {
	results := func(m *words.Model) (scores []float32) {
		var in []words.Input
		for _, e := range someWords(5) {
			in = append(in, e.Input)
		}
		out, stream := make([]words.Output, 2*len(in)), m.NewStream()
		check(t, m.PredictBatch(in, out[:len(in)]))
		for i := range in {
			check(t, stream.Predict(&in[i], &out[len(in)+i]))
		}
		for _, o := range out {
			for _, step := range o.Scores {
				scores = append(scores, step[:]...)
			}
		}
		return scores
	}
	m := words.New(1)
	want := results(m)
	check(t, m.UseGPU(0))
	near(t, "scores", results(m), want)
	if err := m.Predict(&words.Input{Tokens: []int32{12}}, new(words.Output)); err == nil {
		t.Error("a class that is out of range is accepted")
	}
}

func TestWorkingGrowingStream(t *testing.T) {
	results := func(m *history.Model) (all []float32) {
		feed := func(s *history.Stream, x ...[2]float32) {
			var out history.Output
			check(t, s.Predict(&history.Input{X: x, Odd: [3]uint8{1, 2, uint8(s.Len())}, Word: "bbab"[len(x):]}, &out))
			all = append(all, out.Y[len(x)-1][0], out.Y[0][1], out.Count, float32(out.Echo[0]), float32(out.Echo[2]))
		}
		first := m.NewStream()
		feed(first, [2]float32{1, 2}, [2]float32{-1, 0})
		second := first.Clone()
		for i := range 3 {
			feed(first, [2]float32{0.5, float32(i)})
			feed(second, [2]float32{-2, 1})
		}
		check(t, first.Truncate(1))
		feed(first, [2]float32{3, 1})
		return all
	}
	m := history.New(1)
	want := results(m)
	check(t, m.UseGPU(0))
	near(t, "outputs", results(m), want)
}
