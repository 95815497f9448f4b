package child

import (
	"cmp"
	"slices"
	"time"

	"github.com/netc/netc/internal/commands/engine/wire"
	netcrt "github.com/netc/netc/runtime"
)

func (c *server) benchPredict(request wire.Request) (wire.Reply, error) {
	s, rows := c.sets[request.Set], request.Rows
	if rows == 1 {
		// Several inputs take turns, so that the branch predictor cannot learn one, but few enough to stay in cache.
		rows = min(s.count, 64, 1+32<<10/int(s.offset(1)))
	}
	p := c.net.Methods[wire.PredictMethod](c.model, rows)
	if err := s.fill(p.Inputs); err != nil {
		return wire.Reply{}, err
	}
	calls := cycle{call: func(int) error { return p.Batch() }, period: 1}
	if request.Rows == 1 {
		calls = cycle{call: p.One, period: rows}
	}
	return c.bench(request, calls, func() ([]time.Duration, error) { return p.Profile(request.Rows) })
}

func (c *server) benchStep(request wire.Request) (wire.Reply, error) {
	// The schedule of a net that has one needs some length for an epoch.
	c.trainer = c.net.NewTrainer(c.model, netcrt.WithEpochSteps(1<<30))
	batch, err := c.batch(request)
	if err != nil {
		return wire.Reply{}, err
	}
	if err := batch.Calibrate(); err != nil {
		return wire.Reply{}, err
	}
	step := func(int) error {
		_, err := batch.Step()
		return err
	}
	return c.bench(request, cycle{call: step, period: 1}, batch.Profile)
}

func (c *server) bench(request wire.Request, calls cycle, profile func() ([]time.Duration, error)) (reply wire.Reply, err error) {
	reply.Timing = wire.Timing{Target: cmp.Or(c.gpu, netcrt.CurrentTarget().String()), Threads: c.threads}
	reply.Timing.Seconds, err = calls.secondsPerCall()
	if err == nil && request.Profile {
		reply.Timing.Steps, err = medianSteps(profile)
	}
	return reply, err
}

// cycle makes a call with each number below a period in turn.
type cycle struct {
	call         func(turn int) error
	period, turn int
}

// secondsPerCall warms up, then returns the median over several rounds of the mean time of a call.
func (c *cycle) secondsPerCall() (float64, error) {
	const warmUps, rounds, budget = 3, 7, 500 * time.Millisecond
	if err := c.repeat(warmUps); err != nil {
		return 0, err
	}
	means := make([]float64, rounds)
	for round := range means {
		start := time.Now()
		calls := 0
		for time.Since(start) < budget/rounds {
			burst := 1 + calls/8 // keeps the clock's own cost out of short calls
			if err := c.repeat(burst); err != nil {
				return 0, err
			}
			calls += burst
		}
		means[round] = time.Since(start).Seconds() / float64(calls)
	}
	return median(means), nil
}

func (c *cycle) repeat(times int) error {
	for range times {
		if err := c.call(c.turn); err != nil {
			return err
		}
		c.turn++
		if c.turn == c.period {
			c.turn = 0
		}
	}
	return nil
}

// medianSteps returns the median time of each step over several runs.
func medianSteps(profile func() ([]time.Duration, error)) ([]time.Duration, error) {
	const minRuns, maxRuns, budget = 3, 1001, 200 * time.Millisecond
	var runs [][]time.Duration
	for start := time.Now(); len(runs) < minRuns || len(runs) < maxRuns && time.Since(start) < budget; {
		steps, err := profile()
		if err != nil {
			return nil, err
		}
		runs = append(runs, slices.Clone(steps))
	}
	medians := make([]time.Duration, len(runs[0]))
	samples := make([]time.Duration, len(runs))
	for step := range medians {
		for i, run := range runs {
			samples[i] = run[step]
		}
		medians[step] = median(samples)
	}
	return medians, nil
}

func median[T float64 | time.Duration](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
