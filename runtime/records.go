package runtime

import "unsafe"

// Records is some of the caller's structs.
type Records struct {
	first unsafe.Pointer
	count int
	size  uintptr
}

// All returns the elements of a slice as Records.
func All[T any](records []T) Records {
	return Records{unsafe.Pointer(unsafe.SliceData(records)), len(records), unsafe.Sizeof(records[0])}
}

// One returns a struct as Records, or none for nil.
func One[T any](record *T) Records {
	if record == nil {
		return Records{}
	}
	return Records{unsafe.Pointer(record), 1, unsafe.Sizeof(*record)}
}

// Flatten returns the elements of nested arrays of float32.
func Flatten[T any](arrays *T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(arrays)), unsafe.Sizeof(*arrays)/floatBytes)
}

func (r Records) at(i int) unsafe.Pointer { return unsafe.Add(r.first, uintptr(i)*r.size) }

// lent returns the records for a call through a function value or an interface that keeps no pointer to them.
// The compiler cannot see that, and would move them off the caller's stack.
func (r Records) lent() Records {
	address := uintptr(r.first)
	return Records{*(*unsafe.Pointer)(unsafe.Pointer(&address)), r.count, r.size}
}

// slice returns the records from first on, but no more than limit of them.
func (r Records) slice(first, limit int) Records {
	return Records{r.at(first), min(limit, r.count-first), r.size}
}
