package main

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// set is rows of data as package wire lays them out. Each is a model.Input, which targets may follow to make a model.Example.
type set struct {
	offsets []int
	data    []byte
}

func (s set) rows() int { return len(s.offsets) - 1 }

// fill decodes the start of each row from the first'th on, and starts over if the set runs out.
func fill[Row any](rows []Row, s set, first int) {
	for i := range rows {
		decode(reflect.ValueOf(&rows[i]).Elem(), s.data[s.offsets[(first+i)%s.rows()]:])
	}
}

// all returns the rows of a set that holds nothing more, without a copy if it can.
func all[Row any](s set) []Row {
	if isRaw(reflect.TypeFor[Row]()) {
		return unsafe.Slice((*Row)(unsafe.Pointer(unsafe.SliceData(s.data))), s.rows())
	}
	rows := make([]Row, s.rows())
	fill(rows, s, 0)
	return rows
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
