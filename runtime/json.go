package runtime

import (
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
}

// DecodeJSON fills every field from an object that has no other members. Left to itself, encoding/json
// would pad a short array with zeros, cut a long one, and skip what is null, absent or misspelt.
func DecodeJSON(data []byte, fields []Field) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	given := make([]json.RawMessage, len(fields))
	for key, member := range members {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == key })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, key) })
		}
		switch {
		case i < 0:
			return fmt.Errorf("the net has nothing named %q", key)
		case given[i] != nil:
			return fmt.Errorf("%s is given twice", fields[i].Name)
		}
		given[i] = member
	}
	for i, f := range fields {
		to := reflect.ValueOf(f.To).Elem()
		from := reflect.New(lenient(to.Type()))
		if given[i] != nil {
			if err := json.Unmarshal(given[i], from.Interface()); err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
		}
		if err := f.fill(to, from.Elem()); err != nil {
			return fmt.Errorf("%s%w", f.Name, err)
		}
	}
	return nil
}

// lenient returns a type that records what JSON really holds: slices stand for arrays, and nil for nothing.
func lenient(t reflect.Type) reflect.Type {
	if isList(t) {
		return reflect.SliceOf(lenient(t.Elem()))
	}
	return reflect.PointerTo(t)
}

// isList reports whether JSON spells a type as an array. It spells a slice of bytes in base64.
func isList(t reflect.Type) bool {
	return t.Kind() == reflect.Array || t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
}

var errMissing = errors.New(" is missing")

// fill copies a lenient value. The text of its error is to follow the name of that value.
func (f Field) fill(to, from reflect.Value) error {
	switch {
	case from.IsNil() && (!f.MayBeMissing || to.Kind() != reflect.Float32 && to.Kind() != reflect.Array):
		return errMissing
	case from.IsNil() && to.Kind() == reflect.Float32:
		to.SetFloat(math.NaN())
		return nil
	case from.IsNil():
		from = reflect.MakeSlice(from.Type(), to.Len(), to.Len())
	case !isList(to.Type()):
		to.Set(from.Elem())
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
