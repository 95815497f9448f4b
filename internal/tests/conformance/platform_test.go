package conformance

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/internal/commands/verify"
)

// platform is another way to build and run generated code. The compiler and the interpreter still run natively.
type platform struct {
	environment, flags string   // for the go command
	emulator           string   // the command that runs its programs, if any
	targets            []string // what the runtime must find there
}

var portable = []string{"portable"}

var platforms = map[string]platform{
	"arm64":  {environment: "GOARCH=arm64", emulator: "qemu-aarch64", targets: []string{"portable", "neon", "neondot", "neoni8mm"}},
	"arm":    {environment: "GOARCH=arm", emulator: "qemu-arm", targets: portable},
	"wasm":   {environment: "GOARCH=wasm GOOS=js GOTOOLCHAIN=go1.27.3", emulator: "go_js_wasm_exec", targets: []string{"portable", "wasm"}},
	"noavx2": {environment: "GOARCH=amd64", emulator: "qemu-x86_64 -cpu Opteron_G5", targets: portable}, // it has AVX and FMA
	"purego": {flags: "-tags=purego", targets: portable},
	"race":   {flags: "-tags=purego -race", targets: portable},
}

// chosen is the platform under test. Its zero value is this machine.
var chosen platform

func init() {
	names := slices.Sorted(maps.Keys(platforms))
	flag.Func("platform", fmt.Sprint("run generated code on one of ", names), func(name string) error {
		if chosen = platforms[name]; chosen.targets == nil {
			return fmt.Errorf("there are only %v", names)
		}
		return nil
	})
}

func (p platform) goEnvironment() []string {
	flags := fmt.Sprintf("GOFLAGS=%s %s '-exec=%s'", os.Getenv("GOFLAGS"), p.flags, p.emulator)
	return slices.Concat(os.Environ(), strings.Fields(p.environment), []string{flags, "GOWORK=off"})
}

// instructionSets returns the targets to generate code for, or nil for the usual ones.
func (p platform) instructionSets() []string {
	if slices.ContainsFunc(cpu.Assembly, func(t cpu.Target) bool { return t.Arch == p.arch() && t.IsOptional }) {
		return p.targets
	}
	return nil
}

// offers returns the Go with which a program that has no generated package turns an optional target on.
func (p platform) offers() (source string) {
	for _, t := range cpu.Assembly {
		if t.Arch == p.arch() && t.IsOptional {
			source += fmt.Sprintf("func init() { rt.Offer(rt.%s) }\n", t.Name)
		}
	}
	return source
}

// command runs a program that was built for the platform.
func (p platform) command(program string, args ...string) *exec.Cmd {
	words := slices.Concat(strings.Fields(p.emulator), []string{program}, args)
	command := exec.Command(words[0], words[1:]...)
	command.Env = append(os.Environ(), "GORACE=halt_on_error=1") // since nothing reads a child's exit status
	return command
}

// checkTargets keeps a run on the wrong processor from passing.
func (p platform) checkTargets(t *testing.T, runners []*verify.Runner) {
	var found []string
	for _, r := range runners {
		found = append(found, r.Target)
	}
	bases := slices.DeleteFunc(slices.Clone(p.targets), func(name string) bool { return codegen.SkillOf(name) != cpu.Plain }) // all that a model without bytes runs on
	if p.targets != nil && !slices.Equal(found, p.targets) && !slices.Equal(found, bases) {
		t.Errorf("the runtime offers the targets %v, not %v", found, p.targets)
	}
}
