package conformance

import (
	"flag"
	"testing"
)

var (
	longRun = flag.Bool("long", false, "train every net of examples/architectures, and generate every net for every architecture, which takes minutes")
	pauses  = flag.Duration("pauses", 0, "how long to measure the collector's waits during each kind of call")
)

func architecture(name string) string { return "../../../examples/architectures/" + name + ".net" }

func TestSmallArchitectures(t *testing.T) {
	t.Parallel()
	conform(t, []*testCase{
		newCase(compileFile(t, architecture("lenet5")), 1, 3, 1),
		newCase(compileFile(t, architecture("autoencoder")), 1, 3, 1),
	})
}

// TestLargeArchitectures checks nets that are too much for the interpreter against their own finite differences.
func TestLargeArchitectures(t *testing.T) {
	if !*longRun {
		t.Skip("needs -long")
	}
	t.Parallel()
	for _, name := range []string{"resnet18", "mobilenet", "alexnet", "googlenet", "googlenet_bn", "densenet121"} {
		t.Run(name, func(t *testing.T) {
			newWorkspace(t).unguarded().test("architecture", architecture(name), "-pauses="+pauses.String())
		})
	}
}
