package runtime

import (
	"math"
	"unsafe"
)

// Suppress writes the positions of each row's best boxes that no better one hides, and then -1.
// It sorts only as far as it must, and never takes a score of -Inf or NaN.
func Suppress(f *Frame, r *Ranking, scores, result, boxes, queue Address) {
	for row := range r.rows(f) {
		keys, kept, offset := rankedRow[float32](f, r, row, scores, result)
		waiting := positionHeap[float32]{keys: keys, items: unsafe.Slice((*int32)(f.pointer(queue)), len(keys))[:0]}
		for i, score := range keys {
			if score >= -math.MaxFloat32 {
				waiting.items = append(waiting.items, int32(i))
			}
		}
		waiting.arrange()
		first, count := unsafe.Add(f.pointer(boxes), offset), 0
		for count < len(kept) && len(waiting.items) > 0 {
			kept[count] = waiting.pop()
			if !r.isHidden(first, kept[count], kept[:count]) {
				count++
			}
		}
		for i := count; i < len(kept); i++ {
			kept[i] = -1
		}
	}
	f.watch.lap()
}

func (r *Ranking) isHidden(boxes unsafe.Pointer, candidate int32, better []int32) bool {
	a := r.rectangleAt(boxes, candidate)
	for _, i := range better {
		b := r.rectangleAt(boxes, i)
		if b.right <= a.left || a.right <= b.left || b.bottom <= a.top || a.bottom <= b.top {
			continue
		}
		shared := rectangle{max(a.left, b.left), max(a.top, b.top), min(a.right, b.right), min(a.bottom, b.bottom)}.area()
		if shared/(a.area()+b.area()-shared) > r.Overlap {
			return true
		}
	}
	return false
}

type rectangle struct{ left, top, right, bottom float32 }

// rectangleAt takes any two opposite corners.
func (r *Ranking) rectangleAt(boxes unsafe.Pointer, i int32) rectangle {
	b := *(*rectangle)(unsafe.Add(boxes, int(i)*r.Box))
	if b.left > b.right {
		b.left, b.right = b.right, b.left
	}
	if b.top > b.bottom {
		b.top, b.bottom = b.bottom, b.top
	}
	return b
}

// area has a conversion that keeps Go from fusing, so that all machines agree.
func (b rectangle) area() float32 { return float32((b.right - b.left) * (b.bottom - b.top)) }
