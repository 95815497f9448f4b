// Package benchmarks measures generated matrix products against the processor's peak and against gonum.
package benchmarks
