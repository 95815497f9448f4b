package runtime

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheRuntimesOwnPTXAssembles(t *testing.T) {
	if _, err := exec.LookPath("ptxas"); err != nil {
		t.Skip("ptxas is not installed")
	}
	command := exec.Command("ptxas", "-arch=sm_80", "--warning-as-error", "-o", filepath.Join(t.TempDir(), "own.cubin"), "--input-as-string", ownPTX)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
