package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/passes/plan"
)

// portableDispatch serves the builds that have none of the assembly for some architectures.
func (g *generator) portableDispatch(arches []string) *goFile {
	if arches == nil {
		return g.dispatch("netc_dispatch.go", "", "")
	}
	return g.dispatch("netc_dispatch_other.go", withoutAssembly(arches), "")
}

// dispatch declares each kernel with its code for an architecture, or for "" with portable code alone.
func (g *generator) dispatch(name, constraint, arch string) *goFile {
	file := g.newGoFile(name, constraint)
	for _, k := range g.kernels.all {
		var lines, code []jen.Code
		if k.portable != "" {
			code = append(code, g.rt(portable).Op(":").Id(k.portable))
		}
		for served, server := range g.servers(arch, k.skill()) {
			if !k.isHot {
				break
			}
			code = append(code, g.rt(served).Op(":").Id(k.function(server)))
			if server == served {
				lines = append(lines, g.signature(k, server))
			}
		}
		fields := append([]jen.Code{field("Code", g.rt("Code").Values(code...))}, k.loops...)
		file.declare(append(lines, jen.Var().Id(k.name).Op("=").Add(g.rt("Kernel").Values(fields...)))...)
	}
	g.dispatchTiles(file, arch)
	for _, t := range cpu.Assembly {
		if t.Arch == arch && t.IsOptional {
			file.declare(jen.Func().Id("init").Params().Block(g.rt("Offer").Call(g.rt(t.Name))))
		}
	}
	return file
}

func (k *namedKernel) skill() cpu.Skill {
	switch {
	case k.MultipliesWords():
		return cpu.Words
	case k.HasPairs():
		return cpu.Pairs
	}
	return cpu.Plain
}

// signature declares a kernel's assembly for a target.
func (g *generator) signature(k *namedKernel, target string) jen.Code {
	return jen.Func().Id(k.function(target)).Params(jen.Id("args").Op("*").Add(g.rt("Args")))
}

// loops returns the fields that describe a kernel's outer loops to the runtime.
func (g *generator) loops(k *plan.Kernel) []jen.Code {
	if len(k.Outer) == 0 {
		return nil
	}
	axes := make([]plan.Axis, len(k.Outer))
	for i, axis := range k.Outer {
		axes[i] = k.Axes[axis]
	}
	return append(g.ranges(axes, k.Work(), k.OneThread), scalar("Alternates", k.Alternates), scalar("ByRows", k.ByRows))
}

// ranges returns the fields that a kernel and a loop have in common.
func (g *generator) ranges(axes []plan.Axis, work plan.Cycles, oneThread bool) []jen.Code {
	ranges := each(axes, func(axis plan.Axis) jen.Code {
		isSerial := axis.Kind != plan.Parallel || oneThread
		return jen.Values(g.extent(axis.Dim), scalar("Within", axis.Within), scalar("Block", axis.Block), scalar("Grain", axis.Cut.Grain), scalar("Serial", isSerial))
	})
	return []jen.Code{number("Work", float32(work)), slice("Ranges", g.rt("Range"), ranges)}
}
