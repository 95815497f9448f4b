package architecture

import (
	"flag"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"
)

var pauses = flag.Duration("pauses", 0, "how long to measure the collector's waits during each kind of call")

// waits returns how often the collector has waited for all goroutines to stop, by the seconds that it took.
func waits() *metrics.Float64Histogram {
	sample := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64Histogram()
}

// TestPauses needs an idle machine with two cores, and so runs only when asked to.
func TestPauses(t *testing.T) {
	if *pauses == 0 {
		t.Skip("needs -pauses")
	}
	m, batch := New(1), slices.Concat(randomBatch(), randomBatch(), randomBatch(), randomBatch())
	m.SetThreads(1)
	trainer, next, in, out := NewTrainer(m), New(2), make([]Input, len(batch)), make([]Output, len(batch))
	for name, call := range map[string]func(){
		"Predict":      func() { check(m.Predict(&batch[0].Input, &out[0])) },
		"PredictBatch": func() { check(m.PredictBatch(in, out)) },
		"Step":         func() { must(trainer.Step(batch)) },
		"SetWeights":   func() { m.SetWeights(next); check(m.Predict(&in[0], &out[0])) },
	} {
		call()
		before, done := waits(), make(chan bool)
		go func() {
			for start := time.Now(); time.Since(start) < *pauses; {
				call()
			}
			close(done)
		}()
		for running := true; running; {
			select {
			case <-done:
				running = false
			case <-time.After(time.Millisecond):
				runtime.GC()
			}
		}
		after, total, late, longest := waits(), uint64(0), uint64(0), 0.0
		for i, count := range after.Counts {
			if count -= before.Counts[i]; count > 0 {
				if total, longest = total+count, after.Buckets[i+1]; longest > 1.05e-3 { // the first edge above 1 ms
					late += count
				}
			}
		}
		// The operating system makes a few late, whatever the program does.
		if t.Logf("%s: %d of %d waits were over 1 ms; the longest was under %.2f ms", name, late, total, 1e3*longest); late > total/200 {
			t.Fail()
		}
	}
}
