package benchmarks

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/passes/elaborate"
)

// BenchmarkFootprint builds testdata/footprint as a user would. It reports the size of the program that only predicts,
// and the medians of what the other measures in fresh processes.
func BenchmarkFootprint(b *testing.B) {
	dir := b.TempDir()
	check(b, os.CopyFS(dir, os.DirFS("testdata/footprint")))
	source := filepath.Join(dir, "model.net")
	untrained := untrainedWeights(b, source)
	check(b, os.WriteFile(weights.Beside(source), untrained, 0o644))
	run(b, dir, "go", "mod", "init", "footprint")
	run(b, ".", "go", "run", "../../../cmd/netc", "build", source)
	for _, program := range []string{"predict", "measure"} {
		run(b, dir, "go", "vet", "-tags", program)
		run(b, dir, "go", "build", "-tags", program, "-o", program+".exe")
	}

	samples := map[string][]float64{}
	for b.Loop() {
		for line := range bytes.Lines(run(b, dir, "./measure.exe")) {
			var figure float64
			var unit string
			_, err := fmt.Sscan(string(line), &figure, &unit)
			check(b, err)
			samples[unit] = append(samples[unit], figure)
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, figures := range samples {
		slices.Sort(figures)
		b.ReportMetric(figures[len(figures)/2], unit)
	}
	binary, err := os.Stat(filepath.Join(dir, "predict.exe"))
	check(b, err)
	b.ReportMetric(float64(len(untrained))/1e6, "MB-weights")
	b.ReportMetric(float64(int(binary.Size())-len(untrained))/1e6, "MB-binary-less-weights")
}

func untrainedWeights(b *testing.B, source string) []byte {
	model, err := elaborate.File(source)
	check(b, err)
	e, err := engine.Start(model, engine.Options{})
	check(b, err)
	defer e.Close()
	content, err := e.Weights()
	check(b, err)
	return content
}

func run(b *testing.B, dir, program string, args ...string) []byte {
	command := exec.Command(program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", command, err, output)
	}
	return output
}
