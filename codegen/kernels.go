package codegen

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/dave/jennifer/jen"
	"golang.org/x/sync/errgroup"

	"github.com/netc/netc/codegen/kernel"
	"github.com/netc/netc/codegen/target"
	"github.com/netc/netc/passes/plan"
)

// kernelSet holds each distinct kernel once, in the order of first use,
// so that a kernel which an edit changes stays where it was in the files.
type kernelSet struct {
	all   []*namedKernel
	byKey map[kernelKey]*namedKernel
	names namespace
}

type namedKernel struct {
	*plan.Kernel
	name  string
	loops []jen.Code
	isHot bool // it runs on every call, not only when weights change, and so earns assembly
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
	known.isHot = known.isHot || isHot && !k.IsScalar()
	return known.name
}

// function returns the name of the kernel's code for a target.
func (k *namedKernel) function(target string) string { return k.name + "_" + target }

// kernelFiles writes the kernels for every target, and for each architecture the table that the runtime picks from.
func (g *generator) kernelFiles() ([]File, error) {
	var arches []string
	for _, t := range target.Assembly {
		if g.wants(t.Name) && !slices.Contains(arches, t.Arch) {
			arches = append(arches, t.Arch)
		}
	}
	writers := []func() (File, error){g.portableKernels, func() (File, error) { return g.portableDispatch(arches) }}
	for _, arch := range arches {
		writers = append(writers,
			func() (File, error) { return g.assembly(arch), nil },
			func() (File, error) { return g.dispatch("netc_dispatch_"+arch+".go", withAssembly, arch) })
	}
	var running errgroup.Group
	files := make([]File, len(writers))
	for i, write := range writers {
		running.Go(func() (err error) {
			files[i], err = write()
			return err
		})
	}
	return files, running.Wait()
}

func (g *generator) hasPortable(k *namedKernel) bool { return !k.isHot || g.wants(portable) }

// portableKernels prints the functions as gofmt would leave them, since formatting them would take longer than all the rest.
func (g *generator) portableKernels() (File, error) {
	file := g.newGoFile("netc_kernels.go", "")
	for _, k := range g.kernels.all {
		if g.hasPortable(k) {
			file.body.WriteByte('\n')
			target.WriteGo(&file.body, k.function("Go"), kernel.Generate(k.Kernel, g.plans.Machine, target.Portable))
		}
	}
	for name, path := range map[string]string{RuntimeName: g.Runtime, "math": "math", "unsafe": "unsafe"} {
		if bytes.Contains(file.body.Bytes(), []byte(name+".")) {
			file.imports(path)
		}
	}
	return file.finish()
}

// assembly writes the file for an architecture, and each of its targets on a goroutine of its own.
func (g *generator) assembly(arch string) File {
	texts := make([][]byte, len(target.Assembly))
	var running sync.WaitGroup
	for i, t := range target.Assembly {
		if t.Arch == arch && g.wants(t.Name) {
			running.Go(func() { texts[i] = g.functions(t) })
		}
	}
	running.Wait()
	head := g.header() + buildLine(withAssembly) + "\n" + target.Prelude
	return File{"netc_kernels_" + arch + ".s", append([]byte(head), slices.Concat(texts...)...)}
}

func (g *generator) functions(t target.Target) []byte {
	file := t.NewFile()
	for _, k := range g.kernels.all {
		if k.isHot {
			file.Add(k.function(t.Name), kernel.Generate(k.Kernel, g.plans.Machine, t.ISA))
		}
	}
	return file.Bytes()
}
