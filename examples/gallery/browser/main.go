// Command browser builds a page that reads drawn digits with WebAssembly, and serves it.
package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/examples/gallery/internal/serve"
)

func main() {
	flag.Parse()
	must.Succeed(build("site"))
	serve.Forever(http.FileServer(http.Dir("site")))
}

// build puts the compiled model beside the page, with the loader of the Go version that compiled it.
func build(site string) error {
	compile := exec.Command("go", "build", "-trimpath", "-o", filepath.Join(site, "main.wasm"), "./wasm")
	compile.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if messages, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, messages)
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env GOROOT: %w", err)
	}
	loader, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(site, "wasm_exec.js"), loader, 0o666)
}
