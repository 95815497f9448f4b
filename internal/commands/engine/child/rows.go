package child

import (
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/netc/netc/internal/commands/engine/wire"
)

// Rows is a slice of generated structs, which it turns into the rows that package wire describes, and back.
type Rows struct {
	slice  reflect.Value
	size   int    // of each struct
	memory []byte // of them all, if they are plain
}

// RowsOf returns a slice as Rows.
func RowsOf[Row any](rows []Row) Rows {
	r := Rows{slice: reflect.ValueOf(rows), size: int(unsafe.Sizeof(rows[0]))}
	if isPlain(reflect.TypeFor[Row]()) {
		r.memory = wire.Bytes(rows)
	}
	return r
}

func (r Rows) len() int { return r.slice.Len() }

// decode sets a row from the start of raw, and returns the rest.
func (r Rows) decode(row int, raw []byte) []byte {
	if r.memory != nil {
		return raw[copy(r.memory[row*r.size:][:r.size], raw):]
	}
	visitParts(r.slice.Index(row), func(slice reflect.Value) {
		length := int(binary.NativeEndian.Uint32(raw))
		slice.Set(reflect.MakeSlice(slice.Type(), length, length))
		raw = raw[4:]
	}, func(memory []byte) { raw = raw[copy(memory, raw):] })
	return raw
}

// encode appends a row to raw.
func (r Rows) encode(raw []byte, row int) []byte {
	if r.memory != nil {
		return append(raw, r.memory[row*r.size:][:r.size]...)
	}
	visitParts(r.slice.Index(row), func(slice reflect.Value) {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(slice.Len()))
	}, func(memory []byte) { raw = append(raw, memory...) })
	return raw
}

// visitParts goes through a value in the order of the wire: each slice before its elements, and each stretch of plain memory.
func visitParts(v reflect.Value, slice func(reflect.Value), plain func(memory []byte)) {
	t := v.Type()
	if t.Kind() == reflect.Slice {
		slice(v)
	}
	switch {
	case isPlain(t):
		plain(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), t.Size()))
	case t.Kind() == reflect.Slice && isPlain(t.Elem()):
		plain(unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(t.Elem().Size())))
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			visitParts(v.Field(i), slice, plain)
		}
	default:
		for i := range v.Len() {
			visitParts(v.Index(i), slice, plain)
		}
	}
}

// isPlain reports whether a type has neither slices nor padding, and so lies in memory as it does on the wire.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		var size uintptr
		for i := range t.NumField() {
			field := t.Field(i).Type
			if !isPlain(field) {
				return false
			}
			size += field.Size()
		}
		return size == t.Size()
	}
	return t.Kind() != reflect.Slice
}
