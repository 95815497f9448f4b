package codegen

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"reflect"

	"github.com/netc/netc/passes/plan"
)

// kernelKey is equal for kernels that are equal in every field, and the same on every machine.
type kernelKey [sha256.Size]byte

func keyOf(k *plan.Kernel) kernelKey {
	return sha256.Sum256(appendValue(make([]byte, 0, 512), reflect.ValueOf(k)))
}

// appendValue goes by reflection, so that a field that is added to a kernel cannot be forgotten here.
func appendValue(key []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.CanInt():
		return binary.AppendVarint(key, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(key, v.Uint())
	case v.CanFloat():
		return binary.LittleEndian.AppendUint64(key, math.Float64bits(v.Float()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			key = appendValue(key, v.Field(i))
		}
		return key
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.String:
		key = binary.AppendUvarint(key, uint64(v.Len()))
		for i := range v.Len() {
			key = appendValue(key, v.Index(i))
		}
		return key
	case v.IsZero():
		return append(key, 0)
	case kind == reflect.Bool:
		return append(key, 1)
	case kind == reflect.Pointer:
		return appendValue(append(key, 1), v.Elem())
	}
	panic("a kernel holds a " + v.Type().String() + ", which has no key")
}
