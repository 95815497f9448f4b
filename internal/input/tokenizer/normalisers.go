package tokenizer

import (
	"maps"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"

	"github.com/netc/netc/runtime/tokens"
)

func (c *compiler) addNormaliser(n *component) error {
	switch n.Type {
	case "NFD":
		c.add(decompose(norm.NFD)...)
	case "NFKD":
		c.add(decompose(norm.NFKD)...)
	case "NFC":
		c.add(append(decompose(norm.NFD), compose())...)
	case "NFKC":
		c.add(append(decompose(norm.NFKD), compose())...)
	case "BertNormalizer":
		c.addBertNormaliser(n)
	case "Lowercase":
		c.add(lowercase())
	case "StripAccents":
		c.add(newRuneMap().set(combiningMarks(), "").step())
	case "Nmt":
		c.add(newRuneMap().set(setOf("1-8 B E-1F 7F 8F 9F"), "").set(setOf("9-A C-D 1680 200B-200F 2028-2029 2581 FEFF FFFD"), " ").step())
	case "Prepend":
		c.add(tokens.Step{Op: tokens.Prepend, Text: n.Prepend})
	case "Strip":
		if n.StripLeft {
			c.add(tokens.Step{Op: tokens.TrimLeft})
		}
		if n.StripRight {
			c.add(tokens.Step{Op: tokens.TrimRight})
		}
	case "Replace":
		pattern, err := n.compilePattern()
		c.add(tokens.Step{Op: tokens.Replace, Pattern: pattern, Text: n.Content})
		return err
	case "Precompiled":
		step, err := compileCharsmap(n.Charsmap)
		c.add(step)
		return err
	default:
		return errUnknownType
	}
	return nil
}

func (c *compiler) addBertNormaliser(n *component) {
	first := newRuneMap()
	if n.HandleChineseChars {
		for r := range listed(bertIdeographs) {
			first.changes[r] = tokens.SpaceOut
		}
	}
	if n.CleanText {
		first.set(setOf(spaces).without("20"), " ").set(bertControls(), "")
	}
	c.add(first.step())
	last := newRuneMap()
	if n.Lowercase {
		last.setEach(lowerCase())
	}
	if n.StripAccents == nil && n.Lowercase || n.StripAccents != nil && *n.StripAccents {
		c.add(decompose(norm.NFD)...)
		last.set(bertAccents(), "")
	}
	c.add(last.step())
}

func lowercase() tokens.Step { return newRuneMap().setEach(lowerCase()).step() }

// runeMap builds a step that changes single characters.
type runeMap struct {
	changes runeWords
	strings []string
}

func newRuneMap() *runeMap { return new(runeMap) }

func (m *runeMap) changeTo(text string) tokens.Change {
	m.strings = append(m.strings, text)
	return tokens.FirstString + tokens.Change(len(m.strings)-1)
}

func (m *runeMap) set(characters *runeSet, to string) *runeMap {
	change := m.changeTo(to)
	for r := range characters.all {
		m.changes[r] = change
	}
	return m
}

func (m *runeMap) setEach(to map[rune]string) *runeMap {
	for _, r := range slices.Sorted(maps.Keys(to)) {
		m.changes[r] = m.changeTo(to[r])
	}
	return m
}

func (m *runeMap) step() tokens.Step {
	return tokens.Step{Op: tokens.MapRunes, Runes: m.changes.table(), Strings: newStrings(m.strings)}
}

// eachNormalised visits the characters that normal forms know. What a form does to a character never changes.
func eachNormalised(visit func(r rune, spelling string)) {
	rangetable.Visit(rangetable.Assigned("9.0.0"), func(r rune) {
		if utf8.ValidRune(r) {
			visit(r, string(r))
		}
	})
}

func decompose(form norm.Form) []tokens.Step {
	parts := newRuneMap()
	classes := new(runeWords)
	eachNormalised(func(r rune, spelling string) {
		if form.IsNormalString(spelling) {
			classes[r] = uint32(form.PropertiesString(spelling).CCC())
		} else {
			parts.changes[r] = parts.changeTo(form.String(spelling))
		}
	})
	return []tokens.Step{parts.step(), {Op: tokens.Reorder, Runes: classes.table()}}
}

func compose() tokens.Step {
	classes := new(runeWords)
	var pairs []pairEntry
	eachNormalised(func(r rune, spelling string) {
		classes[r] |= uint32(norm.NFD.PropertiesString(spelling).CCC())
		if norm.NFD.IsNormalString(spelling) || !norm.NFC.IsNormalString(spelling) {
			return
		}
		parts := norm.NFD.String(spelling)
		last, size := utf8.DecodeLastRuneInString(parts)
		first, _ := utf8.DecodeRuneInString(norm.NFC.String(parts[:len(parts)-size]))
		pairs = append(pairs, pairEntry{first, last, r})
		classes[last] |= tokens.JoinsBack
	})
	return tokens.Step{Op: tokens.Compose, Runes: classes.table(), Pairs: newPairTable(pairs)}
}
