package tokenizer

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/netc/netc/runtime/tokens"
)

const gpt2Words = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`

func (c *compiler) addPreTokeniser(p *component) error {
	if c.Model.OverBytes {
		return unimplemented("a pre-tokeniser after ByteLevel")
	}
	switch p.Type {
	case "BertPreTokenizer":
		return c.addSplit(builtIn(`[%[1]s]|[^%[1]s\s]+`, punctuation()), "Removed", true)
	case "Whitespace":
		return c.addSplit(builtIn(`[%[1]s]+|[^%[1]s\s]+`, rustWordCharacters()), "Removed", true)
	case "WhitespaceSplit":
		return c.addSplit(builtIn(`\s`), "Removed", false)
	case "Punctuation":
		return c.addSplit(builtIn(`[%s]`, punctuation()), p.Behavior, false)
	case "Digits":
		if p.IndividualDigits {
			return c.addSplit(builtIn(`[%s]`, numerals()), "Isolated", false)
		}
		return c.addSplit(builtIn(`[%s]`, numerals()), "Contiguous", false)
	case "CharDelimiterSplit":
		return c.addSplitAt(p.Delimiter, "Removed")
	case "Split":
		pattern, err := p.compilePattern()
		if err != nil {
			return err
		}
		return c.addSplit(pattern, p.Behavior, p.Invert)
	case "Metaspace":
		return c.addMetaspace(p)
	case "ByteLevel":
		c.Model.OverBytes = true // the vocabulary is spelt back to bytes, so that no text need be spelt in its alphabet
		if p.AddPrefixSpace {
			c.add(tokens.Step{Op: tokens.EnsureStart, Text: " "})
		}
		if p.UseRegex {
			return c.addSplit(builtIn(gpt2Words), "Isolated", false)
		}
		return nil
	}
	return errUnknownType
}

// addSplit cuts at delimiters, which are the pattern's matches or, inverted, the gaps between them.
func (c *compiler) addSplit(pattern tokens.Pattern, behaviour string, isInverted bool) error {
	delimiter, other := !isInverted, isInverted
	step := tokens.Step{Op: tokens.Split, Pattern: pattern}
	switch behaviour {
	case "Isolated":
	case "Removed":
		step.Drops = tokens.Seam(other, delimiter) | tokens.Seam(delimiter, delimiter)
	case "Contiguous":
		step.Joins = tokens.Seam(other, other) | tokens.Seam(delimiter, delimiter)
	case "MergedWithPrevious":
		step.Joins = tokens.Seam(other, delimiter)
	case "MergedWithNext":
		step.Joins = tokens.Seam(delimiter, other)
	default:
		return unimplemented("the behavior %q", behaviour)
	}
	c.add(step)
	return nil
}

func (c *compiler) addSplitAt(character, behaviour string) error {
	if err := checkCharacter(character); err != nil {
		return err
	}
	pattern, err := compileRegex(regexp.QuoteMeta(character))
	if err != nil {
		return err
	}
	return c.addSplit(pattern, behaviour, false)
}

func checkCharacter(text string) error {
	if utf8.RuneCountInString(text) != 1 {
		return fmt.Errorf("%q is not one character", text)
	}
	return nil
}

func (c *compiler) addMetaspace(p *component) error {
	isRewritten := slices.ContainsFunc(c.Steps, func(s tokens.Step) bool { return s.Op != tokens.Split })
	c.add(tokens.Step{Op: tokens.Replace, Pattern: builtIn(" "), Text: p.Replacement})
	switch {
	case p.PrependScheme == "always":
		c.add(tokens.Step{Op: tokens.EnsureStart, Text: p.Replacement})
	case p.PrependScheme == "first" && isRewritten:
		// What counts as first would depend on where each character came from.
		return unimplemented(`the prepend_scheme "first" after a normaliser`)
	case p.PrependScheme == "first":
		c.add(tokens.Step{Op: tokens.EnsureFirst, Text: p.Replacement})
	case p.PrependScheme != "never":
		return unimplemented("the prepend_scheme %q", p.PrependScheme)
	}
	if p.Split {
		return c.addSplitAt(p.Replacement, "MergedWithNext")
	}
	return checkCharacter(p.Replacement)
}

// byteOfLetter has the byte that each letter of ByteLevel's alphabet stands for. A visible character of Latin-1
// stands for itself, and the other bytes take the letters from U+0100 on.
var byteOfLetter = func() map[rune]byte {
	letters := map[rune]byte{}
	spare := rune(0x100)
	for b := range rune(alphabet) {
		if b > ' ' && b < 0x7f || b > 0xa0 && b != 0xad {
			letters[b] = byte(b)
		} else {
			letters[spare] = byte(b)
			spare++
		}
	}
	return letters
}()

// bytesOf returns what a token stands for, if it is spelt in ByteLevel's alphabet, and otherwise the token.
func bytesOf(piece string) (_ string, isSpelt bool) {
	raw := make([]byte, 0, len(piece))
	for _, letter := range piece {
		b, isLetter := byteOfLetter[letter]
		if !isLetter {
			return piece, false
		}
		raw = append(raw, b)
	}
	return string(raw), true
}
