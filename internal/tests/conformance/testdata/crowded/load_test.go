package crowded

import (
	"flag"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

var load = flag.Duration("load", 0, "how long to keep calling, after each goroutine's first calls")

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// TestThousandGoroutines has them predict while two sets of weights take turns.
func TestThousandGoroutines(t *testing.T) {
	const goroutines, fewestCalls, cores = 1000, 2, 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	inputs := make([]Input, 200)
	for i := range inputs {
		for j := range inputs[i].X {
			inputs[i].X[j] = float32(i*j%17) - 8
		}
	}
	predict := func(m *Model, in []Input, out []Output) []Output {
		check(m.PredictBatch(in, out[:len(in)]))
		return out[:len(in)]
	}
	// Most calls are for one example. A batch of another size may round otherwise, so each has its own answers.
	batches := [][]Input{inputs, inputs[5:8]}
	for i := range 60 {
		batches = append(batches, inputs[i:i+1])
	}
	versions, serial := []*Model{New(1), New(2)}, make([][][]Output, len(batches))
	for i, batch := range batches {
		for _, version := range versions {
			serial[i] = append(serial[i], predict(version, batch, make([]Output, len(batch))))
		}
	}

	before, m := liveBytes(), versions[0].Clone()
	deadline := time.Now().Add(*load)
	var callers sync.WaitGroup
	for seed := range uint64(goroutines) {
		callers.Add(1)
		go func() {
			defer callers.Done()
			random, out := rand.New(rand.NewPCG(seed, 0)), make([]Output, len(inputs))
			for call := 0; call < fewestCalls || time.Now().Before(deadline); call++ {
				if random.IntN(100) == 0 {
					m.SetWeights(versions[random.IntN(len(versions))])
				}
				i := random.IntN(len(batches))
				got := predict(m, batches[i], out)
				if !slices.ContainsFunc(serial[i], func(want []Output) bool { return slices.Equal(got, want) }) {
					t.Errorf("batch %d gives %v, which neither set of weights does", i, got[0])
					return
				}
			}
		}()
	}
	callers.Wait()

	workspace := oneProgram.Scratch + oneProgram.PerExample + batchProgram.Scratch + batchProgram.Batch*batchProgram.PerExample
	snapshot := int(must(m.WriteTo(io.Discard)))
	for _, size := range compiledNet.Packings {
		snapshot += size
	}
	const goroutineBytes = 1 << 10 // what Go keeps of one that has ended
	kept, allowed := liveBytes()-before, 4*(2*cores*workspace+(2*cores+2)*snapshot)+goroutines*goroutineBytes
	if t.Logf("%d bytes are kept, of %d allowed", kept, allowed); kept > allowed {
		t.Fail()
	}
	runtime.KeepAlive(m)
}

func TestSetWeights(t *testing.T) {
	m, next, batch := New(1), New(2), []Example{{Label: 1}}
	trainer := NewTrainer(m)
	step := func(trainer *Trainer) float32 {
		loss, err := trainer.Step(batch)
		check(err)
		return loss
	}
	step(trainer)
	step(NewTrainer(next))
	m.SetWeights(next)
	m.SetWeights(m)
	digest := next.Digest()
	if m.Digest() != digest {
		t.Error("the weights were not taken")
	}
	if got, want := step(trainer), step(NewTrainer(next.Clone())); got != want || next.Digest() != digest {
		t.Errorf("the trainer went on from a loss of %v, not %v, or changed the other model", got, want)
	}
}

func TestModelsMayTakeEachOthersWeights(t *testing.T) {
	models := []*Model{New(1), New(2)}
	digests := []string{models[0].Digest(), models[1].Digest()}
	var takers sync.WaitGroup
	for i := range 8 {
		takers.Add(1)
		go func() {
			defer takers.Done()
			for range 50 {
				models[i%2].SetWeights(models[1-i%2])
			}
		}()
	}
	if takers.Wait(); !slices.Contains(digests, models[0].Digest()) || !slices.Contains(digests, models[1].Digest()) {
		t.Error("the weights were mixed")
	}
}

func TestWeight(t *testing.T) {
	m := New(1)
	_, err := NewTrainer(m).Step([]Example{{Label: 1}})
	check(err)
	weight := func(name string) []float32 {
		values, err := m.Weight(name)
		check(err)
		return values
	}
	var out Output
	check(m.Predict(new(Input), &out))
	last := weight("logits.weight")
	for class, want := range weight("logits.bias") {
		for unit, bias := range weight("hidden.bias") {
			want += last[class*200+unit] * max(bias, 0)
		}
		if got := out.Logits[class]; got-want > 1e-5 || want-got > 1e-5 {
			t.Errorf("logit %d is %v, but the weights give %v", class, got, want)
		}
	}
	if clear(last); slices.Equal(weight("logits.weight"), last) {
		t.Error("Weight returned the model's own memory")
	}
	if _, err := m.Weight("logits"); err == nil {
		t.Error("Weight knows a name that the net does not")
	}
}
