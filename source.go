// Package netc holds the source of the runtime, which the netc command copies beside the code that it generates.
// The command itself is in cmd/netc.
package netc

import "embed"

// Source holds the folders of the runtime and of package images.
//
//go:embed runtime images/*.go
var Source embed.FS

// MPISource is the source of package mpi, which netc builds into a net only under mpirun.
//
//go:embed mpi/mpi.go
var MPISource []byte

// Module is the path of netc's Go module.
const Module = "github.com/netc/netc"
