package conformance

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"strings"
	"testing"

	"github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/codegen/kernel"
	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// bareKernel is planned by hand, to reach shapes that the passes seldom choose. Each operand ends at a guard page.
type bareKernel struct {
	plan.Kernel
	name   string
	memory [][]byte // of each operand; the last is the one that it stores to
	want   []byte
}

// newBareKernel starts a kernel whose last axes are reduced.
func newBareKernel(name string, vector, reduced int, sizes ...int) *bareKernel {
	k := &bareKernel{name: fmt.Sprint(name, sizes), Kernel: plan.Kernel{Vector: vector}}
	for i, size := range sizes {
		k.Axes = append(k.Axes, plan.Axis{Dim: ir.Dim{Size: size}})
		if i >= len(sizes)-reduced {
			k.Axes[i].Kind = plan.Reduced
		}
	}
	return k
}

func (k *bareKernel) expr(op ir.Op, t ir.Type, args ...int) int {
	k.Exprs = append(k.Exprs, plan.Expr{Op: op, Type: t, Args: args})
	return len(k.Exprs) - 1
}

func (k *bareKernel) constant(t ir.Type, value float64) int {
	k.Exprs = append(k.Exprs, plan.Expr{Op: ir.Const, Type: t, Value: value})
	return len(k.Exprs) - 1
}

// operand adds one with just the memory that it reaches.
func (k *bareKernel) operand(t ir.Type, strides ...int) int {
	length := 1
	for axis, stride := range strides {
		length += stride * (k.Axes[axis].Size - 1)
	}
	k.Operands = append(k.Operands, plan.Operand{Type: t, Layout: plan.Layout{Strides: strides}})
	k.memory = append(k.memory, make([]byte, length*t.Size()))
	return len(k.Operands) - 1
}

func (k *bareKernel) read(operand int) int {
	expr := k.expr(ir.Read, k.Operands[operand].Type)
	k.Exprs[expr].Operand = operand
	return expr
}

// store ends the kernel, and has add put each point's share into the element that is wanted.
func (k *bareKernel) store(expr int, strides []int, add func(want []byte, at []int)) *bareKernel {
	to := k.operand(k.Exprs[expr].Type, strides...)
	k.Stores = []plan.Store{{Access: plan.Access{Operand: to}, Expr: expr}}
	for i := range k.memory[to] {
		k.memory[to][i] = 0x35 // which must stay in any gaps
	}
	k.want = bytes.Clone(k.memory[to])
	if !k.Accumulates {
		k.eachPoint(nil, func(at []int) { clear(k.element(k.want, to, at)) })
	}
	k.eachPoint(nil, func(at []int) { add(k.element(k.want, to, at), at) })
	return k
}

func (k *bareKernel) eachPoint(at []int, visit func(at []int)) {
	if len(at) == len(k.Axes) {
		visit(at)
		return
	}
	for i := range k.Axes[len(at)].Size {
		k.eachPoint(append(at, i), visit)
	}
}

func (k *bareKernel) element(memory []byte, operand int, at []int) []byte {
	o := k.Operands[operand]
	return memory[o.Bytes(ir.Affine{Steps: o.Strides}.At(at)):][:o.Bytes(1)]
}

func (k *bareKernel) at(operand int, at []int) []byte {
	return k.element(k.memory[operand], operand, at)
}

// runBare expects the same bytes from every target.
func runBare(t *testing.T, kernels []*bareKernel) {
	w := newWorkspace(t)
	w.include("bare")
	w.writeBare(kernels)
	var operands [][][]byte
	for _, k := range kernels {
		operands = append(operands, k.memory)
	}
	var input bytes.Buffer
	w.check(gob.NewEncoder(&input).Encode(operands))
	w.write("operands.gob", input.Bytes())
	var results map[string][][]byte
	w.check(gob.NewDecoder(bytes.NewReader(w.goCommand("run", "./bare", "operands.gob"))).Decode(&results))
	if len(results) < max(len(chosen.targets), 1) {
		t.Errorf("only %d targets ran", len(results))
	}
	for name, got := range results {
		for i, k := range kernels {
			if !bytes.Equal(got[i], k.want) {
				t.Errorf("%s: %s gives\n%.80x, not\n%.80x", name, k.name, got[i], k.want)
			}
		}
	}
}

// writeBare writes the kernels in Go, and in assembly for the chosen platform.
func (w workspace) writeBare(kernels []*bareKernel) {
	var source bytes.Buffer
	fmt.Fprintf(&source, "package main\n\nimport (\n\"math\"\n\"unsafe\"\n\nrt %q\n)\n\nvar _ = math.Pi\n%s", module+"/runtime", chosen.offers())
	add := func(target string, isa vector.ISA, write func(name string, f *vector.Func)) {
		var names []string
		for i, k := range kernels {
			names = append(names, fmt.Sprint("kernel", i, target))
			write(names[i], kernel.Generate(&k.Kernel, &plan.CPU, isa))
		}
		fmt.Fprintf(&source, "func init() { kernels[rt.%s] = []func(*rt.Args){%s} }\n", target, strings.Join(names, ", "))
	}
	add("Portable", cpu.Portable, func(name string, f *vector.Func) { cpu.WriteGo(&source, name, f) })
	for _, t := range cpu.Assembly {
		if t.Arch != chosen.arch() {
			continue
		}
		file := t.NewFile()
		assemble := func(name string, f *vector.Func) {
			file.Add(name, f)
			fmt.Fprintf(&source, "func %s(args *rt.Args)\n", name)
		}
		add(t.Name, t.ISA, assemble)
		for _, e := range t.Extensions {
			if e.Skill == cpu.Words {
				add(e.Name, t.With(e), assemble)
			}
		}
		w.write("bare/kernels"+t.Name+".s", append([]byte(cpu.Prelude), file.Bytes()...))
	}
	w.write("bare/kernels.go", source.Bytes())
}
