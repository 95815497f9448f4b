package emulator

import (
	"slices"
	"unsafe"
)

func defineMemory() {
	transfers[uint8]("{b8,u8}")
	transfers[int8]("s8")
	transfers[uint16]("{b16,u16}")
	transfers[int16]("s16")
	transfers[uint32]("{b32,u32,f32}")
	transfers[int32]("s32")
	transfers[uint64]("{b64,u64,s64,f64}")

	define("cp.async.shared.global", 0, 5, copyAsync)
	define("cp.async.shared.global", 0, 6, copyAsync)
	define("cp.async.commit_group", 0, 0, commitCopies)
	define("cp.async.wait_group", 0, 1, func(w *warp) { awaitCopies(w, int(w.source(0)[0])) })
	define("cp.async.wait_all", 0, 0, func(w *warp) {
		commitCopies(w)
		awaitCopies(w, 0)
	})
}

// element views the i'th T of some bytes.
func element[T integer](data []byte, i int) *T { return (*T)(unsafe.Pointer(&data[i*bitsIn[T]()/8])) }

func transfers[T integer](types string) {
	for vector, count := range map[string]int{".": 1, ".v2.": 2, ".v4.": 4} {
		suffix := vector + types
		size := count * bitsIn[T]() / 8
		define("ld.param"+suffix, count, 2, loadParam[T](size))
		define("ld{,.volatile}.global"+suffix, count, 2, load[T](globalSpace, size, false))
		define("ld.global.nc"+suffix, count, 2, load[T](globalSpace, size, true))
		define("ld{,.volatile}.shared"+suffix, count, 2, load[T](sharedSpace, size, false))
		define("st{,.volatile}.global"+suffix, 0, 2+count, store[T](globalSpace, size))
		define("st{,.volatile}.shared"+suffix, 0, 2+count, store[T](sharedSpace, size))
	}
}

// deliver extends each T in data to a whole register.
func deliver[T integer](w *warp, lane int, data []byte) {
	for i := range w.current.results {
		w.result(i)[lane] = uint64(*element[T](data, i))
	}
}

func loadParam[T integer](size int) semantics {
	return func(w *warp) {
		params := w.block.launch.Params
		for lane := range w.enabled.all {
			offset := w.address(nil, 0, lane)
			if offset%uint64(size) != 0 || offset >= uint64(len(params)) || int(offset)+size > len(params) {
				w.failf(lane, "stray address: offset %d of %d bytes of parameters", offset, len(params))
			}
			deliver[T](w, lane, params[offset:])
		}
	}
}

//go:noinline
func load[T integer](in spaceOf, size int, readOnly bool) semantics {
	return func(w *warp) {
		s := in(w)
		for lane := range w.enabled.all {
			a := w.access(lane, s, w.address(s, 0, lane), size, size)
			if readOnly {
				a.mustBeConstant()
			}
			deliver[T](w, lane, a.read())
		}
	}
}

//go:noinline
func store[T integer](in spaceOf, size int) semantics {
	return func(w *warp) {
		s := in(w)
		var data [32]byte
		for lane := range w.enabled.all {
			for i := range w.current.sources[2:] {
				*element[T](data[:], i) = *at[T](w.source(2+i), lane)
			}
			a := w.access(lane, s, w.address(s, 0, lane), size, size)
			a.write(data[:size], 0)
		}
	}
}

// A copyQueue is a thread's asynchronous copies that it has not waited for.
type copyQueue struct {
	committed int // the number of groups so far
	pending   []pendingCopy
}

type pendingCopy struct {
	address     uint64
	size, group int
}

// copyAsync moves the data at once, and bars its use until the wait. Zeros follow a shorter source.
func copyAsync(w *warp) {
	global, shared := globalSpace(w), sharedSpace(w)
	size := int(w.source(4)[0])
	for lane := range w.enabled.all {
		var data [16]byte
		filled := int(*at[uint32](w.source(len(w.current.sources)-1), lane))
		if filled > size {
			w.failf(lane, "a source of %d bytes for a copy of %d", filled, size)
		}
		if filled > 0 {
			source := w.access(lane, global, w.address(global, 2, lane), filled, size)
			copy(data[:], source.read())
		}
		address := w.address(shared, 0, lane)
		target := w.access(lane, shared, address, size, size)
		target.write(data[:size], inFlight)
		queue := &w.copies[lane]
		queue.pending = append(queue.pending, pendingCopy{address, size, queue.committed})
	}
}

func commitCopies(w *warp) {
	for lane := range w.enabled.all {
		w.copies[lane].committed++
	}
}

// awaitCopies completes all groups but the newest few.
func awaitCopies(w *warp, newest int) {
	for lane := range w.enabled.all {
		queue := &w.copies[lane]
		done := 0
		for _, c := range queue.pending {
			if c.group >= queue.committed-newest {
				break
			}
			a := w.access(lane, sharedSpace(w), c.address, c.size, c.size)
			for i := range a.cells {
				a.cells[i].write = w.stamp(a.thread)
			}
			done++
		}
		queue.pending = slices.Delete(queue.pending, 0, done)
	}
}
