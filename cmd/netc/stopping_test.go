//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/netc/netc/runtime/safetensors"
)

// session is a folder with a small net and its data.
type session struct {
	*testing.T
	dir       string
	variables []string // of the environment
}

func newSession(t *testing.T) session {
	s, rows := session{T: t, dir: t.TempDir()}, "x,y\n"
	for i := range 12 {
		rows += fmt.Sprintln(i, ",", i*i%7)
	}
	s.write("data.csv", rows)
	s.write("model.net", `net N {
		input x [1]; target y [1]
		output z = x |> standardise |> dense(4) |> tanh |> dense(1)
		loss mse(z, y)
		train adam(rate: 0.01), batch: 4, epochs: 4000, schedule: cosine_decay
	}`)
	return s
}

func (s session) check(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s session) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	command := exec.CommandContext(s.Context(), words[0], words[1:]...)
	command.Dir = s.dir
	command.Env = append(command.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	command.Env = append(command.Env, s.variables...)
	return command
}

// run wants a command's output to have some text in it.
func (s session) run(line, want string) {
	s.Helper()
	if output, err := s.command(line).CombinedOutput(); !bytes.Contains(output, []byte(want)) {
		s.Fatalf("%s: %v; want %q in\n%.1000s", line, err, want, output)
	}
}

func (s session) write(name, text string) {
	s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

func (s session) read(name string) []byte {
	content, _ := os.ReadFile(filepath.Join(s.dir, name))
	return content
}

// stop signals a command's process group, as a terminal does, once it has printed an epoch and isReady says so.
// The run cannot end first, since it prints more than is read.
func (s session) stop(line string, signal syscall.Signal, isReady func() bool) {
	command := s.command(line)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := command.StdoutPipe()
	s.check(err)
	s.check(command.Start())
	for lines := bufio.NewScanner(pipe); lines.Scan() && (!strings.HasPrefix(lines.Text(), "epoch") || !isReady()); {
		time.Sleep(time.Millisecond)
	}
	s.check(syscall.Kill(-command.Process.Pid, signal))
	_, _ = io.Copy(io.Discard, pipe)
	_ = command.Wait() // which fails, as the code shows
	if code := command.ProcessState.ExitCode(); code != signalled+int(signal) && (signal != syscall.SIGKILL || code == 0) {
		s.Fatalf("%s ended with %d after %v", line, code, signal)
	}
}

func TestAStoppedRunResumes(t *testing.T) {
	t.Parallel()
	const train, weights, checkpoint = "netc train model.net --data data.csv --holdout 0.2", "model.safetensors", "model.safetensors.checkpoint"
	s := newSession(t)
	s.run(train+" --resume --out unbroken.safetensors", "starts from the beginning")
	s.run(train+" --epochs 1", "wrote")
	earlier := s.read(weights)

	s.stop(train, syscall.SIGINT, func() bool { return true })
	first := s.read(checkpoint)
	s.run(train+" --resume --rate 0.02", "it was made with rate 0.01, not 0.02")
	s.run(train+" --resume --from unbroken.safetensors", "it was made with other starting weights")
	s.stop(train+" --resume", syscall.SIGKILL, func() bool { return !bytes.Equal(first, s.read(checkpoint)) })
	if first == nil || !bytes.Equal(earlier, s.read(weights)) {
		t.Fatal("a stopped run left no checkpoint, or changed the earlier weights")
	}
	s.run(train+" --resume", "resuming from "+checkpoint)
	if !bytes.Equal(s.read(weights), s.read("unbroken.safetensors")) || s.read(checkpoint) != nil {
		t.Error("the weights differ from an unbroken run's, or the checkpoint is still there")
	}

	s.check(os.WriteFile(filepath.Join(s.dir, checkpoint), first, 0o600))
	if s.run(train+" --epochs 1", "is now "+checkpoint+".~1~"); !bytes.Equal(first, s.read(checkpoint+".~1~")) {
		t.Error("a new run destroyed the checkpoint of another")
	}
}

func TestASecondRunIsRefused(t *testing.T) {
	t.Parallel()
	const train = "netc train model.net --data data.csv"
	s := newSession(t)
	s.stop(train, syscall.SIGKILL, func() bool {
		s.run(train+" --epochs 1", "another netc train is writing model.safetensors")
		s.run(train+" --epochs 1 --out other.safetensors", "wrote")
		return true
	})
	s.run(train+" --epochs 1", "wrote")
	if locks, _ := filepath.Glob(filepath.Join(s.dir, "*.lock")); locks != nil {
		t.Errorf("the runs left %v", locks)
	}
}

func TestTwoRanksMatchTheDoubledBatch(t *testing.T) {
	t.Parallel()
	if version, _ := exec.Command("mpicc", "--showme:version").Output(); !bytes.Contains(version, []byte("Open MPI")) {
		t.Skip("Open MPI is not installed")
	}
	const train = "netc train model.net --data data.csv --epochs 20 --validation 0.25"
	s := newSession(t)
	s.run(train+" --batch 4 --out one.safetensors", "wrote")
	s.run("mpirun --oversubscribe --mca mpi_yield_when_idle 1 -n 2 "+train+" --batch 2 --out two.safetensors", "wrote")
	s.compareWeights("one.safetensors", "two.safetensors")
}

// compareWeights wants two files to differ only by rounding.
func (s session) compareWeights(first, second string) {
	s.Helper()
	one, err := safetensors.Parse(s.read(first))
	s.check(err)
	two, err := safetensors.Parse(s.read(second))
	s.check(err)
	for k, tensor := range one.Tensors {
		for i := range len(tensor.Data) / 4 {
			if a, b := tensor.At(i), two.Tensors[k].At(i); math.Abs(a-b) > 1e-5 {
				s.Errorf("%s has %v in %s, but %v in %s", tensor.Name, a, first, b, second)
			}
		}
	}
}
