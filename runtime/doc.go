// Package runtime is what the packages that netc generates have in common: it picks the instruction set,
// runs kernels on one or more threads, and keeps weights and working memory.
//
// Programs need only [Target], [CurrentTarget] and [SetTarget]. The rest serves generated code, and may
// change with the compiler. The package uses nothing beyond the standard library of Go 1.22.
package runtime

// SupportsGeneratedCode2 is named by all generated code, so that code of another age fails to compile.
// If it is undefined, run netc build again.
const SupportsGeneratedCode2 = true
