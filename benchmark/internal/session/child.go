package session

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
)

// Opener starts a session on a model's inputs, which lie end to end.
type Opener func(input []byte) (Session, error)

// opened is a child's answer to its input. After that it answers the number of a phase with the seconds of a turn.
type opened struct {
	Output []float32
	Phases int
}

// Serve is the main function of a program that [Start] drives. The program times its own turns, so the pipes cost nothing.
func Serve(open Opener) {
	if err := serve(open, gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func serve(open Opener, requests *gob.Decoder, replies *gob.Encoder) error {
	var input []byte
	if err := requests.Decode(&input); err != nil {
		return err
	}
	s, err := open(input)
	if err != nil {
		return err
	}
	if err := replies.Encode(opened{s.Output, len(s.Turns)}); err != nil {
		return err
	}
	for {
		var phase int
		if err := requests.Decode(&phase); err != nil {
			return err
		}
		seconds, err := s.Turns[phase]()
		if err != nil {
			return err
		}
		if err := replies.Encode(seconds); err != nil {
			return err
		}
	}
}

// Start runs a program that calls [Serve], with this one's GOMAXPROCS.
func Start(program string, input []byte) (Session, error) {
	child := exec.Command(program)
	child.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)))
	child.Stderr = os.Stderr
	to, err := child.StdinPipe()
	if err != nil {
		return Session{}, err
	}
	from, err := child.StdoutPipe()
	if err != nil {
		return Session{}, err
	}
	if err := child.Start(); err != nil {
		return Session{}, err
	}
	requests, replies := gob.NewEncoder(to), gob.NewDecoder(from)
	stop := func() error { return errors.Join(to.Close(), child.Wait()) }

	var first opened
	if err := errors.Join(requests.Encode(input), replies.Decode(&first)); err != nil {
		return Session{}, errors.Join(err, stop())
	}
	s := Session{Output: first.Output, Close: stop}
	for phase := range first.Phases {
		s.Turns = append(s.Turns, func() (seconds float64, err error) {
			err = errors.Join(requests.Encode(phase), replies.Decode(&seconds))
			return seconds, err
		})
	}
	return s, nil
}
