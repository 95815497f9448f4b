package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/tests/builds"
)

func TestMain(m *testing.M) {
	testscript.Main(building{m}, map[string]func(){"netc": main})
}

// building is the tests, with the set-up that the program must not have when it runs as netc.
type building struct{ *testing.M }

func (b building) Run() int { return builds.Run(b.M) }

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
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                scriptCommands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("GOPROXY", "off")
			env.Setenv("EXAMPLES", examples)
			for _, name := range builds.Variables {
				env.Setenv(name, os.Getenv(name))
			}
			return nil
		},
	})
}

// TestExamplesInHelpAreAccepted stops short of running them, for which they would need their files.
func TestExamplesInHelpAreAccepted(t *testing.T) {
	for _, command := range append(rootCommand().Commands(), rootCommand()) {
		if command.Name() == "help" || command.Name() == "completion" {
			continue
		}
		for line := range strings.SplitSeq(command.Example, "\n") {
			words := strings.Fields(regexp.MustCompile(`[#|>].*`).ReplaceAllString(line, ""))
			if len(words) < 2 {
				t.Fatalf("the help of %s has no example", command.Name())
			}
			root := rootCommand()
			for _, each := range root.Commands() {
				each.RunE = func(*cobra.Command, []string) error { return nil }
			}
			root.SetArgs(words[1:])
			if err := root.Execute(); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}
