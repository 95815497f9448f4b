package runtime

import (
	"fmt"
	"path/filepath"
	goruntime "runtime"
	"sync/atomic"
	"time"
)

// This file takes the place of the pool of threads. It does the shares of a task in turn, and times them.

// Round is the shares of a task between two meetings, and the serial work ahead of them.
type Round struct {
	Where  string
	Serial time.Duration
	Shares []time.Duration
}

var workers struct{ callers atomic.Int32 }

var (
	rounds []Round
	since  time.Time
)

// Rounds returns those of a call. The last has no shares.
func Rounds(call func()) []Round {
	rounds, since = nil, time.Now()
	call()
	return append(rounds, Round{Where: "the end", Serial: time.Since(since)})
}

func share(t task, shares, _ int, spare *Args) {
	if shares == 1 {
		t.do(0, 1, spare)
		return
	}
	for again := true; again; since = time.Now() {
		r := Round{Serial: time.Since(since), Shares: make([]time.Duration, shares)}
		r.Where = fmt.Sprintf("%s (%T)", stepLine(), t)
		for i := range shares {
			start := time.Now()
			again = t.do(i, shares, spare)
			r.Shares[i] = time.Since(start)
		}
		rounds = append(rounds, r)
	}
}

func stepLine() string {
	for depth := 2; ; depth++ {
		_, path, line, ok := goruntime.Caller(depth)
		if !ok {
			return "the call"
		}
		if filepath.Base(path) == "netc_steps.go" {
			return fmt.Sprint("netc_steps.go:", line)
		}
	}
}
