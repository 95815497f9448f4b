package codegen

import (
	"iter"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/codegen/cpu"
	"github.com/netc/netc/passes/plan"
)

const portable = "Portable" // as the runtime spells it

// Targets lists what Options.InstructionSets may hold.
func Targets() []string {
	names := []string{strings.ToLower(portable)}
	for _, t := range cpu.Assembly {
		names = append(names, strings.ToLower(t.Name))
		for _, e := range t.Extensions {
			names = append(names, strings.ToLower(e.Name))
		}
	}
	return names
}

// wants reports whether the package has code for a target: it, or an extension of it, was asked for.
func (o Options) wants(name string) bool {
	for _, t := range cpu.Assembly {
		for _, e := range t.Extensions {
			extends := t.Name == name || e.Includes != nil && e.Includes.Name == name
			if extends && o.wants(e.Name) {
				return true
			}
		}
	}
	if o.Target != "" {
		return strings.EqualFold(o.Target, name)
	}
	if o.InstructionSets == nil {
		return !slices.ContainsFunc(cpu.Assembly, func(t cpu.Target) bool { return t.Name == name && t.IsOptional })
	}
	return name == portable || slices.Contains(o.InstructionSets, strings.ToLower(name))
}

// releaseFor returns the build tag of the first Go that has an architecture's assembly, or "" if all do.
func releaseFor(arch string) string {
	i := slices.IndexFunc(cpu.Assembly, func(t cpu.Target) bool { return t.Arch == arch })
	return cpu.Assembly[i].Release
}

// withAssembly returns the build constraint of the files that are named for an architecture.
func withAssembly(arch string) string {
	if release := releaseFor(arch); release != "" {
		return release + " && !purego"
	}
	return "!purego"
}

// servedBy returns the target whose code runs where t is the best: t itself, or the next best that the package has.
func (o Options) servedBy(t cpu.Target) string {
	best := portable
	for _, other := range cpu.Assembly {
		if other.Arch == t.Arch && other.Lanes <= t.Lanes && o.wants(other.Name) {
			best = other.Name
		}
	}
	return best
}

// Substitutes returns the name of what serves each target that the package lacks, by the runtime's name for that.
func (o Options) Substitutes() map[string]string {
	substitutes := map[string]string{}
	for _, t := range cpu.Assembly {
		if !o.wants(t.Name) {
			substitutes[t.Name] = strings.ToLower(o.servedBy(t))
		}
	}
	return substitutes
}

// portableDispatch serves the builds that have none of the assembly for some architectures.
func (g *generator) portableDispatch(arches []string) *goFile {
	if arches == nil {
		return g.dispatch("netc_dispatch.go", "", "")
	}
	conditions := slices.Clone(arches)
	for i, arch := range arches {
		if release := releaseFor(arch); release != "" {
			conditions[i] = "(" + arch + " && " + release + ")"
		}
	}
	return g.dispatch("netc_dispatch_other.go", "(!"+strings.Join(conditions, " && !")+") || purego", "")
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

// servers yields the targets of an architecture that run assembly, each with the target whose code that is.
func (o Options) servers(arch string, skill cpu.Skill) iter.Seq2[string, string] {
	return func(yield func(served, server string) bool) {
		for _, t := range cpu.Assembly {
			server := o.servedBy(t)
			if t.Arch != arch || server == portable {
				continue
			}
			if !yield(t.Name, server) {
				return
			}
			for _, e := range t.Extensions {
				lineage := e.Lineage()
				best := slices.IndexFunc(lineage, func(e cpu.Extension) bool { return e.Skill == skill && o.wants(e.Name) })
				if best >= 0 && !yield(e.Name, lineage[best].Name) {
					return
				}
			}
		}
	}
}

// extends reports whether a kernel has code of its own for an extension.
func (o Options) extends(k *namedKernel, e cpu.Extension) bool {
	return k.isHot && o.wants(e.Name) && k.skill() == e.Skill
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
		return jen.Values(g.extent(axis.Dim), scalar("Within", axis.Within), scalar("Block", axis.Block), scalar("Serial", axis.Kind != plan.Parallel || oneThread))
	})
	return []jen.Code{number("Work", float32(work)), slice("Ranges", g.rt("Range"), ranges)}
}

// SkillOf returns the one kind of kernel in which one of [Targets] differs from the next best, or Plain if it differs in all.
func SkillOf(name string) cpu.Skill {
	for _, t := range cpu.Assembly {
		for _, e := range t.Extensions {
			if strings.EqualFold(e.Name, name) {
				return e.Skill
			}
		}
	}
	return cpu.Plain
}
