package safetensors

import (
	"fmt"
	"slices"
	"strings"
)

// Conform readies the file's tensors for a net that takes some weights. It decodes the integers that the net takes
// as floats, and drops the scales that it has no use for. It refuses integers that the net takes in another form.
func (f *File) Conform(weights []Weight) error {
	scheme, err := f.Scheme()
	if err != nil {
		return err
	}
	tensors := f.ByName()
	isScale, err := scheme.checkScales(tensors)
	if err != nil {
		return err
	}
	wanted := make(map[string]Weight, len(weights))
	for _, w := range weights {
		wanted[w.Name] = w
	}
	var problems []string
	var conformed []Tensor
	for _, t := range f.Tensors {
		w, isWanted := wanted[t.Name]
		switch s := scheme.Weights[t.Name]; {
		case isScale[t.Name] && !isWanted:
			continue
		case s.hasCodes() && w.Storage.hasCodes() && s.serves(w.Storage):
			if err := (Coded{Storage: s, Data: t.Data}).checkCodes(); err != nil {
				return fmt.Errorf("the file is corrupt: %s: %w", t.Name, err)
			}
		case s.hasCodes() && w.Storage.hasCodes() && slices.Equal(s.Shape, w.Shape):
			problems = append(problems, fmt.Sprintf("%s is %s in the file, but %s in the package", t.Name, s.describe(), w.Storage.describe()))
		case s.hasCodes():
			values := make([]float32, elementsOf(s.Shape))
			s.Coded(t.Name, tensors).Decode(values)
			t = overFloats(t.Name, s.Shape, values)
		case w.Storage.hasCodes() && slices.Equal(t.Shape, w.Shape):
			problems = append(problems, fmt.Sprintf("%s is %s in the file, but %s in the package", t.Name, t.DType, w.Storage.Type))
		}
		conformed = append(conformed, t)
	}
	if problems != nil {
		return OtherTypes(problems)
	}
	f.Tensors = conformed
	return nil
}

// hasCodes reports whether the storage, which may be nil, is of an integer type.
func (s *Storage) hasCodes() bool { return s != nil && s.Type.IsInteger() }

// checkScales returns the names of the scales and the zero points, if all can be computed with.
func (s Scheme) checkScales(tensors map[string]Tensor) (map[string]bool, error) {
	isScale := map[string]bool{}
	for _, name := range sortedKeys(s.Weights) {
		storage := s.Weights[name]
		if storage.hasCodes() {
			isScale[name+ScaleSuffix] = true
		}
		if storage.hasCodes() && storage.HasZeros {
			isScale[name+ZeroSuffix] = true
			if err := storage.checkZeros(tensors[name+ZeroSuffix].Values()); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	for _, name := range sortedKeys(s.Roundings) {
		if s.Roundings[name].IsDynamic {
			continue
		}
		scale := tensors[name+ScaleSuffix]
		if scale.At(0) < leastScale {
			return nil, fmt.Errorf("%s is %v, but a value cannot be divided by that", scale.Name, scale.At(0))
		}
		isScale[scale.Name] = true
	}
	for _, name := range sortedKeys(isScale) {
		if err := tensors[name].CheckValues(Finite); err != nil {
			return nil, err
		}
	}
	return isScale, nil
}

// leastScale is the least normal float32, whose inverse is finite.
const leastScale = 0x1p-126

// serves reports whether code that was compiled for another description reads these codes rightly.
func (s *Storage) serves(other *Storage) bool {
	same := *s
	if other.Input == "" {
		same.Input = ""
	}
	same.IsShort = s.IsShort && other.IsShort
	return same.describe() == other.describe()
}

// OtherTypes returns the error for a file that a package could take only by rounding it.
func OtherTypes(problems []string) error {
	const most = 5
	if len(problems) > most {
		problems = append(problems[:most:most], fmt.Sprintf("and %d more", len(problems)-most))
	}
	return fmt.Errorf("the package was built for weights of other types:\n\t%s\n"+
		"build it for this file with `netc build --weights`, or convert the file with `netc quantize`", strings.Join(problems, "\n\t"))
}
