// Package mpi shares training among the processes that mpirun starts.
//
//	world, err := mpi.Join()
//	…
//	err = model.NewTrainer(m, model.WithPeers(world)).Fit(ctx, examples)
//	…
//	err = world.Leave()
//
// It calls the MPI library through cgo, so it has content only with the build tag mpi:
//
//	CC=mpicc go build -tags mpi
package mpi
