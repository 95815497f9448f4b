package runtime

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Field is a member of a JSON object, and a pointer to where it goes.
type Field struct {
	Name         string
	To           any
	MayBeMissing bool
	Classes      classParser // if its elements are named classes
	Cells        cellReader  // if they are raw values
	IsLabel      bool
	AreNumbers   bool // its bytes are no text
}

// classParser is a *Classes. The interface keeps their spellings out of the packages that name none.
type classParser interface {
	parse(text string, isLabel bool) (int32, error)
}

// DecodeJSON fills every field from an object that has no other members. Left to itself, encoding/json
// would pad a short array with zeros, cut a long one, and skip what is null, absent, repeated or misspelt.
func DecodeJSON(data []byte, fields []Field) error {
	given, err := members(data, fields)
	if err != nil {
		return err
	}
	for i, f := range fields {
		if err := f.decode(given[i]); err != nil {
			return err
		}
	}
	return nil
}

// members returns the JSON for each field, or nil where the object has none.
func members(data []byte, fields []Field) ([]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, fmt.Errorf("expected a JSON object, not %.20q", data)
	}
	given := make([]json.RawMessage, len(fields))
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == key })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, key) })
		}
		switch {
		case i < 0:
			return nil, fmt.Errorf("the net has nothing named %q", key)
		case given[i] != nil:
			return nil, fmt.Errorf("%s is given twice", fields[i].Name)
		}
		if err := decoder.Decode(&given[i]); err != nil {
			return nil, err
		}
	}
	_, err := decoder.Token()
	return given, err
}

// decode fills the field from some JSON, which is nil if there was none.
func (f Field) decode(data json.RawMessage) error {
	to := reflect.ValueOf(f.To).Elem()
	from := reflect.New(f.lenient(to.Type()))
	if data != nil {
		if err := json.Unmarshal(data, from.Interface()); err != nil {
			var mismatch *json.UnmarshalTypeError
			if errors.As(err, &mismatch) {
				mismatch.Type = to.Type() // the lenient one would mean nothing to the reader
			}
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if err := f.fill(to, from.Elem()); err != nil {
		return fmt.Errorf("%s%w", f.Name, err)
	}
	return nil
}

// lenient returns a type that records what JSON really holds: slices stand for arrays, and nil for nothing.
func (f Field) lenient(t reflect.Type) reflect.Type {
	switch {
	case f.isText(t):
		return reflect.TypeFor[*jsonBytes]()
	case isList(t):
		return reflect.SliceOf(f.lenient(t.Elem()))
	case f.Classes != nil, f.Cells != nil:
		return reflect.TypeFor[jsonCell]()
	case isInteger(t):
		return reflect.TypeFor[*json.Number]()
	}
	return reflect.PointerTo(t)
}

func isList(t reflect.Type) bool { return t.Kind() == reflect.Array || t.Kind() == reflect.Slice }

var errMissing = errors.New(" is missing")

// fill copies a lenient value. The text of its error is to follow the name of that value.
func (f Field) fill(to, from reflect.Value) error {
	switch {
	case f.Classes != nil && !isList(to.Type()):
		return f.fillClass(to, from.Interface().(jsonCell).text)
	case f.Cells != nil && !isList(to.Type()):
		return f.fillCell(to, from.Interface().(jsonCell))
	case from.IsNil() && (!f.MayBeMissing || to.Kind() != reflect.Float32 && to.Kind() != reflect.Array):
		return errMissing
	case from.IsNil() && to.Kind() == reflect.Float32:
		to.SetFloat(math.NaN())
		return nil
	case from.IsNil():
		from = reflect.MakeSlice(from.Type(), to.Len(), to.Len())
	case isInteger(to.Type()):
		return fillInteger(to, from.Elem().String())
	case f.isText(to.Type()) && to.Kind() == reflect.Array && from.Elem().Len() != to.Len():
		return fmt.Errorf(" needs %d bytes, not %d", to.Len(), from.Elem().Len())
	case f.isText(to.Type()), !isList(to.Type()):
		to.Set(from.Elem().Convert(to.Type()))
		return nil
	case to.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
	case from.Len() != to.Len():
		return fmt.Errorf(" needs %d elements, not %d", to.Len(), from.Len())
	}
	for i := range to.Len() {
		if err := f.fill(to.Index(i), from.Index(i)); err != nil {
			return fmt.Errorf("[%d]%w", i, err)
		}
	}
	return nil
}

func (f Field) fillClass(to reflect.Value, text string) error {
	class, err := f.Classes.parse(text, f.IsLabel)
	switch {
	case err != nil:
		return fmt.Errorf(": %w", err)
	case class == 0:
		return errMissing
	}
	to.SetInt(int64(class))
	return nil
}
