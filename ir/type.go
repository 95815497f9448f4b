package ir

// Type is the element type of a tensor.
type Type uint8

// The element types.
const (
	Float Type = iota
	Int
	Bool
	Int64
)

var types = [...]struct {
	name string
	size int
}{
	Float: {"float", 4},
	Int:   {"int", 4},
	Bool:  {"bool", 4},
	Int64: {"int64", 8},
}

// ExactIntegers is the magnitude up to which a Float holds every integer.
const ExactIntegers = 1 << 24

// String returns the type's name.
func (t Type) String() string { return types[t].name }

// Size returns the bytes that an element takes in memory.
func (t Type) Size() int { return types[t].size }

// Bytes returns the size of the node's elements, with each run-time axis at its Size.
func (n *Node) Bytes() int { return n.Shape.Len() * n.Type.Size() }

// ExampleBytes is Bytes for one example.
func (n *Node) ExampleBytes() int { return n.Shape.Example().Len() * n.Type.Size() }
