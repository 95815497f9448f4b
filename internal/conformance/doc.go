// Package conformance checks generated code, on every target that the machine has, against the
// reference interpreter. It holds only tests.
package conformance
