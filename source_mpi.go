package netc

import _ "embed"

// MPISource is the source of package mpi, which netc builds into a net only under mpirun.
//
//go:embed mpi/mpi.go
var MPISource []byte
