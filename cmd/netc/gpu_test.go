//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/tests/emulator"
)

// on returns the session on a machine, without a network.
func (s session) on(m emulator.Machine) session {
	s.variables = append(emulator.Driver(s.T, m), "GOPROXY=off")
	return s
}

func TestCommandsOnAGPU(t *testing.T) {
	t.Parallel()
	const train, onData = "netc train model.net --data data.csv --epochs 5 --validation 0.25", " model.net --data data.csv --gpu"
	s := newSession(t).on(emulator.Machine{})
	s.run(train+" --out cpu.safetensors", "wrote")
	s.run(train+" --gpu", "wrote")
	s.compareWeights("cpu.safetensors", "model.safetensors")

	onCPU, err := s.command("netc eval model.net --data data.csv").Output()
	s.check(err)
	s.run("netc eval"+onData, string(onCPU[:len("loss 1.23")]))
	onCPU, err = s.command("netc run model.net --data data.csv").Output()
	s.check(err)
	s.run("netc run"+onData, string(onCPU[:len("z0\n0.123")]))
	s.run("netc bench --train --json"+onData, `"kind":"product"`)
	s.run("netc verify model.net --gpu", "gpu")
	s.run("netc run model.net --data data.csv --precision tf32", "--precision is only for use with --gpu")
	s.run("netc run --precision half"+onData, "must be float32, tf32 or bfloat16")

	for _, command := range []string{"train", "eval", "run", "bench"} {
		s.on(emulator.Machine{Capability: 70}).run("netc "+command+onData, "is too old")
	}
	s.on(emulator.Machine{Cards: -1}).run("netc verify model.net --gpu", "finds no GPU")

	s.run("netc train --rate 1e38"+onData, "the first layer to give such values is")

	s.stop("netc train"+onData, syscall.SIGINT, func() bool { return true })
	s.run("netc train model.net --data data.csv --resume", "resuming from model.safetensors.checkpoint")
}

func TestBuildForAGPU(t *testing.T) {
	t.Parallel()
	s := newSession(t).on(emulator.Machine{})
	sums, err := os.ReadFile("../../go.sum")
	s.check(err)
	s.write("go.sum", string(sums))
	s.write("go.mod", "module app\ngo 1.25.0\n")
	s.write("main.go", `package main

func main() {
	m := New(1)
	err := NewTrainer(m, WithGPU(DefaultGPU)).Calibrate([]Example{{}, {Input: Input{X: [1]float32{1}}}})
	if err == nil {
		err = m.UseGPU(0)
	}
	if err == nil {
		err = m.Predict(new(Input), new(Output))
	}
	if err != nil {
		panic(err)
	}
	println("predicted")
}`)
	const build = "netc build model.net --targets portable"
	s.run(build+" --gpu --precision bfloat16", "go get "+codegen.Purego+"@"+codegen.PuregoVersion)
	s.run(build+" --gpu --check", "out of date")
	s.check(s.command("go mod edit -require " + codegen.Purego + "@" + codegen.PuregoVersion).Run())
	s.run("env CGO_ENABLED=0 go build -o app", "")
	s.run("./app", "predicted")
	if _, err := exec.LookPath("nvidia-smi"); err != nil {
		s.run("env -u LD_LIBRARY_PATH ./app", "a GPU needs NVIDIA's driver, which was not found")
	}

	s.run(build, "removed netc_gpu.go")
	left, _ := filepath.Glob(filepath.Join(s.dir, "netc_gpu*"))
	if left != nil || bytes.Contains(s.read("internal/netcrt/runtime.go"), []byte("cuda")) {
		t.Errorf("a build without --gpu leaves code for one, in the runtime or in %s", strings.Join(left, ", "))
	}
}
