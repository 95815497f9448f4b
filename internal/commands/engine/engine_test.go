package engine

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	netcrt "github.com/netc/netc/runtime"
)

// offsetNet learns b in y = x + b by gradient descent on the squared error, with y a class.
func offsetNet() *ir.Model {
	x := &ir.Variable{Name: "x", Role: ir.Input, Shape: ir.Batched()}
	y := &ir.Variable{Name: "y", Role: ir.Target, Type: ir.Int, Classes: 10, Shape: ir.Batched()}
	b := &ir.Variable{Name: "b", Role: ir.Parameter}
	g := ir.NewGraph()
	guess := g.Apply(ir.Add, g.Read(x), g.Broadcast(g.Read(b), x.Shape))
	miss := g.Apply(ir.Sub, guess, g.Cast(g.Read(y), ir.Float))
	loss := g.Apply(ir.Div, g.ReduceAxes(ir.Sum, g.Apply(ir.Mul, miss, miss), 0), g.Read(ir.Examples))
	descent := g.Apply(ir.Mul, g.Read(ir.Rate), g.Read(&ir.Variable{Name: "b", Role: ir.Gradient, Like: b}))
	return &ir.Model{
		Name: "Offset", Inputs: []*ir.Variable{x}, Targets: []*ir.Variable{y}, Weights: []*ir.Variable{b}, Loss: loss,
		Outputs: []ir.Assign{
			{To: &ir.Variable{Name: "guess", Role: ir.Output, Shape: x.Shape}, Value: guess},
			{To: &ir.Variable{Name: "whole", Role: ir.Output, Type: ir.Int, Shape: x.Shape}, Value: g.Cast(guess, ir.Int)},
		},
		Training: &ir.Training{
			Loss: loss, Updates: []ir.Assign{{To: b, Value: g.Apply(ir.Sub, g.Read(b), descent)}}, Rate: 0.25, Batch: 2, Epochs: 1,
		},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lossWatcher measures the loss after every epoch.
type lossWatcher struct {
	*Engine
	rows   Stored
	losses []float32
}

func (w *lossWatcher) Record([]netcrt.Progress) {}

func (w *lossWatcher) Inspect(netcrt.Progress) (time.Duration, error) {
	loss, err := w.Loss(w.rows)
	w.losses = append(w.losses, loss)
	return 0, err
}

func TestEngine(t *testing.T) {
	model := offsetNet()
	e := must(Start(model, Options{}))
	defer e.Close()
	stored := must(e.Store(data.Set{
		{Variable: model.Inputs[0], Values: []float32{-3, 1}}, {Variable: model.Targets[0], Values: []float32{1, 5}},
	}))

	// Each step halves the distance of b from 4, and the engine answers requests between steps.
	w := &lossWatcher{Engine: e, rows: stored}
	must(0, e.Fit(t.Context(), stored, 1, wire.Plan{Epochs: 3, Batch: 2, Rate: 0.25}, w))
	if want := []float32{4, 1, 0.25}; !slices.Equal(w.losses, want) {
		t.Errorf("the losses after each epoch are %v, want %v", w.losses, want)
	}
	var outputs data.Set
	for batch, err := range e.Predictions(stored) {
		outputs = outputs.Append(must(batch, err))
	}
	if got, want := slices.Concat(outputs[0].Values, outputs[1].Values), []float32{0.5, 4.5, 0, 4}; !slices.Equal(got, want) {
		t.Errorf("predicted %v, want %v", got, want)
	}

	must(0, e.process.Process.Kill())
	if _, err := e.Weights(); err == nil || !strings.Contains(err.Error(), "ended early") {
		t.Errorf("a child that was killed gave the error %v", err)
	}
}

func TestPredictingBuildsNoTrainingAndNothingTwice(t *testing.T) {
	t.Setenv("NETC_CACHE", t.TempDir())
	model := offsetNet()
	child := func(o Options) string {
		e := must(Start(model, o))
		defer e.Close()
		return e.process.Path
	}
	canTrain := func(child string) bool { return bytes.Contains(must(os.ReadFile(child)), []byte("model.NewTrainer")) }

	predicting := child(Options{OnlyPredicts: true})
	whole := child(Options{})
	if canTrain(predicting) || !canTrain(whole) {
		t.Error("a child must have the code for training unless it only predicts")
	}
	must(0, os.Remove(predicting))
	if child(Options{OnlyPredicts: true}) != whole {
		t.Error("a child was built to predict, although the cache had one that can")
	}
}

func TestCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	cache := t.TempDir()
	for name, age := range map[string]time.Duration{"starting": 0, "recent": time.Hour, "older": 2 * time.Hour, "stale": 2 * keepUnused} {
		path, then := filepath.Join(cache, name), time.Now().Add(-age)
		must(0, errors.Join(os.WriteFile(path, make([]byte, 10), 0o600), os.Chtimes(path, then, then)))
	}
	for _, step := range []struct {
		limit int64
		left  int
	}{{100, 3}, {25, 2}, {0, 1}} {
		if trim(cache, step.limit); len(must(os.ReadDir(cache))) != step.left {
			t.Errorf("a limit of %d leaves %v", step.limit, must(os.ReadDir(cache)))
		}
	}
	must(os.Stat(filepath.Join(cache, "starting")))
}

func TestCacheMendsItsLibrary(t *testing.T) {
	work := must(newWorkFolder(t.TempDir()))
	defer work.remove()
	goMod := filepath.Join(work.cache, must(keepLibrary(work)), "go.mod")
	must(0, os.Remove(goMod))
	if must(keepLibrary(work)); !exists(goMod) {
		t.Error("a file that a cleaner of caches had removed was not written again")
	}
}

func TestCacheSweepsOnlyAbandonedWork(t *testing.T) {
	cache := t.TempDir()
	work := must(newWorkFolder(cache))
	if sweep(cache); !exists(work.dir) {
		t.Fatal("the folder of a build that is under way was removed")
	}
	must(0, work.lock.Unlock()) // as the system does when a process is killed
	if sweep(cache); exists(work.dir) {
		t.Error("the folder of a killed build is still there")
	}
}

func TestChildHasAsManyThreadsAsNetc(t *testing.T) {
	threads := runtime.NumCPU() + 1 // which the child would not choose by itself
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	model := must(elaborate.Source("model.net", []byte("net N { input x; output y = x + 1 }")))
	e := must(Start(model, Options{}))
	defer e.Close()
	timing, _, err := e.Bench(must(e.Store(must(data.ForPrediction(model).Noise(1, 1)))), 1, false)
	if must(timing, err).Threads != threads {
		t.Errorf("the child has %d threads, and netc %d", timing.Threads, threads)
	}
}

// Weights files record the digest, so it must stay that of each number and each length as a word.
func TestDigestTakesBytesAsWords(t *testing.T) {
	model := must(elaborate.Source("model.net", []byte("net N { input text [n <= 6] byte; output y = float(text) }")))
	e := must(Start(model, Options{}))
	defer e.Close()
	set := data.NewSet(model.Inputs)
	copy(set[0].AddRow([]int{2}), []float32{'h', 'i'})
	if got, want := must(e.Store(set)).Digest(), fmt.Sprintf("%.16x", sha256.Sum256(wire.Bytes([]int32{2, 'h', 'i'}))); got != want {
		t.Errorf("the digest is %s, not %s", got, want)
	}
}

func TestCacheIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("folders have no mode")
	}
	t.Setenv("NETC_CACHE", t.TempDir())
	must(0, os.Chmod(must(cacheDir()), 0o777))
	if _, err := Start(offsetNet(), Options{}); err == nil || !strings.Contains(err.Error(), "only you") {
		t.Errorf("a cache that others can write to gave the error %v", err)
	}
}

