// Package benchmarks measures generated matrix products against the processor's peak and against gonum,
// and what a model adds to a program.
package benchmarks
