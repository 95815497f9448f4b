package codegen

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/netc/netc/codegen/kernel"
	"github.com/netc/netc/codegen/target"
	"github.com/netc/netc/passes/plan"
)

// kernelSet holds each distinct kernel once.
type kernelSet struct {
	all    []*namedKernel
	byText map[string]*namedKernel
}

type namedKernel struct {
	*plan.Kernel
	name  string
	loops string
	isHot bool // it runs on every call, not only when weights change, and so earns assembly
}

func (g *generator) kernelName(k *plan.Kernel, isHot bool) string {
	set, text := &g.kernels, k.String()
	known := set.byText[text]
	if known == nil {
		if set.byText == nil {
			set.byText = map[string]*namedKernel{}
		}
		known = &namedKernel{Kernel: k, name: kindOf(k) + "Kernel" + strconv.Itoa(len(set.all)+1), loops: g.loops(k)}
		set.all, set.byText[text] = append(set.all, known), known
	}
	known.isHot = known.isHot || isHot
	return known.name
}

// kernelFiles writes the kernels for every target, and for each architecture the table that the runtime picks from.
// The Go here is written as gofmt would leave it, since formatting it would take longer than all the rest.
func (g *generator) kernelFiles() []File {
	wanted := slices.DeleteFunc(slices.Clone(target.Assembly), func(t target.Target) bool { return !g.wants(t.Name) })
	var running sync.WaitGroup
	files := make([]File, 1+len(wanted))
	running.Go(func() { files[0] = File{"netc_kernels.go", g.portableKernels()} })
	var arches []string
	for i, t := range wanted {
		running.Go(func() { files[1+i] = File{"netc_" + strings.ToLower(t.Name) + "_" + t.Arch + ".s", g.assembly(t)} })
		arches = append(arches, t.Arch)
	}
	running.Wait()

	if arches = slices.Compact(arches); arches == nil {
		return append(files, File{"netc_dispatch.go", g.dispatch("", nil)})
	}
	for _, arch := range arches {
		targets := slices.DeleteFunc(slices.Clone(wanted), func(t target.Target) bool { return t.Arch != arch })
		files = append(files, File{"netc_dispatch_" + arch + ".go", g.dispatch(withAssembly, targets)})
	}
	elsewhere := "!" + strings.Join(arches, " && !")
	if len(arches) > 1 {
		elsewhere = "(" + elsewhere + ")"
	}
	return append(files, File{"netc_dispatch_other.go", g.dispatch("\n//go:build "+elsewhere+" || purego\n", nil)})
}

const withAssembly = "\n//go:build !purego\n"

func (g *generator) wants(target string) bool {
	return g.Target == "" || strings.EqualFold(g.Target, target)
}

func (g *generator) hasPortable(k *namedKernel) bool { return !k.isHot || g.wants("portable") }

func (g *generator) portableKernels() []byte {
	var body bytes.Buffer
	for _, k := range g.kernels.all {
		if g.hasPortable(k) {
			body.WriteByte('\n')
			target.WriteGo(&body, k.name+"Go", kernel.Generate(k.Kernel, g.plans.Machine, target.Portable))
		}
	}
	var s source
	s.printf("%s\npackage %s\n", g.header(), g.Package)
	if body.Len() == 0 {
		return s.Bytes()
	}
	s.printf("\nimport (\n")
	if bytes.Contains(body.Bytes(), []byte("math.")) {
		s.printf("\t\"math\"\n")
	}
	s.printf("\t\"unsafe\"\n\n\trt %q\n)\n%s", g.Runtime, &body)
	return s.Bytes()
}

func (g *generator) assembly(t target.Target) []byte {
	file := t.NewFile()
	for _, k := range g.kernels.all {
		if k.isHot {
			file.Add(k.name+t.Name, kernel.Generate(k.Kernel, g.plans.Machine, t.ISA))
		}
	}
	return append([]byte(g.header()+withAssembly+"\n"+target.Prelude), file.Bytes()...)
}

func (g *generator) dispatch(constraint string, targets []target.Target) []byte {
	var s source
	s.printf("%s%s\npackage %s\n\nimport rt %q\n", g.header(), constraint, g.Package, g.Runtime)
	for _, k := range g.kernels.all {
		var code []string
		if g.hasPortable(k) {
			code = append(code, "rt.Portable: "+k.name+"Go")
		}
		s.printf("\n")
		for _, t := range targets {
			if k.isHot {
				s.printf("func %s%s(args *rt.Args)\n", k.name, t.Name)
				code = append(code, "rt."+t.Name+": "+k.name+t.Name)
			}
		}
		if k.isHot && targets != nil {
			s.printf("\n")
		}
		s.printf("var %s = rt.Kernel{Code: rt.Code{%s}%s}\n", k.name, strings.Join(code, ", "), k.loops)
	}
	return s.Bytes()
}

// loops returns the fields that describe a kernel's outer loops to the runtime.
func (g *generator) loops(k *plan.Kernel) string {
	if len(k.Outer) == 0 {
		return ""
	}
	axes := make([]plan.Axis, len(k.Outer))
	for i, axis := range k.Outer {
		axes[i] = k.Axes[axis]
	}
	fields := ", " + g.loopFields(axes, k.Work(), k.OneThread)
	if k.Alternates {
		fields += ", Alternates: true"
	}
	if count := k.BandAxes(); count > 0 {
		fields += ", InBand: " + strconv.Itoa(count)
	}
	return fields
}

func (g *generator) loopFields(axes []plan.Axis, work plan.Cycles, oneThread bool) string {
	var list []string
	for _, axis := range axes {
		fields := g.extent(axis.Dim)
		if axis.Block > 0 {
			fields += ", Block: " + strconv.Itoa(axis.Block)
		}
		if axis.Kind != plan.Parallel || oneThread {
			fields += ", Serial: true"
		}
		list = append(list, "{"+fields+"}")
	}
	return "Work: " + strconv.FormatFloat(float64(work), 'g', -1, 32) + ", Loops: []rt.Loop{" + strings.Join(list, ", ") + "}"
}
