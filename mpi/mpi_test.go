package mpi

import (
	"os/exec"
	"testing"
)

func TestAllCallsShareAThread(t *testing.T) {
	if _, err := exec.LookPath("mpicc"); err != nil {
		t.Skip("mpicc is not on the PATH")
	}
	command := exec.CommandContext(t.Context(), "go", "run", "-tags=mpi", "./testdata/threads")
	command.Env = append(command.Environ(), "CGO_ENABLED=1", "CC=mpicc", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
