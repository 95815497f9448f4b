package main

import (
	"errors"
	"fmt"
	"log"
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
	// A peer that is further off than this has been given another model. Four bits put a random one 0.4 off.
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
	sessions := []session.Session{own}
	for _, p := range peers {
		opened, failure := p.Open(s.peersFile(), input)
		if failure != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, failure)
		}
		defer func() { err = errors.Join(err, opened.Close()) }()
		sessions = append(sessions, opened)
	}
	if err := s.check(sessions, peers); err != nil {
		return nil, err
	}

	for phase, title := range s.phases {
		var turns []timing.Turn
		for _, each := range sessions {
			turns = append(turns, each.Turns[phase])
		}
		seconds, err := timing.Seconds(turns)
		if err != nil {
			return nil, err
		}
		race := report.Race{Model: title, Netc: seconds[0], Peers: map[string]float64{}}
		for i, p := range peers {
			race.Peers[p.Name] = seconds[1+i]
		}
		races = append(races, race)
	}
	return races, nil
}

// check takes netc's session and then those of the peers.
func (s subject) check(sessions []session.Session, peers []peer.Peer) error {
	output, err := os.ReadFile(s.file("output"))
	if err != nil {
		return err
	}
	want := session.As[float32](output)
	if s.family.isGenerative {
		tokens, err := os.ReadFile(s.file("input"))
		if err != nil {
			return err
		}
		vocabulary := len(want) / len(session.As[int32](tokens))
		want = want[(session.Prompt-1)*vocabulary:]
	}
	ownLimit, peersLimit := floatError, floatError
	if s.weights != "float32" {
		ownLimit, peersLimit = slack*distance(sessions[1].Output, want), grossError
	}
	err = within("netc", distance(sessions[0].Output, want), ownLimit)
	for i, p := range peers {
		err = errors.Join(err, within(p.Name, distance(sessions[1+i].Output, want), peersLimit))
	}
	return err
}

// within also fails for NaN.
func within(engine string, got, limit float64) error {
	log.Printf("\t%s is %.2g from PyTorch", engine, got)
	if got <= limit {
		return nil
	}
	return fmt.Errorf("the error of %s is %.2g, over the limit of %.2g", engine, got, limit)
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
