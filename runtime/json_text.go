package runtime

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"
)

// This file holds bytes, which JSON spells as strings, and which encoding/json would take for base64.

func (f Field) isText(t reflect.Type) bool {
	return isList(t) && t.Elem().Kind() == reflect.Uint8 && !f.AreNumbers
}

// jsonBytes is a string's text, or an array of numbers.
type jsonBytes []byte

func (b *jsonBytes) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		var text string
		err := json.Unmarshal(data, &text)
		*b = jsonBytes(text)
		return err
	}
	var numbers []*byte
	if err := json.Unmarshal(data, &numbers); err != nil {
		return err
	}
	*b = make(jsonBytes, len(numbers))
	for i, number := range numbers {
		if number == nil {
			return fmt.Errorf("byte %d is null", i)
		}
		(*b)[i] = *number
	}
	return nil
}

// EncodeJSON writes an object that DecodeJSON reads back. A slice of bytes is a string if it is UTF-8, and otherwise numbers.
func EncodeJSON(fields []Field) ([]byte, error) {
	object := []byte{'{'}
	for i, f := range fields {
		key, _ := json.Marshal(f.Name) // a string never fails
		value, err := json.Marshal(f.spell(reflect.ValueOf(f.To).Elem()))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = fmt.Appendf(object, "%s:%s", key, value)
	}
	return append(object, '}'), nil
}

// spell returns what encoding/json is to write for a value.
func (f Field) spell(v reflect.Value) any {
	switch {
	case f.isText(v.Type()) && v.Kind() == reflect.Slice && utf8.Valid(v.Bytes()):
		return string(v.Bytes())
	case isList(v.Type()):
		items := make([]any, v.Len())
		for i := range items {
			items[i] = f.spell(v.Index(i))
		}
		return items
	case f.MayBeMissing && v.CanFloat() && math.IsNaN(v.Float()):
		return nil
	}
	return v.Interface()
}
