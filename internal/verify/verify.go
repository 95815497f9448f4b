// Package verify checks a user's net: its generated code against the interpreter on every target of this machine,
// and the interpreter's gradients against finite differences.
package verify

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/conformance"
	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/ir"
)

// Options says what a net is tried on.
type Options struct {
	Weights      map[*ir.Variable][]float32
	AreUntrained bool // Weights are only the means of the starting values
	Seed         uint64
}

// Model tries a net on random examples.
func Model(model *ir.Model, o Options) (Report, error) {
	t := newTrial(model, o)
	probes := []probe{t.predictionProbe("Predict", 1), t.predictionProbe("PredictBatch", batch)}
	if model.Stream != nil {
		probes = append(probes, t.streamProbe())
	}
	if model.Training != nil {
		probes = append(probes, t.gradientProbe())
	}
	answers, err := t.run(probes)
	if err != nil {
		return nil, err
	}
	var report Report
	for i, p := range probes {
		report = append(report, t.judge(p, answers[i])...)
	}
	if model.Training != nil {
		report = append(report, t.checkSlopes())
	}
	return report, nil
}

// probe is one use of the generated package, and what the interpreter makes of it.
type probe struct {
	name      string
	runner    string // the Go expression for its driver.Runner
	batch     int
	tolerance float64
	tensors   []string // the names of what it gives
	arePeers  bool     // those after the first are on one scale
	got       func(driver.Result) [][]float64
	want      func(weights values) [][]float64
}

func (t *trial) predictionProbe(name string, count int) probe {
	p := probe{name: name, runner: "driver.Outputs[model.Input, model.Output](model.Read)", batch: count, tolerance: valueTolerance}
	for _, output := range t.Outputs {
		p.tensors = append(p.tensors, output.To.Name)
	}
	p.got = func(r driver.Result) [][]float64 { return t.decode(r.Outputs) }
	p.want = func(weights values) [][]float64 {
		return evaluate(t.interpreter(0, count, weights), ir.Program{{Assigns: t.Outputs}}.Roots())
	}
	return p
}

func (t *trial) streamProbe() probe {
	p := t.predictionProbe("Stream", batch)
	p.runner = "driver.StreamOutputs[model.Input, model.Output](model.Read, (*model.Model).NewStream)"
	p.want = func(weights values) [][]float64 {
		given, outputs := values{}, make([][]float64, len(t.Outputs))
		maps.Copy(given, weights)
		for _, v := range t.Stream.State {
			given[v] = make([]float64, v.Shape.Len())
		}
		for example := range batch {
			in := t.interpreter(example, 1, given)
			for k, output := range t.Stream.Outputs {
				outputs[k] = slices.Concat(outputs[k], in.Value(output.Value))
			}
			for k, next := range t.Stream.Next {
				given[t.Stream.State[k]] = in.Value(next.Value)
			}
		}
		return outputs
	}
	return p
}

func evaluate(in *ir.Interpreter, nodes []*ir.Node) [][]float64 {
	results := make([][]float64, len(nodes))
	for i, n := range nodes {
		results[i] = in.Value(n)
	}
	return results
}

// run builds the net into a program, and returns for each probe what each target answers.
func (t *trial) run(probes []probe) ([][]driver.Result, error) {
	const driverDir = "internal/conformance/"
	var runners []string
	var requests bytes.Buffer
	encoder := gob.NewEncoder(&requests)
	for _, p := range probes {
		if err := encoder.Encode(t.request(p.batch)); err != nil {
			return nil, err
		}
		runners = append(runners, p.runner)
	}
	files := []codegen.File{{Name: "main.go", Data: fmt.Appendf(nil, "package main\nimport (%q; %q)\nfunc main() { driver.Main(%s) }\n",
		netc.Module+"/"+driverDir+"driver", netc.Module+"/model", strings.Join(runners, ", "))}}
	names, _ := fs.Glob(conformance.Driver, "driver/*.go") // the pattern is well formed
	for _, name := range names {
		source, err := conformance.Driver.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, codegen.File{Name: driverDir + name, Data: source})
	}
	output, err := engine.RunOnce(t.Model, files, requests.Bytes())
	answers, decoder := make([][]driver.Result, len(probes)), gob.NewDecoder(bytes.NewReader(output))
	for i := 0; err == nil && i < len(answers); i++ {
		err = decoder.Decode(&answers[i])
	}
	return answers, err
}
