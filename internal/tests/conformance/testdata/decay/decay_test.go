package decay

import (
	"math"
	"reflect"
	"runtime"
	"testing"

	rt "github.com/netc/netc/runtime"
)

// tiny is a variable, so that arithmetic on it happens when the test runs.
var tiny float32 = math.SmallestNonzeroFloat32

func TestDenormals(t *testing.T) {
	runtime.LockOSThread() // the floating-point mode belongs to the thread
	defer runtime.UnlockOSThread()
	for _, target := range rt.Targets() {
		if err := rt.SetTarget(target); err != nil {
			t.Fatal(err)
		}
		trainer, batch := NewTrainer(New(1)), make([]Example, 1)
		for i := range batch[0].X {
			batch[0].X[i] = 1
		}
		for step := range 2000 {
			if _, err := trainer.Step(batch); err != nil {
				t.Fatal(err)
			}
			clear(batch)
			if math.Float32bits(tiny+tiny) != 2 {
				t.Fatalf("%v: step %d left the caller flushing denormals", target, step)
			}
			if count := denormals(t, trainer); count > 0 {
				t.Fatalf("%v: step %d left %d denormals in the trainer", target, step, count)
			}
		}
	}
}

// denormals looks into the trainer's memory, since nothing but time would show them from outside.
func denormals(t *testing.T, trainer *Trainer) (count int) {
	memory := reflect.ValueOf(trainer.core).Elem().FieldByName("weights")
	if memory.Len() < 3*37*21 {
		t.Fatalf("%d numbers cannot hold the weights and both moments", memory.Len())
	}
	for i := range memory.Len() {
		if size := math.Abs(memory.Index(i).Float()); size > 0 && size < 0x1p-126 {
			count++
		}
	}
	return count
}
