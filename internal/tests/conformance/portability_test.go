package conformance

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// buildNetc builds the command for a platform, and returns a function that runs it there.
func buildNetc(t *testing.T, p platform, flags ...string) func(args ...string) {
	run := func(words ...string) {
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Env = p.goEnvironment()
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	netc := filepath.Join(t.TempDir(), "netc")
	run(slices.Concat([]string{"go", "build", "-o", netc}, flags, []string{"../../../cmd/netc"})...)
	return func(args ...string) { run(slices.Concat(strings.Fields(p.emulator), []string{netc}, args)...) }
}

// TestEveryMachineGeneratesTheSame builds packages here, and has netc on the chosen platform check that they are fresh.
func TestEveryMachineGeneratesTheSame(t *testing.T) {
	if chosen.targets == nil {
		t.Skip("needs -platform")
	}
	t.Parallel()
	// Each shares the packages that other tests compile for its platform.
	here, there := buildNetc(t, platform{}, "-trimpath=false"), buildNetc(t, chosen)
	for _, net := range []string{"testdata/folded.net", "testdata/fitted/model.net", "testdata/served/model.net", architecture("resnet18")} {
		build := []string{"build", net, "-o", t.TempDir(), "--runtime", module + "/runtime"}
		here(build...)
		there(append(build, "--check")...)
	}
}
