//go:build mpi

package mpi

/*
#include <mpi.h>

// MPI's handles are macros, which cgo cannot read.
static int join(int *rank, int *size, int *threading) {
	int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, threading);
	code = code ? code : MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	code = code ? code : MPI_Comm_rank(MPI_COMM_WORLD, rank);
	return code ? code : MPI_Comm_size(MPI_COMM_WORLD, size);
}

static int sum(float *values, int count) {
	return MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}
*/
import "C"

import (
	"errors"
	"math"
	"runtime"
	"unsafe"
)

// World is all the processes of a job. One goroutine at a time may use it.
type World struct {
	rank, size C.int
	sums       chan []float32 // for serve; closed to leave
	results    chan error
	hasLeft    bool
}

var errHasLeft = errors.New("MPI: this process has left the job")

// Join waits for the other processes. A program calls it once.
func Join() (*World, error) {
	w := &World{sums: make(chan []float32), results: make(chan error)}
	go w.serve()
	if err := <-w.results; err != nil {
		return nil, err
	}
	return w, nil
}

// serve makes every call of the library, which must end on the thread that started it, whereas goroutines move.
func (w *World) serve() {
	runtime.LockOSThread()
	var threading C.int
	err := check(C.join(&w.rank, &w.size, &threading))
	if err == nil && threading < C.MPI_THREAD_FUNNELED {
		err = errors.New("MPI: the library serves only programs of one thread, but Go has several")
	}
	w.results <- err
	if err != nil {
		return
	}
	for values := range w.sums {
		w.results <- check(C.sum((*C.float)(unsafe.SliceData(values)), C.int(len(values))))
	}
	w.results <- check(C.MPI_Finalize())
}

// Size returns how many processes there are.
func (w *World) Size() int { return int(w.size) }

// Rank returns which of them this is, from 0.
func (w *World) Rank() int { return int(w.rank) }

// Sum waits for every process to call it, and replaces each value with its sum over them.
func (w *World) Sum(values []float32) error {
	if len(values) > math.MaxInt32 {
		return errors.New("MPI: there are too many values for one sum")
	}
	if w.hasLeft {
		return errHasLeft
	}
	w.sums <- values
	return <-w.results
}

// Leave waits for every process to call it. A process that has failed should exit without it, so that mpirun ends the others.
func (w *World) Leave() error {
	if w.hasLeft {
		return errHasLeft
	}
	w.hasLeft = true
	close(w.sums)
	return <-w.results
}

func check(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length C.int
	C.MPI_Error_string(code, &text[0], &length)
	return errors.New("MPI: " + C.GoStringN(&text[0], length))
}
