package codegen

import (
	"iter"
	"slices"
	"strings"

	"github.com/netc/netc/codegen/cpu"
)

// This file decides which targets a package has code for, and whose code runs on the others.

const portable = "Portable" // as the runtime spells it

// Targets lists what Options.InstructionSets may hold.
func Targets() []string {
	names := []string{strings.ToLower(portable)}
	for _, variant := range cpu.Variants {
		names = append(names, strings.ToLower(variant.Name))
	}
	return names
}

// TargetsOf lists those of [Targets] that some processor of an architecture runs.
func TargetsOf(arch string) []string {
	names := []string{strings.ToLower(portable)}
	for t, variant := range cpu.Variants {
		if t.Arch == arch {
			names = append(names, strings.ToLower(variant.Name))
		}
	}
	return names
}

// SkillOf returns the one kind of kernel in which one of [Targets] differs from the next best, or Plain if it differs in all.
func SkillOf(name string) cpu.Skill {
	for _, variant := range cpu.Variants {
		if strings.EqualFold(variant.Name, name) {
			return variant.Skill
		}
	}
	return cpu.Plain
}

// wants reports whether the package has code for a target: it, or an extension of it, was asked for.
func (o Options) wants(name string) bool {
	isOptional := false
	for t, variant := range cpu.Variants {
		buildsOnIt := t.Name == name || variant.Includes != nil && variant.Includes.Name == name
		switch {
		case variant.Name == name:
			isOptional = t.IsOptional
		case buildsOnIt && o.wants(variant.Name):
			return true
		}
	}
	switch {
	case o.Target != "":
		return strings.EqualFold(o.Target, name)
	case o.InstructionSets == nil:
		return !isOptional
	}
	return name == portable || slices.Contains(o.InstructionSets, strings.ToLower(name))
}

// architectures lists those for which the package has assembly.
func (o Options) architectures() (arches []string) {
	for _, t := range cpu.Assembly {
		if o.wants(t.Name) && !slices.Contains(arches, t.Arch) {
			arches = append(arches, t.Arch)
		}
	}
	return arches
}

// servedBy returns the target whose code runs where t is the best: t itself, or the next best that the package has.
func (o Options) servedBy(t cpu.Target) string {
	best := portable
	for _, other := range cpu.Assembly {
		if other.Arch == t.Arch && o.wants(other.Name) {
			best = other.Name
		}
		if other.Name == t.Name {
			break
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

// servers yields the targets of an architecture that run assembly for a kind of kernel, each with the target whose code that is.
func (o Options) servers(arch string, skill cpu.Skill) iter.Seq2[string, string] {
	isOfUse := func(e cpu.Extension) bool { return e.Skill == skill && o.wants(e.Name) }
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
				best := slices.IndexFunc(lineage, isOfUse)
				if best >= 0 && !yield(e.Name, lineage[best].Name) {
					return
				}
			}
		}
	}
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

// withoutAssembly returns the build constraint that holds wherever those of some architectures' files do not.
func withoutAssembly(arches []string) string {
	conditions := slices.Clone(arches)
	for i, arch := range arches {
		if release := releaseFor(arch); release != "" {
			conditions[i] = "(" + arch + " && " + release + ")"
		}
	}
	return "(!" + strings.Join(conditions, " && !") + ") || purego"
}
