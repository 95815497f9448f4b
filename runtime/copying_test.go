package runtime

import (
	goruntime "runtime"
	"testing"
	"unsafe"
)

func TestThreadsCopyEveryWordOnce(t *testing.T) {
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(5))
	for rows, words := range map[int]int{1: 5*manyWords + 3, 3: 2*manyWords + 1, 13: manyWords/2 + 7} {
		from, to := make([]int32, rows*words), make([]int32, rows*(words+1))
		for i := range from {
			from[i] = int32(i + 1)
		}
		new(Frame).copy(copying{unsafe.Pointer(&to[0]), unsafe.Pointer(&from[0]), wordBytes * (words + 1), wordBytes * words, rows, words})
		for i, got := range to {
			row, column := i/(words+1), i%(words+1)
			if column == words && got != 0 || column < words && got != from[row*words+column] {
				t.Fatalf("of %d rows, word %d of row %d is %d", rows, column, row, got)
			}
		}
	}
}
