package codegen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/codegen/kernel"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// kernelSet holds each distinct kernel once, in the order of first use,
// so that a kernel which an edit changes stays where it was in the files.
type kernelSet struct {
	all   []*namedKernel
	byKey map[kernelKey]*namedKernel
	names namespace
	tiles []ir.Type // the weights of the runtime's tiles that are used
}

type namedKernel struct {
	*plan.Kernel
	name     string
	loops    []jen.Code
	portable string // the name of its portable function, or "" if it has none
	isHot    bool   // it earns assembly, as it runs on every call or is a long copy
}

// kernelName names a kernel for its content, so that an edit renames only those that it changes.
func (g *generator) kernelName(k *plan.Kernel, isHot bool) string {
	set, key := &g.kernels, keyOf(k)
	known := set.byKey[key]
	if known == nil {
		name := set.names.claim(fmt.Sprintf("%s_%x", kindOf(k), key[:3]))
		known = &namedKernel{Kernel: k, name: name, loops: g.loops(k)}
		set.all = append(set.all, known)
		set.byKey[key] = known
	}
	if (isHot || isLongCopy(k)) && !k.IsScalar() {
		known.isHot = true
	}
	return known.name
}

// isLongCopy reports whether a kernel does little but read so many weights that a program's start would wait for it.
func isLongCopy(k *plan.Kernel) bool {
	const many, fewExprs = 1 << 16, 8
	return points(k) >= many && len(k.Exprs) <= fewExprs
}

// function returns the name of the kernel's code for a target.
func (k *namedKernel) function(target string) string { return k.name + "_" + target }

// kernelFiles writes the kernels for every target, and for each architecture the table that the runtime picks from.
func (g *generator) kernelFiles() ([]File, error) {
	arches := g.architectures()
	files := make([]File, len(arches))
	var running sync.WaitGroup
	for i, arch := range arches {
		running.Go(func() { files[i] = g.assembly(arch) })
	}
	inGo := []*goFile{g.portableKernels(), g.portableDispatch(arches)}
	for _, arch := range arches {
		inGo = append(inGo, g.dispatch("netc_dispatch_"+arch+".go", withAssembly(arch), arch))
	}
	running.Wait()
	for _, file := range inGo {
		finished, err := file.finish()
		if err != nil {
			return nil, err
		}
		files = append(files, finished)
	}
	return files, nil
}

// portableKernels prints the functions as gofmt would leave them, since formatting them would take longer than all the rest.
// Kernels of training and of prediction often come to the same Go, and then share a function.
func (g *generator) portableKernels() *goFile {
	file := g.newGoFile("netc_kernels.go", "")
	named := map[string]string{} // by their bodies
	for _, k := range g.kernels.all {
		if k.isHot && !g.wants(portable) {
			continue
		}
		var text bytes.Buffer
		cpu.WriteGo(&text, k.function("Go"), kernel.Generate(k.Kernel, g.plans.Machine, cpu.Portable))
		_, body, _ := strings.Cut(text.String(), "\n")
		if named[body] == "" {
			named[body] = k.function("Go")
			fmt.Fprintf(&file.body, "\n%s", &text)
		}
		k.portable = named[body]
	}
	for name, path := range map[string]string{RuntimeName: g.Runtime, "math": "math", "unsafe": "unsafe"} {
		if bytes.Contains(file.body.Bytes(), []byte(name+".")) {
			file.imports(path)
		}
	}
	return file
}

// assembly writes the file for an architecture, and each of its targets on a goroutine of its own.
func (g *generator) assembly(arch string) File {
	texts := make([][]byte, len(cpu.Assembly))
	var running sync.WaitGroup
	for i, t := range cpu.Assembly {
		if t.Arch == arch && g.wants(t.Name) {
			running.Go(func() { texts[i] = g.functions(t) })
		}
	}
	running.Wait()
	head := g.header() + buildLine(withAssembly(arch)) + "\n" + cpu.Prelude
	return File{"netc_kernels_" + arch + ".s", append([]byte(head), slices.Concat(texts...)...)}
}

func (g *generator) functions(t cpu.Target) []byte {
	file := t.NewFile()
	for _, k := range g.kernels.all {
		if k.isHot {
			file.Add(k.function(t.Name), kernel.Generate(k.Kernel, g.plans.Machine, t.ISA))
		}
		for _, e := range t.Extensions {
			if k.isHot && k.skill() == e.Skill && g.wants(e.Name) {
				file.Add(k.function(e.Name), kernel.Generate(k.Kernel, g.plans.Machine, t.With(e)))
			}
		}
	}
	return file.Bytes()
}
