package runtime

import "time"

// stopwatch adds up the time of each step.
type stopwatch struct {
	times []time.Duration
	step  int
	since time.Time
	after func(step int) // if set, it is called after each step
}

// restart goes back to the first step. Like the other methods, it does nothing on a nil stopwatch.
func (w *stopwatch) restart() {
	if w != nil {
		w.step, w.since = 0, time.Now()
	}
}

func (w *stopwatch) place() int {
	if w == nil {
		return 0
	}
	return w.step
}

func (w *stopwatch) goBack(place int) {
	if w != nil {
		w.step = place
	}
}

func (w *stopwatch) lap() {
	if w != nil {
		w.record()
	}
}

func (w *stopwatch) record() {
	elapsed := time.Since(w.since)
	if w.step == len(w.times) {
		w.times = append(w.times, 0)
	}
	w.times[w.step] += elapsed
	if w.after != nil {
		w.after(w.step)
	}
	w.step, w.since = w.step+1, time.Now()
}
