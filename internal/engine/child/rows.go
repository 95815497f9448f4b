package main

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// This file turns the rows that package wire describes into generated structs, and back.

// decoder returns a function that sets rows[i] from the start of raw, and returns the rest.
func decoder[Row any](rows []Row) func(i int, raw []byte) []byte {
	if isRaw(reflect.TypeFor[Row]()) {
		return func(i int, raw []byte) []byte { return raw[copy(bytesOf(&rows[i]), raw):] }
	}
	return func(i int, raw []byte) []byte { return decode(reflect.ValueOf(&rows[i]).Elem(), raw) }
}

// encoder returns a function that appends rows[i] to raw.
func encoder[Row any](rows []Row) func(raw []byte, i int) []byte {
	if isRaw(reflect.TypeFor[Row]()) {
		return func(raw []byte, i int) []byte { return append(raw, bytesOf(&rows[i])...) }
	}
	return func(raw []byte, i int) []byte { return encode(raw, reflect.ValueOf(&rows[i]).Elem()) }
}

func bytesOf[Row any](row *Row) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(row)), unsafe.Sizeof(*row))
}

// isRaw reports whether a type holds only 4-byte numbers, and so lies in memory as it does on the wire.
func isRaw(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isRaw(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isRaw(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() == reflect.Float32 || t.Kind() == reflect.Int32
}

// memory returns the bytes of a value, or of the elements of a slice.
func memory(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// isRun reports whether memory(v) is what the wire has for v, after any length.
func isRun(v reflect.Value) bool {
	return isRaw(v.Type()) || v.Kind() == reflect.Slice && isRaw(v.Type().Elem())
}

// eachPart visits the fields or the elements of v.
func eachPart(v reflect.Value, visit func(reflect.Value)) {
	count, part := v.Len, v.Index
	if v.Kind() == reflect.Struct {
		count, part = v.NumField, v.Field
	}
	for i := range count() {
		visit(part(i))
	}
}

// decode sets v from the start of raw, and returns the rest.
func decode(v reflect.Value, raw []byte) []byte {
	if v.Kind() == reflect.Slice {
		length := int(binary.NativeEndian.Uint32(raw))
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		raw = raw[4:]
	}
	switch {
	case isRun(v):
		return raw[copy(memory(v), raw):]
	case v.Kind() == reflect.Uint8:
		v.SetUint(uint64(binary.NativeEndian.Uint32(raw)))
		return raw[4:]
	}
	eachPart(v, func(part reflect.Value) { raw = decode(part, raw) })
	return raw
}

// encode appends v to raw.
func encode(raw []byte, v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(v.Len()))
	}
	switch {
	case isRun(v):
		return append(raw, memory(v)...)
	case v.Kind() == reflect.Uint8:
		return binary.NativeEndian.AppendUint32(raw, uint32(v.Uint()))
	}
	eachPart(v, func(part reflect.Value) { raw = encode(raw, part) })
	return raw
}
