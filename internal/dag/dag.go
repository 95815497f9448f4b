// Package dag walks the graphs of expressions that import and export build.
package dag

// Ordered returns the roots and all that they need, each after its sources.
func Ordered[T comparable](roots []T, sources func(T) []T) []T {
	var ordered []T
	seen := map[T]bool{}
	var visit func([]T)
	visit = func(nodes []T) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n] = true
				visit(sources(n))
				ordered = append(ordered, n)
			}
		}
	}
	visit(roots)
	return ordered
}

// Uses counts how often each node is a root or the source of another.
func Uses[T comparable](roots []T, sources func(T) []T) map[T]int {
	uses := map[T]int{}
	for _, n := range Ordered(roots, sources) {
		for _, source := range sources(n) {
			uses[source]++
		}
	}
	for _, root := range roots {
		uses[root]++
	}
	return uses
}
