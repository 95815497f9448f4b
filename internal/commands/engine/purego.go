package engine

import (
	"bytes"
	"fmt"
	"os/exec"
	"runtime"

	"github.com/netc/netc/codegen"
)

const (
	puregoOldestGo = "1.25.0"

	// With these in its go.sum, a child needs no database of checksums.
	puregoSums = codegen.Purego + " " + codegen.PuregoVersion + " h1:OB+JLpdm7ioymhyA+6s5kbb/uOuYycAgL8NNTFc5MLg=\n" +
		codegen.Purego + " " + codegen.PuregoVersion + "/go.mod h1:DCHPP08djqhNSoTfImcnHYQRZmd0qhakvrozqaEYhGQ=\n"
)

func (v variant) needsPurego() bool { return v.gpu != nil && runtime.GOOS == "linux" }

// moduleFiles returns the go.mod of a child, with some directives, and its go.sum if it needs one.
func (v variant) moduleFiles(directives string) []codegen.File {
	if !v.needsPurego() {
		return []codegen.File{goMod(programPath, oldestGo, directives)}
	}
	directives += fmt.Sprintln("require", codegen.Purego, codegen.PuregoVersion)
	return []codegen.File{goMod(programPath, puregoOldestGo, directives), {Name: "go.sum", Data: []byte(puregoSums)}}
}

// fetchPurego makes sure that Go's cache has purego for the module in dir. It uses the network only if that does not.
func fetchPurego(dir string) error {
	command := exec.Command("go", "list", codegen.Purego)
	command.Dir = dir
	command.Env = append(command.Environ(), "GO111MODULE=on", "GOWORK=off", "GOFLAGS=-buildvcs=false")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("a GPU needs Go %s or later, and the module %s %s, which Go downloads once: %w\n%s",
			puregoOldestGo, codegen.Purego, codegen.PuregoVersion, err, bytes.TrimSpace(output))
	}
	return nil
}