func TestCacheKeyFollowsTheModel(t *testing.T) {
	original := must(cacheKey(offsetNet(), variant{}))
	if must(cacheKey(offsetNet(), variant{})) != original {
		t.Error("equal models have different keys")
	}
	for name, change := range map[string]func(*ir.Model){
		"starting weight": func(m *ir.Model) { m.Weights[0].Init.Values = []float64{math.Pi} },
		"operation":       func(m *ir.Model) { m.Outputs[0].Value.Op = ir.Mul },
		"argument order":  func(m *ir.Model) { slices.Reverse(m.Training.Updates[0].Value.Args) },
		"rate":            func(m *ir.Model) { m.Training.Rate /= 2 },
		"no training":     func(m *ir.Model) { m.Training = nil },
	} {
		model := offsetNet()
		if change(model); must(cacheKey(model, variant{})) == original {
			t.Errorf("%s: the key stays the same", name)
		}
	}
}

func TestCacheKeyFollowsARecurrence(t *testing.T) {
	key := func(step string, bound int) string {
		source := fmt.Sprintf("net N { input x [n <= %d]; scan v in x { state h; y = h + v; update h = %s }; output y }", bound, step)
		return must(cacheKey(must(elaborate.Source("model.net", []byte(source))), variant{}))
	}
	if original := key("sin(y)", 9); key("sin(y)", 9) != original || key("cos(y)", 9) == original || key("sin(y)", 8) == original {
		t.Error("the key must change with the step and the bound, and with nothing else")
	}
}

func TestSlicesAndBytesSurviveTheWire(t *testing.T) {
	model := must(elaborate.Source("model.net", []byte(`net Echo {
		input key [3] byte, image [2, h <= 4, w <= 5, 2], k class(7), text [n <= 6] byte
		output a = float(key); output b = image; output c = float(k); output d = float(text)
	}`)))
	var sent, received data.Set
	for _, length := range []int{3, 1, 6, 5} {
		sent = sent.Append(must(data.ForPrediction(model).Noise(70, length)))
	}
	e := must(Start(model, Options{}))
	defer e.Close()
	for batch, err := range e.Predictions(must(e.Store(sent))) {
		received = received.Append(must(batch, err))
	}
	for i, column := range sent {
		if !slices.Equal(received[i].Values, column.Values) || !slices.Equal(received[i].Shape(279), column.Shape(279)) {
			t.Errorf("%s came back changed", column.Variable.Name)
		}
	}
}
