package safetensors

import (
	"bytes"
	"slices"
	"strings"
)

// wrappers are what torch.compile, DataParallel and, by custom, Lightning add to the names in a state_dict.
var wrappers = []string{"_orig_mod", "module", "model"}

// IsCounter reports whether a tensor is PyTorch's count of a batch norm's batches, which only matters without a momentum.
func IsCounter(name string) bool { return strings.HasSuffix("."+name, ".num_batches_tracked") }

// MatchNames gives the tensors of a state_dict the names that a net wants. It leaves alone a file that netc wrote.
func (f *File) MatchNames(wanted []string) {
	if f.Metadata[VersionKey] != "" {
		return
	}
	f.restoreTies()
	f.dropWrappers(wanted)
	f.dropTies(wanted)
}

// restoreTies lists a tied tensor under all its names. safetensors' save_model stores it once,
// and has the metadata map each other name to the stored one.
func (f *File) restoreTies() {
	stored := f.ByName()
	var restored []Tensor
	for alias, name := range f.Metadata {
		t, isTie := stored[name]
		if _, isTaken := stored[alias]; isTie && !isTaken {
			t.Name = alias
			restored = append(restored, t)
		}
	}
	slices.SortFunc(restored, func(a, b Tensor) int { return strings.Compare(a.Name, b.Name) })
	f.Tensors = append(f.Tensors, restored...)
}

// dropTies removes the unwanted copies of wanted tensors. A state_dict lists a tied weight for each module
// that uses it, where a net has it once.
func (f *File) dropTies(wanted []string) {
	isWanted := make(map[string]bool, len(wanted))
	for _, name := range wanted {
		isWanted[name] = true
	}
	all := slices.Clone(f.Tensors)
	f.Tensors = slices.DeleteFunc(f.Tensors, func(extra Tensor) bool {
		return !isWanted[extra.Name] && slices.ContainsFunc(all, func(t Tensor) bool { return t.equals(extra) && isWanted[t.Name] })
	})
}

func (t Tensor) equals(other Tensor) bool {
	return t.DType == other.DType && slices.Equal(t.Shape, other.Shape) && bytes.Equal(t.Data, other.Data)
}

// dropWrappers takes out of the tensors' names what wrapping a module in PyTorch has put in. It leaves a wrapper
// that is part of a wanted name, or that tells two tensors apart.
func (f *File) dropWrappers(wanted []string) {
	for _, wrapper := range wrappers {
		without := func(name string) string { return strings.ReplaceAll("."+name, "."+wrapper+".", ".")[1:] }
		if slices.ContainsFunc(wanted, func(name string) bool { return without(name) != name }) {
			continue
		}
		renamed := File{Tensors: slices.Clone(f.Tensors)}
		for i, t := range f.Tensors {
			renamed.Tensors[i].Name = without(t.Name)
		}
		if len(renamed.ByName()) == len(f.Tensors) {
			f.Tensors = renamed.Tensors
		}
	}
}
