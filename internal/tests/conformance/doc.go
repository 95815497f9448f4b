// Package conformance checks generated code, on every target that the machine has, against the reference
// interpreter and against what the manual promises. It holds only tests; package verify does the comparing.
package conformance
