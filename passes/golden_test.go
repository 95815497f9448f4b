package passes_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
)

var update = flag.Bool("update", false, "rewrite the golden plans")

// TestGoldenPlans fails when an optimisation stops firing. Each archive says what to look for, and holds
// a net and then the outline of some of its programs.
func TestGoldenPlans(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no golden plans")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			plans := compile(t, string(archive.Files[0].Data))
			programs := map[string]*plan.Program{"one": plans.One, "batch": plans.Batch, "stream": plans.Stream, "step": plans.Step}
			for i, golden := range archive.Files[1:] {
				got := outline(programs[golden.Name])
				if !*update && got != string(golden.Data) {
					t.Errorf("the plan %s is\n%s\nand not\n%s", golden.Name, got, golden.Data)
				}
				archive.Files[1+i].Data = []byte(got)
			}
			if *update {
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func compile(t *testing.T, source string) passes.Plans {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return passes.Compile(model, &plan.CPU, func(program, pass string, result fmt.Stringer) {
		if v, ok := result.(passes.Verifier); ok {
			if err := v.Verify(); err != nil {
				t.Fatalf("%s after %s: %v", program, pass, err)
			}
		}
	})
}

func outline(p *plan.Program) string {
	text := p.Outline(summarise)
	for ; p.Shorter != nil; p = p.Shorter {
		text += fmt.Sprintf("again for lengths up to %v\n", p.Shorter.Longest)
	}
	return text
}

// summarise gives a step's axes, its operations and what is special about its operands.
func summarise(s *plan.Step) string {
	k := s.Kernel
	if k == nil {
		return s.Label + "\n"
	}
	var words []string
	for _, e := range k.Exprs {
		if e.Op != ir.Read && e.Op != ir.Const {
			words = append(words, e.Op.String())
		}
	}
	for _, operand := range k.Operands {
		if operand.Panel.Width > 0 {
			words = append(words, "+panels")
		}
		if operand.Prefetch.Extent > 0 {
			words = append(words, "+prefetch")
		}
	}
	if s.IsTile {
		words = append(words, "+tile")
	}
	if s.IsShared {
		words = append(words, "+shared")
	}
	if k.Sparsity != plan.Dense {
		words = append(words, "+sparse")
	}
	if k.Alternates {
		words = append(words, "+alternates")
	}
	var distinct []string
	for _, word := range words {
		if !slices.Contains(distinct, word) {
			distinct = append(distinct, word)
		}
	}
	return strings.TrimSpace(fmt.Sprint(k.Axes, " ", strings.Join(distinct, " "))) + "\n"
}

// TestVerifyFindsFaults damages a sound plan in each way that the verifier looks for.
func TestVerifyFindsFaults(t *testing.T) {
	const source = "net N { input x [5, 8]; output y = x |> dense(8) |> rnn(8) |> dense(3) }"
	stored := func(s *plan.Step) *plan.Address { return &s.Operands[s.Kernel.Stores[0].Operand] }
	for want, damage := range map[string]func(p *plan.Program, steps []*plan.Step){
		"reaches from":  func(_ *plan.Program, steps []*plan.Step) { stored(steps[0]).Offset += stored(steps[0]).Size },
		"outside its":   func(p *plan.Program, _ []*plan.Step) { p.Sizes[plan.Scratch] /= 2 },
		"does not hold": func(p *plan.Program, _ []*plan.Step) { p.Stages[0].Body = nil },
		"after its end": shareAcrossTurns,
		"byte -":        func(_ *plan.Program, steps []*plan.Step) { stored(inLoop(steps)).Steps[0] *= -1 },
	} {
		p := compile(t, source).One
		damage(p, plan.Steps(p.Stages[1].Body))
		if err := p.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func inLoop(steps []*plan.Step) *plan.Step {
	return steps[slices.IndexFunc(steps, func(s *plan.Step) bool { return s.In != nil })]
}

// shareAcrossTurns has a recurrence end its history with each turn, and write to it afterwards.
func shareAcrossTurns(p *plan.Program, steps []*plan.Step) {
	step := inLoop(steps)
	step.In.Private = append(step.In.Private, step.Operands[step.Kernel.Stores[0].Operand].Buffer)
	p.Stages[1].Body = append(p.Stages[1].Body[:0:0], steps[0], step.In, step)
}
