package tokenizer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/netc/netc/runtime/tokens"
)

var errCharsmap = errors.New("precompiled_charsmap is damaged")

// charsmap reads SentencePiece's table of replacements: the size of a trie, that trie as a double array of Darts,
// and strings that end in a zero byte.
type charsmap struct {
	units   tokens.Words
	strings []byte

	visits       int
	keys         map[string]int32
	replacements []string
}

// maxVisits is many times the prefixes of the published tables. A damaged one can have 2⁴⁰.
const maxVisits = 1 << 19

func compileCharsmap(content []byte) (tokens.Step, error) {
	if len(content) < 8 {
		return tokens.Step{}, errCharsmap
	}
	size := binary.LittleEndian.Uint32(content)
	rest := content[4:]
	if size < 4 || uint64(size) > uint64(len(rest)) {
		return tokens.Step{}, errCharsmap
	}
	m := charsmap{units: tokens.Words(rest[:size]), strings: rest[size:], keys: map[string]int32{}}
	if err := m.collect(0, ""); err != nil {
		return tokens.Step{}, err
	}
	return tokens.Step{Op: tokens.MapGraphemes, Pattern: graphemePattern(), Trie: newTrie(m.keys), Strings: newStrings(m.replacements)}, nil
}

// unit returns one of the array's, or past its end a leaf that points nowhere.
func (m *charsmap) unit(at uint32) uint32 {
	if at >= uint32(len(m.units)/4) {
		return 1<<32 - 1
	}
	return m.units.At(int(at))
}

// collect notes the keys below a node that are short enough to be used. Of two where one starts the other, that is the shorter.
func (m *charsmap) collect(node uint32, key string) error {
	const hasLeaf, isFar, isLeaf = 1 << 8, 1 << 9, 1 << 31
	m.visits++
	if m.visits > maxVisits {
		return errCharsmap
	}
	unit := m.unit(node)
	offset := unit >> 10
	if unit&isFar != 0 {
		offset <<= 8
	}
	base := node ^ offset
	if unit&hasLeaf != 0 && key != "" {
		start := min(int(m.unit(base)&^isLeaf), len(m.strings))
		replacement, _, isEnded := bytes.Cut(m.strings[start:], []byte{0})
		if !isEnded || !utf8.Valid(replacement) {
			return errCharsmap
		}
		m.keys[key] = int32(len(m.replacements))
		m.replacements = append(m.replacements, string(replacement))
		return nil
	}
	for label := uint32(1); label < alphabet && len(key) < tokens.LongestKey; label++ {
		if m.unit(base^label)&(isLeaf|0xff) != label {
			continue
		}
		if err := m.collect(base^label, key+string([]byte{byte(label)})); err != nil {
			return err
		}
	}
	return nil
}

// graphemePattern matches an extended grapheme cluster. It leaves flags and Hangul syllables in parts, which have no replacements.
// The library keeps its classes to itself, so each is found by how its members behave.
func graphemePattern() tokens.Pattern {
	const consonant, virama, emoji, joiner = "क", "\u094d", "😀", "\u200d"
	isOne := func(text string) bool { return graphemes.FromString(text).First() == text }
	var control, prepends, attaches, extends, pictures, consonants, linkers, inConjuncts runeSet
	for r := range listed("0-D7FF F900-1FFFF E0000-E0FFF") { // the other characters are all ordinary
		s := string(r)
		switch {
		case isOne("a" + s):
			attaches[r] = true
			extends[r] = isOne(emoji + s + joiner + emoji)
			linkers[r] = isOne(consonant + s + consonant)
			inConjuncts[r] = isOne(consonant + virama + s + consonant)
		case !isOne(s + joiner):
			control[r] = true
		default:
			prepends[r] = isOne(s + "a")
			pictures[r] = isOne(emoji + joiner + s)
			consonants[r] = isOne(consonant + virama + s)
		}
	}
	return builtIn(`\r\n|[%[1]s]|[%[2]s]*(?:[%[5]s](?:[%[4]s]*\x{200d}[%[5]s])*|[%[6]s](?:[%[8]s]*[%[7]s][%[8]s]*[%[6]s])*|[^%[1]s])[%[3]s]*`,
		&control, &prepends, &attaches, &extends, &pictures, &consonants, &linkers, &inConjuncts)
}
