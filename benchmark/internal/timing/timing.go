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

// Turn does some work for a while, and returns the mean time of doing it once.
type Turn func() (seconds float64, err error)

// Seconds returns the median of each turn's results over several rounds. The work must be warm.
func Seconds(turns []Turn) ([]float64, error) {
	means := make([][]float64, len(turns))
	start := time.Now()
	for round := 0; round < rounds && (round < 3 || time.Since(start) < enough); round++ {
		for i, take := range turns {
			mean, err := take()
			if err != nil {
				return nil, err
			}
			means[i] = append(means[i], mean)
		}
	}
	medians := make([]float64, len(turns))
	for i, m := range means {
		slices.Sort(m)
		medians[i] = (m[(len(m)-1)/2] + m[len(m)/2]) / 2
	}
	return medians, nil
}

// Turn repeats the call. It reads the clock ever more rarely, since a reading costs about as much as a tiny net.
func (call Call) Turn() (seconds float64, err error) {
	runtime.GC() // no one pays for another's garbage
	if runtime.GOMAXPROCS(0) > 1 {
		time.Sleep(rest)
	}
	if err := call(0); err != nil { // this one wakes the threads, and takes the caches back from the last turn
		return 0, err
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
