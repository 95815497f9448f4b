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

// lend returns a pointer for code that keeps it no longer than the call lasts.
// The compiler cannot see that, and would move what it points to off the caller's stack.
func lend(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// lent returns the records for a call through a function value or an interface.
func (r Records) lent() Records { return Records{lend(r.first), r.count, r.size} }

// slice returns the records from first on, but no more than limit of them.
func (r Records) slice(first, limit int) Records {
	return Records{r.at(first), min(limit, r.count-first), r.size}
}
