package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/netc/netc/runtime/tokens"
)

// templatePiece is a text, A or B, or else a special token by its name.
type templatePiece struct{ Sequence, SpecialToken *templateName }

type templateName struct {
	ID     string
	TypeID uint8 `json:"type_id"`
}

// specialToken is what a name in a template stands for.
type specialToken struct {
	ID     string
	IDs    []int32
	Tokens []string
}

func (c *compiler) compileTemplates(processor *component) error {
	first := tokens.Slot{Token: tokens.FirstText}
	second := tokens.Slot{Token: tokens.SecondText}
	c.Single = tokens.Template{first}
	c.Pair = tokens.Template{first, {Token: tokens.SecondText, Type: 1}}
	isFramed := false
	return processor.each("post_processor", func(p *component) error {
		var cls, sep tokens.Slot
		var err error
		switch p.Type {
		case "ByteLevel": // it changes only offsets
			return nil
		case "TemplateProcessing":
			err = c.readTemplates(p)
		case "BertProcessing":
			cls, sep, err = c.readFrame(p)
			c.Single = tokens.Template{cls, first, sep}
			c.Pair = tokens.Template{cls, first, sep, {Token: tokens.SecondText, Type: 1}, {Token: sep.Token, Type: 1}}
		case "RobertaProcessing":
			cls, sep, err = c.readFrame(p)
			c.Single = tokens.Template{cls, first, sep}
			c.Pair = tokens.Template{cls, first, sep, sep, second, sep}
		default:
			return errUnknownType
		}
		if isFramed {
			return unimplemented("a second template")
		}
		isFramed = true
		return err
	})
}

func (c *compiler) readFrame(p *component) (cls, sep tokens.Slot, err error) {
	if cmp.Or(json.Unmarshal(p.Cls[1], &cls.Token), json.Unmarshal(p.Sep[1], &sep.Token)) != nil {
		return cls, sep, errors.New("cls and sep must each be a token and its id")
	}
	return cls, sep, cmp.Or(c.checkToken(cls.Token), c.checkToken(sep.Token))
}

func (c *compiler) checkToken(id int32) error {
	if id < 0 || int(id) >= len(c.pieces) {
		return fmt.Errorf("the token %d is not in the vocabulary", id)
	}
	return nil
}

func (c *compiler) readTemplates(p *component) (err error) {
	c.Single, err = c.readTemplate(p.Single, p.SpecialTokens, "A")
	if err != nil {
		return fmt.Errorf("single: %w", err)
	}
	c.Pair = nil
	if len(p.Pair) > 0 {
		c.Pair, err = c.readTemplate(p.Pair, p.SpecialTokens, "A", "B")
	}
	if err != nil {
		return fmt.Errorf("pair: %w", err)
	}
	return nil
}

func (c *compiler) readTemplate(pieces []templatePiece, special map[string]specialToken, texts ...string) (template tokens.Template, err error) {
	var placed []string
	for _, piece := range pieces {
		if text := piece.Sequence; text != nil {
			template = append(template, tokens.Slot{Token: tokens.FirstText - int32(slices.Index(texts, text.ID)), Type: int32(text.TypeID)})
			placed = append(placed, text.ID)
			continue
		}
		name := cmp.Or(piece.SpecialToken, &templateName{})
		token, isKnown := special[name.ID]
		if !isKnown {
			return nil, fmt.Errorf("special_tokens lacks %q", name.ID)
		}
		for _, id := range token.IDs {
			if err := c.checkToken(id); err != nil {
				return nil, err
			}
			template = append(template, tokens.Slot{Token: id, Type: int32(name.TypeID)})
		}
	}
	slices.Sort(placed)
	if !slices.Equal(placed, texts) {
		return nil, unimplemented("a template of the sequences %q", placed)
	}
	return template, nil
}

type truncation struct {
	Direction, Strategy string
	MaxLength           int `json:"max_length"` // the net's bound takes its place
	Stride              int // of the parts that are cut off
}

func (c *compiler) compileTruncation(t *truncation) error {
	switch {
	case t == nil:
		return nil
	case !slices.Contains([]string{"", "Right", "Left"}, t.Direction):
		return unimplemented("truncation in the direction %q", t.Direction)
	case !slices.Contains([]string{"", "LongestFirst", "OnlyFirst", "OnlySecond"}, t.Strategy):
		return unimplemented("truncation by the strategy %q", t.Strategy)
	}
	c.Truncation = tokens.Truncation{KeepsEnd: t.Direction == "Left", SparesFirst: t.Strategy == "OnlySecond", SparesSecond: t.Strategy == "OnlyFirst"}
	return nil
}
