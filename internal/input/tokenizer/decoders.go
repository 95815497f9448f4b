package tokenizer

import (
	"slices"
	"strings"

	"github.com/netc/netc/runtime/tokens"
)

// decoding applies decoders to the whole vocabulary, so that the runtime only joins pieces.
type decoding struct {
	*compiler
	first, later []string // the text of each token at the start, and after another
	hasBytes     bool     // some pieces are raw, so none can be rewritten
	isFused      bool     // later decoders see the whole text as one token
}

func (c *compiler) compileDecoder(decoder *component) error {
	d := decoding{compiler: c, first: slices.Clone(c.pieces), later: slices.Clone(c.pieces)}
	if decoder == nil {
		change(d.later, func(piece string) string { return " " + piece })
	}
	err := decoder.each("decoder", d.apply)
	c.Decoding.Pieces = newStrings(d.later)
	if !slices.Equal(d.first, d.later) {
		c.Decoding.FirstPieces = newStrings(d.first)
	}
	return err
}

func change(pieces []string, to func(string) string) {
	for id, piece := range pieces {
		pieces[id] = to(piece)
	}
}

func (d *decoding) changeAll(to func(string) string) {
	change(d.first, to)
	change(d.later, to)
}

func (d *decoding) apply(decoder *component) error {
	switch {
	case decoder.Type == "Fuse":
		d.isFused = true
		return nil
	case decoder.Type == "Strip":
		return d.applyStrip(decoder)
	case d.isFused || d.hasBytes:
		return unimplemented("it after Fuse, ByteLevel or ByteFallback")
	}
	switch decoder.Type {
	case "Replace":
		if decoder.Pattern.String == "" {
			return unimplemented("a pattern that is not a string")
		}
		d.changeAll(strings.NewReplacer(decoder.Pattern.String, decoder.Content).Replace)
	case "Metaspace":
		if decoder.PrependScheme != "never" {
			change(d.first, strings.NewReplacer(decoder.Replacement, "").Replace)
		}
		d.changeAll(strings.NewReplacer(decoder.Replacement, " ").Replace)
		return checkCharacter(decoder.Replacement)
	case "WordPiece":
		d.applyWordPiece(decoder)
	case "ByteLevel":
		d.applyByteLevel()
	case "ByteFallback":
		d.applyByteFallback()
	default:
		return errUnknownType
	}
	return nil
}

func (d *decoding) applyStrip(decoder *component) error {
	if !d.isFused || decoder.Stop != 0 || d.Decoding.StripCount > 0 {
		return unimplemented("it other than once, at the start of a text that is fused")
	}
	d.Decoding.Strip, d.Decoding.StripCount = decoder.Content, decoder.Start
	return checkCharacter(decoder.Content)
}

// cleanUps take out the spaces that English does not write, in this order.
var cleanUps = [][2]string{
	{" .", "."}, {" ?", "?"}, {" !", "!"}, {" ,", ","}, {" ' ", "'"}, {" n't", "n't"},
	{" 'm", "'m"}, {" do not", " don't"}, {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"},
}

func (d *decoding) applyWordPiece(decoder *component) {
	change(d.later, func(piece string) string {
		if rest, goesOn := strings.CutPrefix(piece, decoder.Prefix); goesOn {
			return rest
		}
		return " " + piece
	})
	if !decoder.Cleanup {
		return
	}
	d.changeAll(func(piece string) string {
		for _, c := range cleanUps {
			piece = strings.ReplaceAll(piece, c[0], c[1])
		}
		return piece
	})
}

func (d *decoding) applyByteLevel() {
	d.changeAll(func(piece string) string {
		raw, _ := bytesOf(piece)
		return raw
	})
	for id := range d.flags {
		d.flags[id] |= tokens.IsRaw
	}
	d.hasBytes, d.isFused = true, true
}

func (d *decoding) applyByteFallback() {
	bytes := map[string]string{}
	for b := range alphabet {
		bytes[byteToken(b)] = string([]byte{byte(b)})
		bytes[strings.ToLower(byteToken(b))] = bytes[byteToken(b)]
	}
	for id, piece := range d.pieces {
		if raw, isByte := bytes[piece]; isByte {
			d.first[id], d.later[id] = raw, raw
			d.flags[id] |= tokens.IsRaw
		}
	}
	d.hasBytes, d.Decoding.SpoilsRuns = true, true
}
