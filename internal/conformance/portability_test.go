package conformance

import (
	"os/exec"
	"testing"
)

// TestEveryMachineGeneratesTheSame builds packages here, and has netc on the chosen platform check that they are fresh.
func TestEveryMachineGeneratesTheSame(t *testing.T) {
	if chosen.targets == nil {
		t.Skip("needs -platform")
	}
	t.Parallel()
	nets := []string{"testdata/folded.net", "testdata/fitted/model.net", "testdata/served/model.net", architecture("resnet18")}
	netc := func(p platform, args ...string) {
		command := exec.CommandContext(t.Context(), "go", append([]string{"run", "../../cmd/netc"}, args...)...)
		command.Env = p.goEnvironment()
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", args[1], err, output)
		}
	}
	for _, net := range nets {
		build := []string{"build", net, "-o", t.TempDir(), "--runtime", module + "/runtime"}
		netc(platform{}, build...)
		netc(chosen, append(build, "--check")...)
	}
}
