// Package emulator interprets the PTX that netc emits, so that tests need no GPU.
//
// It is stricter than a card. These are errors that name the instruction and the thread:
//   - an address outside its allocation or shared variable, or not aligned to its access;
//   - a read of a register or of memory that was never written;
//   - two threads that touch one place with nothing to order them, unless both read or both store the same value.
//     Lanes of a warp count as separate threads, and so do kernels of a graph with no path between them;
//   - a use of shared memory that a cp.async may still be filling;
//   - a barrier, or an instruction of a whole warp, that only some threads reach.
//
// Blocks run one after another in a shuffled order. There are no atomics, so no two may share what they write.
// Approximate instructions err by as much as the PTX ISA allows, and tensor cores round towards zero.
//
// An instruction is a row of the table in table.go, filled by the file for its family.
package emulator
