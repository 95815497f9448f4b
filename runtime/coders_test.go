package runtime

import "testing"

func TestCodersAllocateNothing(t *testing.T) {
	classes := make([]int32, 0, 64)
	for _, coder := range []Coder{
		&Category{Classes{Names: []string{"Oslo"}}}, &Hashed{Classes: 9}, &Words{Classes: 9, Longest: 64, Pairs: true, MinLetters: 2, MaxLetters: 3},
	} {
		if count := testing.AllocsPerRun(3, func() { coder.Append(classes, " São  Paulo 1.0 ") }); count > 0 {
			t.Errorf("%T allocates %v times", coder, count)
		}
	}
}
