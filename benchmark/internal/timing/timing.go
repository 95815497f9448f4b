// Package timing times several functions in turns, so that a machine's drift reaches them all alike.
package timing

import (
	"runtime"
	"slices"
	"time"
)

const (
	rounds = 7
	turn   = 50 * time.Millisecond
	// After this long, three rounds will do: calls that are so slow average out the noise themselves.
	enough = 3 * time.Second
	// This outlasts the spinning of idle workers, which would take cores from the next turn.
	rest = 50 * time.Millisecond
)

// Call is what is timed. It is given the number of calls before it in the same turn.
type Call func(count int) error

// Seconds returns the time of each call: the median, over rounds, of its mean in a turn. The calls must be warm.
func Seconds(calls []Call) ([]float64, error) {
	means := make([][]float64, len(calls))
	start := time.Now()
	for round := 0; round < rounds && (round < 3 || time.Since(start) < enough); round++ {
		for i, call := range calls {
			mean, err := takeTurn(call)
			if err != nil {
				return nil, err
			}
			means[i] = append(means[i], mean)
		}
	}
	medians := make([]float64, len(calls))
	for i, m := range means {
		slices.Sort(m)
		medians[i] = (m[(len(m)-1)/2] + m[len(m)/2]) / 2
	}
	return medians, nil
}

// takeTurn reads the clock ever more rarely, since a reading costs about as much as a tiny net.
func takeTurn(call Call) (seconds float64, err error) {
	runtime.GC() // no one pays for another's garbage
	if runtime.GOMAXPROCS(0) > 1 {
		time.Sleep(rest)
	}
	start, count := time.Now(), 0
	for count == 0 || time.Since(start) < turn {
		for range 1 + count/8 {
			if err := call(count); err != nil {
				return 0, err
			}
			count++
		}
	}
	return time.Since(start).Seconds() / float64(count), nil
}
