package grid

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
)

var update = flag.Bool("update", false, "rewrite the golden schedules")

func planned(t *testing.T, source string) passes.Plans {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return passes.Compile(model, &plan.GPU, nil)
}

// TestGoldenSchedules fails when a step of training takes other launches. Each archive says what to look for.
func TestGoldenSchedules(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no golden schedules")
	}
	labels := regexp.MustCompile(`(?m): .*$`)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		scheduled, err := Of(planned(t, string(archive.Files[0].Data)).Step, &H100)
		if err != nil {
			t.Fatal(err)
		}
		got, golden := labels.ReplaceAllString(scheduled.String(), ""), &archive.Files[1]
		if *update {
			golden.Data = []byte(got)
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got != string(golden.Data) {
			t.Errorf("the schedule of %s is\n%s\nand not\n%s", path, got, golden.Data)
		}
	}
}

func TestOffsetsFit32Bits(t *testing.T) {
	scheduled, err := Of(planned(t, "net N { input x [1024, 1024]; output y = tanh(x) }").Batch, &H100)
	if err != nil {
		t.Fatal(err)
	}
	if scheduled.MaxBatch<<20 >= 1<<31 || scheduled.MaxBatch < 2000 {
		t.Errorf("a batch may have %d examples of 2²⁰ elements", scheduled.MaxBatch)
	}

	huge := planned(t, "net N { input x [1024]; output y = tanh(x) }").One
	plan.Steps(huge.Stages[1].Body)[0].Operands[0].Size = 4 << 31
	if _, err := Of(huge, &H100); err == nil || !strings.Contains(err.Error(), "output y = tanh(x): it has 2147483648 elements") {
		t.Errorf("got %v for a tensor that is too large", err)
	}
}

// TestBoxesThatMeet compares mayMeet with the bytes themselves.
func TestBoxesThatMeet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() box {
		b := box{start: random.IntN(60), size: 1 + random.IntN(2)}
		for range random.IntN(3) {
			b.axes = append(b.axes, stride{[]int{2, 4, 12, 24, -4, 5}[random.IntN(6)], 1 + random.IntN(4)})
		}
		return b
	}
	apart := 0
	for range 5000 {
		a, b := draw(), draw()
		if a.mayMeet(b) {
			continue
		}
		apart++
		taken := map[int]bool{}
		a.eachByte(func(at int) { taken[at] = true })
		b.eachByte(func(at int) {
			if taken[at] {
				t.Fatalf("%v and %v share byte %d", a, b, at)
			}
		})
	}
	if apart < 2500 {
		t.Errorf("only %d pairs are known to be apart", apart)
	}
}

func (b box) eachByte(visit func(at int)) {
	if len(b.axes) == 0 {
		for i := range b.size {
			visit(b.start + i)
		}
		return
	}
	for i := range b.axes[0].count {
		box{b.start + i*b.axes[0].bytes, b.size, b.axes[1:]}.eachByte(visit)
	}
}
