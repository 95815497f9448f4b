package tokens

// None stands for no token, and for no value in a table.
const None = -1

// Words is numbers of 32 bits, in little-endian order and at any alignment.
type Words string

// At returns the i'th word.
func (w Words) At(i int) uint32 {
	b := w[4*i : 4*i+4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

// DoubleWords is Words for 64 bits.
type DoubleWords string

func (w DoubleWords) at(i int) uint64 {
	b := w[8*i : 8*i+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// Strings is a list of strings.
type Strings struct {
	Starts Words // and the end of the last
	Text   string
}

func (s *Strings) at(i int32) string { return s.Text[s.Starts.At(int(i)):s.Starts.At(int(i)+1)] }

// RuneTable has a word for each character. Blocks of characters that have the same words share them.
type RuneTable struct {
	Blocks Words // where each starts among the Values
	Values Words
}

// BlockSize is the number of characters in a block of a RuneTable.
const BlockSize = 256

func (t *RuneTable) at(r rune) uint32 {
	return t.Values.At(int(t.Blocks.At(int(uint32(r)/BlockSize)) + uint32(r)%BlockSize))
}

// Trie maps strings to numbers. It is a double array whose first Node is the root.
type Trie DoubleWords

// Node is a prefix of some of a trie's keys. From its low bits up it holds its last byte plus 1, its base, and its value plus 1.
// Its children lie at its base plus their bytes. Only the leaves share a base, 0, so the byte alone proves a child.
type Node uint64

// The widths of a Node's fields.
const (
	LabelBits = 9
	BaseBits  = 32 - LabelBits
)

func (t Trie) root() Node { return Node(DoubleWords(t).at(0)) }

func (t Trie) child(parent Node, b byte) (child Node, exists bool) {
	child = Node(DoubleWords(t).at(int(uint32(parent)>>LabelBits) + int(b)))
	return child, child%(1<<LabelBits) == Node(b)+1
}

func (n Node) value() int32 { return int32(n>>32) - 1 }

// descend returns the node that a key leads to from another, or else a leaf with no value.
func (t Trie) descend(n Node, key []byte) Node {
	for _, b := range key {
		child, exists := t.child(n, b)
		if !exists {
			return 0
		}
		n = child
	}
	return n
}

func (t Trie) find(key []byte) int32 { return t.descend(t.root(), key).value() }

// longest returns the longest start of a text that leads from a node to a value. Its length is 0 if there is none.
func (t Trie) longest(n Node, text []byte) (value int32, length int) {
	for i, b := range text {
		child, exists := t.child(n, b)
		if !exists {
			break
		}
		if child.value() != None {
			value, length = child.value(), i+1
		}
		n = child
	}
	return value, length
}

// PairTable maps pairs of tokens or of characters to numbers, by open addressing. A slot is a PairKey joined
// to its value plus 1, or else 0. No run of slots wraps around.
type PairTable struct {
	Homes int // how many of the slots a search may start at
	Slots DoubleWords
}

// The widths of the parts of a PairTable's slot.
const (
	MemberBits = 21
	ValueBits  = 64 - 2*MemberBits
)

// PairKey returns the upper bits of a pair's slot.
func PairKey(left, right int32) uint64 {
	return (uint64(left)<<MemberBits | uint64(right)) << ValueBits
}

// Home returns the first slot that a key may be in.
func (t *PairTable) Home(key uint64) int {
	const golden = 0x9e3779b97f4a7c15
	return int(((key >> ValueBits * golden) >> 32) * uint64(t.Homes) >> 32)
}

func (t *PairTable) find(left, right int32) int32 {
	key := PairKey(left, right)
	for i := t.Home(key); ; i++ {
		if slot := t.Slots.at(i); slot == 0 || slot^key < 1<<ValueBits {
			return int32(slot%(1<<ValueBits)) - 1
		}
	}
}
