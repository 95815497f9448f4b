package nets

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"nets/pictures"
	"nets/words"
)

func TestRefusal(t *testing.T) {
	m, examples := pictures.New(1), somePictures(4)
	digest := m.Digest()
	trainer := pictures.NewTrainer(m, onGPU)
	_, stepErr := trainer.Step(examples)
	for _, err := range []error{m.UseGPU(0), stepErr, trainer.Calibrate(examples), trainer.Fit(t.Context(), examples)} {
		if err == nil || !strings.Contains(err.Error(), os.Getenv("WANT")) {
			t.Errorf("the error is %v", err)
		}
	}
	if m.GPU() != "" || m.Digest() != digest {
		t.Error("the model has changed")
	}
}

func TestSmallCard(t *testing.T) {
	m := calibrated(t)
	trainer := pictures.NewTrainer(m, onGPU, pictures.WithEpochSteps(1))
	_, err := trainer.Step(somePictures(5000))
	if err == nil || !strings.Contains(err.Error(), "are needed for a batch of 5000 examples") {
		t.Errorf("the error is %v", err)
	}
	_, err = trainer.Step(somePictures(2))
	check(t, err)

	for range 14 { // which fit only if those that are unused give their memory back
		clone := m.Clone()
		check(t, clone.UseGPU(0))
		scoresOf(t, clone, 1)
	}
}

// peer is one of two goroutines that stand for processes.
type peer struct {
	rank     int
	to, from chan []float32
}

func (p peer) Size() int { return 2 }
func (p peer) Rank() int { return p.rank }

func (p peer) Sum(values []float32) error {
	p.to <- append([]float32(nil), values...)
	for i, other := range <-p.from {
		values[i] += other
	}
	return nil
}

func TestTwoCards(t *testing.T) {
	together := func(place func(rank int) words.Option) []float32 {
		links, trainers := [2]chan []float32{make(chan []float32, 1), make(chan []float32, 1)}, [2]*words.Trainer{}
		var group sync.WaitGroup
		var errs [2]error
		for rank := range trainers {
			trainers[rank] = words.NewTrainer(words.New(1), place(rank), words.WithBatch(1), words.WithPeers(peer{rank, links[rank], links[1-rank]}))
			group.Go(func() { errs[rank] = trainers[rank].Fit(t.Context(), someWords(4)) })
		}
		group.Wait()
		check(t, errors.Join(errs[:]...))
		return trainers[1].AppendParameters(nil)
	}
	near(t, "parameters", together(words.WithGPU), together(func(int) words.Option { return words.WithSeed(0) }))

	m := calibrated(t)
	check(t, m.UseGPU(pictures.DefaultGPU))
	_, err := pictures.NewTrainer(m, pictures.WithEpochSteps(1)).Step(make([]pictures.Example, 50_000))
	if err == nil || !strings.Contains(err.Error(), "GPU 1 (") {
		t.Errorf("the fourth process on two cards does not run out of memory on the second: %v", err)
	}
}

// TestCalls counts those of an epoch after the first: for each step a graph, and no wait for all work.
func TestCalls(t *testing.T) {
	const steps = 5
	var logs []string
	readLog := pictures.OnProgress(func(p pictures.Progress) {
		if p.Done == p.Examples {
			log, err := os.ReadFile(os.Getenv("CALLS"))
			check(t, err)
			logs = append(logs, string(log))
		}
	})
	check(t, pictures.NewTrainer(calibrated(t), onGPU, readLog).Fit(t.Context(), somePictures(4*steps)))
	calls := strings.TrimPrefix(logs[1], logs[0])
	for call, want := range map[string]int{"cuGraphLaunch": steps, "cuMemcpyHtoDAsync": steps, "cuLaunchKernel": 0, "cuStreamSynchronize": 0, "cuMemAlloc": 0} {
		if got := strings.Count(calls, call); got != want {
			t.Errorf("an epoch calls %s %d times, want %d", call, got, want)
		}
	}
	if strings.Index(calls, "cuEventSynchronize") < strings.LastIndex(calls, "cuGraphLaunch") {
		t.Error("the host waits for a step before it has queued them all")
	}
}
