package main

import (
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/netc/netc/benchmark/internal/engine"
	"github.com/netc/netc/benchmark/internal/timing"
)

// BenchmarkTwoGoroutines gives the throughput of two goroutines that call Predict on one model and two cores, as
// a multiple of that of one goroutine. For a large net, a lone caller already uses the second core if it is there.
func BenchmarkTwoGoroutines(b *testing.B) {
	for _, n := range nets {
		b.Run(n.name, func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			first, second := predictor(b, n, 1), predictor(b, n, 1)
			repeats := 1 + int(0.2/seconds(b, first)[0]) // the second goroutine may wait 10 ms for a core
			on := func(cores int, callers ...timing.Call) timing.Call {
				return func(int) error {
					runtime.GOMAXPROCS(cores)
					return together(callers, repeats)
				}
			}
			s := seconds(b, on(1, first), on(2, first), on(2, first, second))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(2*s[0]/s[2], "×one-on-one-core")
			b.ReportMetric(2*s[1]/s[2], "×one-on-two-cores")
		})
	}
}

func together(callers []timing.Call, repeats int) error {
	var group errgroup.Group
	for _, call := range callers {
		group.Go(func() error {
			for count := range repeats {
				if err := call(count); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// predictor returns a warm call of netc's code.
func predictor(b *testing.B, n net, batch int) timing.Call {
	job := n.job(batch)
	session, err := engine.Netc{}.Open(job)
	check(b, err)
	check(b, session.Run(0))
	return cycle(session, len(job.Inputs))
}

func seconds(b *testing.B, calls ...timing.Call) []float64 {
	var turns []timing.Turn
	for _, call := range calls {
		turns = append(turns, call.Turn)
	}
	s, err := timing.Seconds(turns)
	check(b, err)
	return s
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
