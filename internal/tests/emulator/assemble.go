package emulator

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Assemble fails the test if NVIDIA's assembler refuses the module, or warns of it, and returns its report of
// registers and spills. Without ptxas the report is empty, and the rest of the test still runs.
func Assemble(t testing.TB, text string) (report string) {
	t.Helper()
	ptxas, err := exec.LookPath("ptxas")
	if err != nil {
		t.Log("ptxas is not installed, so the PTX is not assembled")
		return ""
	}
	source := filepath.Join(t.TempDir(), "module.ptx")
	err = os.WriteFile(source, []byte(text), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(ptxas, "--gpu-name", "sm_80", "--warning-as-error", "--verbose", "-o", source+".cubin", source).CombinedOutput()
	if err != nil {
		t.Fatalf("ptxas: %v\n%s", err, output)
	}
	return string(output)
}
