// Package benchmarks measures generated matrix products against the processor's peak and against gonum,
// what a model adds to a program, and what it could gain from more threads.
package benchmarks
