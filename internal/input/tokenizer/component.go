package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

func unimplemented(format string, args ...any) error {
	return fmt.Errorf("netc does not implement "+format, args...)
}

// decodeStrictly refuses a setting that has no field.
func decodeStrictly[T any](data []byte, to *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(to)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s has a JSON %s where it cannot be", mismatch.Field, mismatch.Value)))
	}
	switch {
	case err == nil && decoder.More():
		return errors.New("more follows the end of the JSON")
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is missing or cut short")
	}
	if name, isUnknown := strings.CutPrefix(err.Error(), "json: unknown field "); isUnknown {
		return unimplemented("the setting %s", name)
	}
	return err
}

// component is a normaliser, a pre-tokeniser, a post-processor or a decoder, with the settings of every type that is implemented.
type component struct {
	Type string

	// Sequence
	Normalizers, Pretokenizers, Processors, Decoders []*component

	// BertNormalizer
	CleanText          bool  `json:"clean_text"`
	HandleChineseChars bool  `json:"handle_chinese_chars"`
	StripAccents       *bool `json:"strip_accents"`
	Lowercase          bool

	// Other normalisers
	Prepend    string
	StripLeft  bool   `json:"strip_left"`
	StripRight bool   `json:"strip_right"`
	Charsmap   []byte `json:"precompiled_charsmap"`

	// Replace, Split and the like
	Pattern          struct{ String, Regex string }
	Content          string
	Behavior         string
	Invert           bool
	Delimiter        string
	IndividualDigits bool `json:"individual_digits"`

	// ByteLevel and Metaspace
	AddPrefixSpace bool `json:"add_prefix_space"`
	UseRegex       bool `json:"use_regex"`
	TrimOffsets    bool `json:"trim_offsets"` // no offsets are given
	Replacement    string
	StrRep         string `json:"str_rep"` // repeats it
	PrependScheme  string `json:"prepend_scheme"`
	Split          bool

	// Post-processors
	Cls, Sep      [2]json.RawMessage // a spelling and a token
	Single, Pair  []templatePiece
	SpecialTokens map[string]specialToken `json:"special_tokens"`

	// Decoders
	Prefix      string
	Cleanup     bool
	Start, Stop int

	source []byte
	fault  error // in the settings, which matters only if the type is known
}

// maxComponents bounds the time that a sequence takes to compile, since each part has tables over all of Unicode.
const maxComponents = 100

// UnmarshalJSON starts from the defaults.
func (c *component) UnmarshalJSON(data []byte) error {
	type settings component
	*c = component{
		CleanText: true, HandleChineseChars: true, Lowercase: true, Behavior: "Isolated",
		AddPrefixSpace: true, UseRegex: true, PrependScheme: "always", Split: true, source: bytes.Clone(data),
	}
	if bytes.Count(data, []byte(`"type"`)) > maxComponents {
		return unimplemented("a Sequence of more than %d parts", maxComponents)
	}
	c.fault = decodeStrictly(data, (*settings)(c))
	if !c.AddPrefixSpace {
		c.PrependScheme = "never"
	}
	return nil
}

var errUnknownType = unimplemented("this type")

// each visits a component, or those in it if it is a sequence. An error gets the role and the type.
func (c *component) each(role string, visit func(*component) error) error {
	if c == nil {
		return nil
	}
	var err error
	if c.Type != "Sequence" {
		err = visit(c)
	}
	if c.fault != nil && (c.Type == "" || !errors.Is(err, errUnknownType)) {
		err = c.fault
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", role, c.Type, err)
	}
	for _, members := range [][]*component{c.Normalizers, c.Pretokenizers, c.Processors, c.Decoders} {
		for _, member := range members {
			if err := member.each(role, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// canonical returns the component as maps, whose keys JSON sorts.
func (c *component) canonical() (settings map[string]any) {
	if c != nil {
		_ = json.Unmarshal(c.source, &settings) // it has been read once
	}
	return settings
}
