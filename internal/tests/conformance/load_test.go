package conformance

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

var load = flag.Duration("load", 0, "how long a thousand goroutines keep calling one model")

// unguarded gives the workspace Go's own memory, which is freed, counted and watched by the race detector.
func (w workspace) unguarded() workspace {
	w.check(os.Remove(filepath.Join(w.dir, "runtime/guard_linux.go")))
	return w
}

func TestServing(t *testing.T) {
	t.Parallel()
	newWorkspace(t).unguarded().test("crowded", "testdata/crowded/model.net", "-load="+load.String())
}

// TestCallsAreShort bounds the work of each call into assembly, for which the garbage collector must wait.
func TestCallsAreShort(t *testing.T) {
	t.Parallel()
	const most = 12 << 20 // multiply-adds
	for _, name := range []string{"resnet18", "mobilenet", "alexnet", "autoencoder"} {
		plans := passes.Compile(compileFile(t, architecture(name)), &plan.CPU, nil)
		for _, p := range plans.All() {
			for _, stage := range p.Stages[1:] { // the first packs weights, in Go
				for _, step := range plan.Steps(stage.Body) {
					if work := workOfCall(step.Kernel); work > most {
						t.Errorf("%s: one call of %s is worth %d multiply-adds", name, step.Label, work)
					}
				}
			}
		}
	}
}

func workOfCall(k *plan.Kernel) int {
	if k == nil {
		return 0
	}
	work := int(k.Cost / plan.CPU.PerLane(plan.CPU.Arithmetic))
	for _, axis := range k.Axes {
		work *= axis.Span()
	}
	return work
}

// TestWeightsStayOutOfTheSource keeps the time to build a package from growing with its weights.
func TestWeightsStayOutOfTheSource(t *testing.T) {
	t.Parallel()
	sourceBytes := func(units int) (total int) {
		model := compile(t, fmt.Sprintf("net Wide { input x [%d]; target t [%[1]d]; output y = dense(x, %[1]d); loss mse(y, t) }", units))
		pkg, err := codegen.Generate(model, codegen.Options{Package: "wide", Runtime: module + "/runtime", Weights: "model.safetensors"})
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range pkg.Files {
			total += len(file.Data)
		}
		return total
	}
	if small, large := sourceBytes(512), sourceBytes(4096); large > 2*small {
		t.Errorf("1 MB of weights take %d bytes of source, and 64 MB take %d", small, large)
	}
}
