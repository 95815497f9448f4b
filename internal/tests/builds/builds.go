// Package builds sets up the tests that build generated code, which spend most of their time in Go's toolchain.
package builds

import (
	"errors"
	"log"
	"os"
	"testing"
)

// With -trimpath, Go's cache serves a package in whatever temporary folder it lies. The rest leave out what only a debugger reads.
const goFlags = " -trimpath -gcflags=./...=-dwarf=false -ldflags=-w"

// Variables names what Run sets in the environment.
var Variables = []string{"NETC_CACHE", "GOFLAGS", "GOGC"}

// Run runs a package's tests, which share a temporary cache for netc's builds, and returns the exit code.
func Run(m *testing.M) int {
	cache, err := os.MkdirTemp("", "netc-cache-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(cache)
	err = errors.Join(
		os.Setenv("NETC_CACHE", cache),
		os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+goFlags),
		os.Setenv("GOGC", "400"), // the tools' heaps are small, and short-lived
	)
	if err != nil {
		log.Print(err)
		return 1
	}
	return m.Run()
}
