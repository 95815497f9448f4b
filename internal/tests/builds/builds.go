// Package builds sets up the tests that build generated code, which spend most of their time in Go's toolchain.
package builds

import (
	"errors"
	"log"
	"os"
	"runtime/debug"
	"strconv"
	"testing"
)

// goFlags change nothing that a program computes.
const goFlags = " -trimpath" + // so that Go's cache serves a package in whatever temporary folder it lies
	" '-gcflags=./...=-dwarf=false -c=1'" + // other tests keep the cores busy, so more threads would only add work
	" -ldflags=-w"

// gcPercent trades memory for time. The heaps of compilers and tests are small, and mostly garbage.
const gcPercent = 400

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
		os.Setenv("GOGC", strconv.Itoa(gcPercent)),
	)
	if err != nil {
		log.Print(err)
		return 1
	}
	debug.SetGCPercent(gcPercent)
	return m.Run()
}
