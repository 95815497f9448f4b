//go:build unix

package main

import (
	"runtime/debug"
	"syscall"
	"testing"
	"time"
)

// BenchmarkIdle gives the processor time that the process uses in a second of sleep: first before it has predicted,
// and then 10 ms after a batch of each net has woken the workers.
func BenchmarkIdle(b *testing.B) {
	asleep := func() float64 {
		time.Sleep(10 * time.Millisecond) // the kernel counts a running thread's time only at its next tick
		start := processorTime(b)
		time.Sleep(time.Second)
		return float64((processorTime(b) - start).Microseconds())
	}
	debug.FreeOSMemory() // or the collector would do so in the background
	b.ReportMetric(asleep(), "µs-before")
	var predict func(int) error
	for _, n := range nets {
		predict = predictor(b, n, examples)
	}
	debug.FreeOSMemory()
	check(b, predict(0))
	b.ReportMetric(asleep(), "µs-after")
	b.ReportMetric(0, "ns/op")
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
