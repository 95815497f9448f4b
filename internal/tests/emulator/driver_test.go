package emulator_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc/internal/tests/emulator"
)

// headerFolder finds cuda.h in the toolkit that ptxas belongs to.
func headerFolder(t *testing.T) string {
	t.Helper()
	ptxas, err := exec.LookPath("ptxas")
	if err != nil {
		t.Skip("ptxas is not installed")
	}
	headers, err := filepath.Glob(filepath.Join(filepath.Dir(ptxas), "../targets/*/include/cuda.h"))
	check(t, err)
	if len(headers) == 0 {
		t.Skip("cuda.h is not installed")
	}
	return filepath.Dir(headers[0])
}

func TestDriverAgreesWithItsHeader(t *testing.T) {
	client := filepath.Join(t.TempDir(), "client")
	output, err := exec.Command("gcc", "-Wall", "-Werror", "-pthread", "-I", headerFolder(t), "-o", client,
		"testdata/client.c", emulator.Library(t)).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	machine := emulator.Machine{Cards: 2, Capability: 86, Memory: 1000, DriverVersion: 12040, CallLog: client + ".log"}
	command := exec.Command(client)
	command.Env = append(command.Environ(), emulator.Driver(t, machine)...)
	output, err = command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "stray address") {
		t.Fatalf("%v\n%s", err, output)
	}
	if got := countCalls(t, machine, "cuGraphLaunch"); got != 2 {
		t.Errorf("the log has %d launches of graphs, want 2", got)
	}
}

// This takes the way to a real card, through purego and the runtime, as far as the emulated driver.
func TestCardWorksThroughTheDriver(t *testing.T) {
	machine := emulator.Machine{CallLog: filepath.Join(t.TempDir(), "calls")}
	command := exec.Command(os.Args[0], "-test.run", "Instructions|MatrixProducts")
	command.Env = append(command.Environ(), emulator.Driver(t, machine)...)
	command.Env = append(command.Env, "NETC_TEST_GPU=driver", "PATH=")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if countCalls(t, machine, "cuGraphLaunch") == 0 {
		t.Error("nothing was launched through the driver")
	}
}

func countCalls(t *testing.T, machine emulator.Machine, function string) int {
	t.Helper()
	calls, err := os.ReadFile(machine.CallLog)
	check(t, err)
	return strings.Count(string(calls), function+"\n")
}
