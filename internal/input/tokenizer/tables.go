package tokenizer

import (
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"unicode"

	"github.com/netc/netc/runtime/tokens"
)

// pack is the reverse of tokens.Open.
func pack(t *tokens.Tokenizer) string { return string(appendPacked(nil, reflect.ValueOf(*t))) }

func appendPacked(packed []byte, v reflect.Value) []byte {
	with := func(word int) []byte { return binary.LittleEndian.AppendUint32(packed, uint32(word)) }
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			packed = appendPacked(packed, field)
		}
		return packed
	case reflect.Slice:
		packed = with(v.Len())
		for _, element := range v.Seq2() {
			packed = appendPacked(packed, element)
		}
		return packed
	case reflect.String:
		return append(with(v.Len()), v.String()...)
	case reflect.Bool:
		if v.Bool() {
			return with(1)
		}
		return with(0)
	}
	return with(int(v.Int()))
}

func littleEndian[T uint32 | int32 | uint64 | float64](numbers []T) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, numbers) // they have a fixed size
	return string(raw)
}

func newStrings(list []string) tokens.Strings {
	starts := []uint32{0}
	var text []byte
	for _, s := range list {
		text = append(text, s...)
		starts = append(starts, uint32(len(text)))
	}
	return tokens.Strings{Starts: tokens.Words(littleEndian(starts)), Text: string(text)}
}

// runeWords has a word for each character.
type runeWords [unicode.MaxRune + 1]uint32

func (w *runeWords) table() tokens.RuneTable {
	var blocks, values []uint32
	starts := map[[tokens.BlockSize]uint32]uint32{}
	for chunk := range slices.Chunk(w[:], tokens.BlockSize) {
		block := [tokens.BlockSize]uint32(chunk)
		if _, isKnown := starts[block]; !isKnown {
			starts[block] = uint32(len(values))
			values = append(values, chunk...)
		}
		blocks = append(blocks, starts[block])
	}
	return tokens.RuneTable{Blocks: tokens.Words(littleEndian(blocks)), Values: tokens.Words(littleEndian(values))}
}

type pairEntry struct{ left, right, value int32 }

// newPairTable keeps the last of several values for a pair. Half of its slots are empty, so a search that fails is short.
func newPairTable(entries []pairEntry) tokens.PairTable {
	table := tokens.PairTable{Homes: 2*len(entries) + 1}
	slots := make([]uint64, table.Homes+1)
	for _, e := range entries {
		key := tokens.PairKey(e.left, e.right)
		i := table.Home(key)
		for slots[i] != 0 && slots[i]>>tokens.ValueBits != key>>tokens.ValueBits {
			i++
		}
		slots[i] = key | uint64(e.value+1)
		if i == len(slots)-1 {
			slots = append(slots, 0)
		}
	}
	table.Slots = tokens.DoubleWords(littleEndian(slots))
	return table
}

// maxKeyBytes bounds the keys of a trie together, so that its bases fit their field even if it is not full.
const maxKeyBytes = 1 << tokens.BaseBits * 3 / 4

// trieBuilder puts the children of each node at the first base that has room.
type trieBuilder struct {
	values    map[string]int32
	nodes     []uint64
	isBase    []bool
	firstFree int
}

const alphabet = 256

func newTrie(values map[string]int32) tokens.Trie {
	b := trieBuilder{values: values, nodes: make([]uint64, alphabet), isBase: make([]bool, alphabet), firstFree: 1}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(key string) bool { return key == "" })
	b.fill(0, keys, 0)
	return tokens.Trie(littleEndian(b.nodes))
}

// fill completes the node for the first bytes of some sorted keys, in which they agree, and all below it.
func (b *trieBuilder) fill(node int, keys []string, depth int) {
	if len(keys) > 0 && len(keys[0]) == depth {
		b.nodes[node] |= uint64(b.values[keys[0]]+1) << 32
		keys = keys[1:]
	}
	if len(keys) == 0 {
		return
	}
	var labels, starts []int
	for i, key := range keys {
		if i == 0 || key[depth] != keys[i-1][depth] {
			labels = append(labels, int(key[depth]))
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(keys))
	base := b.reserve(labels)
	b.nodes[node] |= uint64(base) << tokens.LabelBits
	for i, label := range labels {
		b.fill(base+label, keys[starts[i]:starts[i+1]], depth+1)
	}
}

// reserve returns a new base, with a labelled node for each child.
func (b *trieBuilder) reserve(labels []int) (base int) {
	const horizon = 2 * alphabet // holes further from the end than this are given up
	b.firstFree = max(b.firstFree, len(b.nodes)-horizon)
	for b.firstFree < len(b.nodes) && b.nodes[b.firstFree] != 0 {
		b.firstFree++
	}
	isTaken := func(label int) bool { return b.nodes[base+label] != 0 }
	for base = max(b.firstFree-labels[0], 1); ; base++ {
		for len(b.nodes) < base+alphabet {
			b.nodes = append(b.nodes, 0)
			b.isBase = append(b.isBase, false)
		}
		if !b.isBase[base] && !slices.ContainsFunc(labels, isTaken) {
			break
		}
	}
	b.isBase[base] = true
	for _, label := range labels {
		b.nodes[base+label] = uint64(label + 1)
	}
	return base
}
