package conformance

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
)

// platform is another way to build and run generated code. The compiler and the interpreter still run natively.
type platform struct {
	environment []string
	targets     []string // what the runtime must find there
}

var platforms = map[string]platform{
	"arm64":  {[]string{"GOARCH=arm64", "GOFLAGS=-trimpath -exec=qemu-aarch64"}, []string{"portable", "neon"}},
	"purego": {[]string{"GOFLAGS=-tags=purego"}, []string{"portable"}},
	"race":   {[]string{"GOFLAGS=-tags=purego -race"}, []string{"portable"}},
	"arm":    {[]string{"GOARCH=arm", "GOFLAGS=-trimpath -exec=qemu-arm"}, []string{"portable"}},
	"wasm":   {[]string{"GOOS=js", "GOARCH=wasm", "GOFLAGS=-exec=go_js_wasm_exec"}, []string{"portable"}},
	// Piledriver has AVX and FMA, but no AVX2.
	"noavx2": {[]string{"GOARCH=amd64", "GOFLAGS='-exec=qemu-x86_64 -cpu Opteron_G5'"}, []string{"portable"}},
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
	return slices.Concat(os.Environ(), p.environment, []string{"GOWORK=off"})
}

// checkTargets keeps a run on the wrong processor from passing.
func (p platform) checkTargets(t *testing.T, found []string) {
	if p.targets != nil && !slices.Equal(found, p.targets) {
		t.Errorf("the runtime offers the targets %v, not %v", found, p.targets)
	}
}
