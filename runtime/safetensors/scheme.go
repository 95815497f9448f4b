package safetensors

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Keys of metadata. The name of a weight or a rounding follows each, and the value is a JSON object.
const (
	storedKey   = "netc.stored."
	roundingKey = "netc.rounding."
)

// Scheme is all that a file says about few bits. A weight that it does not list is of float32.
type Scheme struct {
	Weights   map[string]*Storage
	Roundings map[string]Rounding // those that no weight has as its Input are named after a place in the net
}

// Metadata returns the keys that describe the scheme.
func (s Scheme) Metadata() map[string]string {
	metadata := map[string]string{}
	for name, storage := range s.Weights {
		metadata[storedKey+name] = storage.describe()
	}
	for name, rounding := range s.Roundings {
		metadata[roundingKey+name] = rounding.describe()
	}
	return metadata
}

func (s *Storage) describe() string {
	text := `{"type":` + quote(string(s.Type)) + `,"shape":` + FormatShape(s.Shape)
	if s.Type.IsInteger() {
		text += member(s.Axis != NoAxis, "axis", strconv.Itoa(s.Axis)) + member(true, "along", strconv.Itoa(s.Along)) +
			member(s.Block > 0, "block", strconv.Itoa(s.Block)) + member(s.HasZeros, "zeros", "true") +
			member(s.IsShort, "short", "true") + member(s.Input != "", "input", quote(s.Input))
	}
	return text + "}"
}

func (r Rounding) describe() string {
	return `{"zero":` + strconv.Itoa(r.Zero) + member(r.IsSigned, "signed", "true") + member(r.IsShort, "short", "true") +
		member(r.IsDynamic, "dynamic", "true") + member(r.Block > 0, "block", strconv.Itoa(r.Block)) + member(r.IsShared, "shared", "true") + "}"
}

func member(isPresent bool, key, value string) string {
	if !isPresent {
		return ""
	}
	return `,"` + key + `":` + value
}

// ParseScheme is the inverse of Scheme.Metadata. It ignores other keys.
func ParseScheme(metadata map[string]string) (Scheme, error) {
	scheme := Scheme{map[string]*Storage{}, map[string]Rounding{}}
	for _, key := range sortedKeys(metadata) {
		var err error
		if name, ok := strings.CutPrefix(key, storedKey); ok {
			s := &Storage{Axis: NoAxis}
			err = s.parse(metadata[key])
			if _, isDescribed := metadata[roundingKey+s.Input]; err == nil && s.Input != "" && !isDescribed {
				err = fmt.Errorf("there is no %s%s", roundingKey, s.Input)
			}
			scheme.Weights[name] = s
		} else if name, ok := strings.CutPrefix(key, roundingKey); ok {
			var r Rounding
			err = r.parse(metadata[key])
			scheme.Roundings[name] = r
		}
		if err != nil {
			return Scheme{}, fmt.Errorf("%s in the metadata: %w", key, err)
		}
	}
	return scheme, nil
}

func sortedKeys[T any](m map[string]T) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

func (s *Storage) parse(text string) error {
	in := &scanner{rest: text}
	err := in.description(map[string]func(){
		"type":  func() { s.Type = StoredType(in.text()) },
		"shape": func() { s.Shape = in.sizes() },
		"axis":  func() { s.Axis = in.integer() },
		"along": func() { s.Along = in.integer() },
		"block": func() { s.Block = in.integer() },
		"zeros": func() { s.HasZeros = in.boolean() },
		"short": func() { s.IsShort = in.boolean() },
		"input": func() { s.Input = in.text() },
	})
	return cmp.Or(err, s.Check())
}

func (r *Rounding) parse(text string) error {
	in := &scanner{rest: text}
	err := in.description(map[string]func(){
		"zero":    func() { r.Zero = in.integer() },
		"signed":  func() { r.IsSigned = in.boolean() },
		"short":   func() { r.IsShort = in.boolean() },
		"dynamic": func() { r.IsDynamic = in.boolean() },
		"block":   func() { r.Block = in.integer() },
		"shared":  func() { r.IsShared = in.boolean() },
	})
	return cmp.Or(err, r.Check())
}

// description consumes an object. A member that it does not know might change the meaning of the others, so that is an error.
func (s *scanner) description(members map[string]func()) error {
	text := s.rest
	s.object(func(key string) {
		if read := members[key]; read != nil {
			read()
		} else {
			s.fail("unknown")
		}
	})
	s.skipSpace()
	if s.err != nil || s.rest != "" {
		return fmt.Errorf("this netc cannot read %s", text)
	}
	return nil
}

func (s *scanner) integer() int {
	if s.accept("-") {
		return -s.natural()
	}
	return s.natural()
}

func (s *scanner) boolean() bool {
	if s.accept("true") {
		return true
	}
	s.expect("false")
	return false
}

// Scheme returns the file's, once it has checked that the tensors have the types and the shapes that are described.
// A tensor of 16-bit floats needs no description.
func (f *File) Scheme() (Scheme, error) {
	scheme, err := ParseScheme(f.Metadata)
	if err != nil {
		return Scheme{}, err
	}
	for _, t := range f.Tensors {
		for _, c := range Codings {
			if c.Bits == 16 && t.DType == c.DType && len(t.Data) > 0 && scheme.Weights[t.Name] == nil {
				scheme.Weights[t.Name] = &Storage{Type: c.Type, Shape: t.Shape}
			}
		}
	}
	tensors := f.ByName()
	expect := func(name string, dtype DType, shape []int) {
		t := tensors[name]
		typeSuits := t.DType == dtype || dtype == F32 && t.DType.IsFloat()
		if err == nil && (!typeSuits || !slices.Equal(t.Shape, shape)) {
			err = fmt.Errorf("the file is corrupt: by its metadata it must have a tensor %s of %s %s", name, dtype, FormatShape(shape))
		}
	}
	for _, name := range sortedKeys(scheme.Weights) {
		s := scheme.Weights[name]
		expect(name, s.Type.Coding().DType, s.CodeShape())
		if s.Type.IsInteger() {
			expect(name+ScaleSuffix, F32, s.ScaleShape())
		}
		if s.Type.IsInteger() && s.HasZeros {
			expect(name+ZeroSuffix, F32, s.ScaleShape())
		}
	}
	for _, name := range sortedKeys(scheme.Roundings) {
		if !scheme.Roundings[name].IsDynamic {
			expect(name+ScaleSuffix, F32, nil)
		}
	}
	return scheme, err
}

// Coded returns a weight of a file's Scheme, given the file's tensors.
func (s *Storage) Coded(name string, tensors map[string]Tensor) Coded {
	c := Coded{Storage: s, Data: tensors[name].Data}
	if s.Type.IsInteger() {
		c.Scales = tensors[name+ScaleSuffix].Values()
	}
	if s.Type.IsInteger() && s.HasZeros {
		c.Zeros = tensors[name+ZeroSuffix].Values()
	}
	return c
}
