package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"netc": main})
}

// TestScripts runs the sessions in testdata. They share Go's build cache with the test, and netc's with each other.
func TestScripts(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	netcCache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("GOPROXY", "off")
			env.Setenv("NETC_CACHE", netcCache)
			env.Setenv("EXAMPLES", examples)
			return nil
		},
	})
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, newCommand := range commands {
		if command := newCommand(); !strings.Contains(command.Example, "netc "+command.Name()) {
			t.Errorf("the help of %s has no example", command.Name())
		}
	}
}
