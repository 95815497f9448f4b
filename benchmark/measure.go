package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/benchmark/internal/command"
	"github.com/netc/netc/benchmark/internal/engine"
	"github.com/netc/netc/benchmark/internal/report"
	"github.com/netc/netc/benchmark/internal/timing"
)

const (
	// Calls go round this many examples. With only one, netc would gain from the zeros of ReLU staying in place.
	examples = 64
	// Of so many calls the outputs are compared.
	compared = 4
	// How far a peer's outputs may be from netc's, in Euclidean distance relative to their length.
	tolerance = 1e-4
)

var batches = []int{1, examples}

// measure times a net on every engine, of which netc is the first, at each size of batch.
func (n net) measure(engines []engine.Engine) (report.Row, error) {
	row := report.Row{Net: n.name}
	dir, err := os.MkdirTemp("", "netc-benchmark")
	if err != nil {
		return row, err
	}
	defer os.RemoveAll(dir)
	onnx, err := n.export(dir)
	if err != nil {
		return row, err
	}
	for _, batch := range batches {
		job := n.job(batch)
		job.ONNX = onnx
		seconds, err := race(engines, job)
		if err != nil {
			return row, fmt.Errorf("batch of %d: %w", batch, err)
		}
		row.Seconds = append(row.Seconds, seconds)
	}
	return row, nil
}

// export has netc write the net and its weights as an ONNX file in dir.
func (n net) export(dir string) (path string, err error) {
	weights, path := filepath.Join(dir, "net.safetensors"), filepath.Join(dir, "net.onnx")
	var content bytes.Buffer
	if err := n.generated.WriteWeights(&content); err != nil {
		return "", err
	}
	if err := os.WriteFile(weights, content.Bytes(), 0o600); err != nil {
		return "", err
	}
	return path, command.Netc("export", n.source, "--weights", weights, "-o", path)
}

// job cuts the same random examples into batches of any size.
func (n net) job(batch int) engine.Job {
	random, length := rand.New(rand.NewPCG(1, 1)), n.generated.InputLen()
	values := make([]float32, examples*length)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return engine.Job{Generated: n.generated, Batch: batch, Inputs: slices.Collect(slices.Chunk(values, batch*length))}
}

// race checks that the engines agree, which also warms them up, and then returns the seconds of each one's call.
func race(engines []engine.Engine, job engine.Job) (seconds []float64, err error) {
	var (
		turns []timing.Turn
		want  []float64
	)
	for _, e := range engines {
		session, failure := e.Open(job)
		if failure != nil {
			return nil, fmt.Errorf("%s: %w", e.Name(), failure)
		}
		defer func() { err = errors.Join(err, session.Close()) }()
		got, failure := outputs(session, min(len(job.Inputs), compared))
		if want == nil {
			want = got
		}
		if failure == nil {
			failure = compare(got, want)
		}
		if failure != nil {
			return nil, fmt.Errorf("%s: %w", e.Name(), failure)
		}
		turns = append(turns, cycle(session, len(job.Inputs)).Turn)
	}
	return timing.Seconds(turns)
}

// cycle goes round a session's inputs.
func cycle(session engine.Session, inputs int) timing.Call {
	return func(count int) error { return session.Run(count % inputs) }
}

// outputs returns the predictions for the first few inputs, end to end.
func outputs(session engine.Session, inputs int) (all []float64, err error) {
	for i := range inputs {
		if err := session.Run(i); err != nil {
			return nil, err
		}
		output, err := session.Output()
		if err != nil {
			return nil, err
		}
		for _, value := range output {
			all = append(all, float64(value))
		}
	}
	return all, nil
}

// compare also fails for NaN, and for outputs that are all 0.
func compare(got, want []float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("it gives %d values, and netc %d", len(got), len(want))
	}
	difference := floats.Distance(got, want, 2) / floats.Norm(want, 2)
	if difference <= tolerance {
		return nil
	}
	return fmt.Errorf("its outputs differ from netc's by %.2g of their length", difference)
}
