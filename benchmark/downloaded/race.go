package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"

	"github.com/netc/netc/benchmark/internal/peer"
	"github.com/netc/netc/benchmark/internal/report"
	"github.com/netc/netc/benchmark/internal/session"
	"github.com/netc/netc/benchmark/internal/timing"
)

// Errors are Euclidean distances from PyTorch's output in float32, relative to its length.
const (
	floatError = 1e-4
	// With fewer bits, netc's error may be this many times the first peer's.
	slack = 1.2
	// An engine that is further off than this has been given another model. Four bits put a random one 0.4 off.
	grossError = 0.7
)

// race checks the results of netc and its peers, and then times them in each phase.
func (s subject) race(peers []peer.Peer, threads int) (races []report.Race, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	input, err := os.ReadFile(s.file("input"))
	if err != nil {
		return nil, err
	}
	own, err := session.Start(s.program(), input)
	if err != nil {
		return nil, fmt.Errorf("netc: %w", err)
	}
	defer func() { err = errors.Join(err, own.Close()) }()
	entrants := []entrant{{"netc", own}}
	for _, p := range peers {
		for _, file := range s.peersFiles() {
			opened, failure := p.Open(file, input)
			if failure != nil {
				return nil, fmt.Errorf("%s: %w", p.Name, failure)
			}
			defer func() { err = errors.Join(err, opened.Close()) }()
			entrants = append(entrants, entrant{p.Name, opened})
		}
	}
	want, err := s.expected(input)
	if err != nil {
		return nil, err
	}
	loss, err := s.check(entrants, want)
	if err != nil {
		return nil, err
	}

	for phase, title := range s.phases {
		var turns []timing.Turn
		for _, e := range entrants {
			turns = append(turns, e.Turns[phase])
		}
		seconds, err := timing.Seconds(turns)
		if err != nil {
			return nil, err
		}
		races = append(races, report.Race{Model: title, Netc: seconds[0], Peers: fastest(entrants[1:], seconds[1:]), Loss: loss})
	}
	return races, nil
}

// entrant is an engine that runs one file.
type entrant struct {
	engine string
	session.Session
}

// fastest returns the least time of each engine.
func fastest(entrants []entrant, seconds []float64) map[string]float64 {
	least := map[string]float64{}
	for i, e := range entrants {
		if known, ran := least[e.engine]; !ran || seconds[i] < known {
			least[e.engine] = seconds[i]
		}
	}
	return least
}

// expected returns PyTorch's output. A language model's starts at the last token of the prompt.
func (s subject) expected(input []byte) ([]float32, error) {
	output, err := os.ReadFile(s.file("output"))
	if err != nil {
		return nil, err
	}
	want := session.As[float32](output)
	if !s.family.isGenerative {
		return want, nil
	}
	vocabulary := len(want) / len(session.As[int32](input))
	return want[(session.Prompt-1)*vocabulary:], nil
}

// check takes netc and then its peers. For weights of few bits it returns what those lose.
func (s subject) check(entrants []entrant, want []float32) (loss *report.Loss, err error) {
	own := entrants[0]
	ownLimit, peersLimit := floatError, floatError
	if s.weights != "float32" {
		ownLimit, peersLimit = grossError, grossError
	}
	if *isAVX2 && !s.family.isGenerative { // held to AVX2, OpenVINO gets global pools wrong, and so is no measure
		return nil, own.within(ownLimit, want)
	}
	if s.weights != "float32" {
		loss = &report.Loss{Netc: distance(own.Output, want), Peer: distance(entrants[1].Output, want)}
		ownLimit = slack * loss.Peer
	}
	err = own.within(ownLimit, want)
	for _, e := range entrants[1:] {
		err = errors.Join(err, e.within(peersLimit, want))
	}
	return loss, err
}

// within also fails for NaN.
func (e entrant) within(limit float64, want []float32) error {
	got := distance(e.Output, want)
	if got <= limit {
		return nil
	}
	return fmt.Errorf("the error of %s is %.2g, over the limit of %.2g", e.engine, got, limit)
}

func distance(got, want []float32) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var apart, length float64
	for i, x := range want {
		apart = math.Hypot(apart, float64(got[i]-x))
		length = math.Hypot(length, float64(x))
	}
	return apart / length
}
