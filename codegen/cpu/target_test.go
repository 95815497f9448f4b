package cpu

import (
	"regexp"
	"testing"
	"unsafe"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/passes/plan"
	rt "github.com/netc/netc/runtime"
)

func TestArgsAreAsTheRuntimeHasThem(t *testing.T) {
	var args rt.Args
	word := unsafe.Sizeof(0)
	for name, pair := range map[string][2]int{
		"start of Start":    {wordOffset(vector.Word{Field: vector.BlockStart}) / wordBytes, int(unsafe.Offsetof(args.Start) / word)},
		"start of Count":    {wordOffset(vector.Word{Field: vector.BlockCount}) / wordBytes, int(unsafe.Offsetof(args.Count) / word)},
		"start of Pointers": {pointersOffset / wordBytes, int(unsafe.Offsetof(args.Pointers) / word)},
		"number of them":    {plan.MaxOperands, len(args.Pointers)},
		"start of Origin":   {wordOffset(vector.Word{Field: vector.RangeOrigin}) / wordBytes, int(unsafe.Offsetof(args.Origin) / word)},
		"axes of loops":     {plan.MaxLoopAxes, len(rt.Frame{}.At)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("the %s is %d here, but %d in the runtime", name, pair[0], pair[1])
		}
	}
}

func TestMasksNeverRunOut(t *testing.T) {
	target := avx512.target()
	b := vector.NewBuilder(target.ISA, false)
	b.Pointer(0)
	for lanes := 1; lanes <= target.Lanes; lanes++ {
		b.Emit(vector.Instr{Op: vector.Store, Args: []vector.Value{b.Float(1)}, Lanes: lanes})
	}
	file := target.NewFile()
	file.Add("stores", b.Finish())
	if beyond := regexp.MustCompile(`.*K([7-9]|1\d).*`).Find(file.Bytes()); beyond != nil {
		t.Errorf("a mask is in a register that is taken or does not exist: %s", beyond)
	}
}
