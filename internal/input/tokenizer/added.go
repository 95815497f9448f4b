package tokenizer

import (
	"slices"

	"github.com/netc/netc/runtime/tokens"
)

// addedToken is found in a text before the model sees it. The digest holds these fields.
type addedToken struct {
	ID                  int32
	Content             string
	SingleWord          bool `json:"single_word"`
	Lstrip, Rstrip      bool
	Normalized, Special bool
}

// addTokens puts a step on each side of the first steps, which normalise.
func (c *compiler) addTokens(added []addedToken, normalisers int) error {
	added = slices.DeleteFunc(slices.Clone(added), func(t addedToken) bool { return t.Content == "" })
	raw := map[string]int32{}
	normalised := map[string]int32{}
	special := map[string]bool{}
	next := int32(max(len(c.ids), len(c.scores)))
	for _, t := range added {
		// Hugging Face numbers them afresh, whatever the file says.
		id := c.find(t.Content)
		if id == tokens.None {
			id = next
			c.ids[t.Content] = id
			next++
		}
		spelling, group := t.Content, raw
		if t.Normalized {
			spelling = tokens.Normalise(c.Steps[:normalisers], t.Content)
			group = normalised
		}
		group[spelling] = id
		special[t.Content] = t.Special
		c.define(id, spelling)
		c.flags[id] |= flagIf(t.SingleWord, tokens.IsWholeWord) | flagIf(t.Lstrip, tokens.StripsLeft) | flagIf(t.Rstrip, tokens.StripsRight)
	}
	for id, piece := range c.pieces {
		c.flags[id] |= flagIf(special[piece], tokens.IsSpecial)
	}
	if err := checkSizes(c.pieces); err != nil {
		return err
	}
	c.Steps = slices.Concat(c.findAdded(raw), c.Steps[:normalisers], c.findAdded(normalised), c.Steps[normalisers:])
	return nil
}

func flagIf(holds bool, flag tokens.Flag) tokens.Flag {
	if holds {
		return flag
	}
	return 0
}

// findAdded returns the step that finds some tokens, if there are any.
func (c *compiler) findAdded(added map[string]int32) []tokens.Step {
	if len(added) == 0 {
		return nil
	}
	step := tokens.Step{Op: tokens.FindAdded, Trie: newTrie(added)}
	if slices.ContainsFunc(c.flags, func(f tokens.Flag) bool { return f&tokens.IsWholeWord != 0 }) {
		inWords := new(runeWords)
		for r := range rustWordCharacters().all {
			inWords[r] = 1
		}
		step.Runes = inWords.table()
	}
	return []tokens.Step{step}
}
