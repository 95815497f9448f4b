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
	wanted := make(map[string]*Weight, len(weights))
	for i := range weights {
		wanted[weights[i].Name] = &weights[i]
	}
	tensors, isAccessory := f.ByName(), map[string]bool{}
	for name, r := range scheme.Roundings {
		isAccessory[name+ScaleSuffix] = !r.IsDynamic
		if scale := tensors[name+ScaleSuffix]; !r.IsDynamic && !(float32(scale.At(0)) >= leastScale) {
			return fmt.Errorf("%s is %v, but a value cannot be divided by that", scale.Name, scale.At(0))
		}
	}
	var problems []string
	conformed := slices.Clone(f.Tensors)
	for i, t := range conformed {
		s, w := scheme.Weights[t.Name], wanted[t.Name]
		if s == nil || !s.Type.IsInteger() {
			s = nil
		} else {
			isAccessory[t.Name+ScaleSuffix], isAccessory[t.Name+ZeroSuffix] = true, s.HasZeros
		}
		takesCodes := w != nil && w.Storage != nil && w.Storage.Type.IsInteger()
		switch {
		case takesCodes && s != nil && s.serves(w.Storage):
			if err := (Coded{Storage: s, Data: t.Data}).checkCodes(); err != nil {
				return fmt.Errorf("the file is corrupt: %s: %w", t.Name, err)
			}
		case takesCodes && s != nil && slices.Equal(s.Shape, w.Shape):
			problems = append(problems, fmt.Sprintf("%s is %s in the file, but %s in the package", t.Name, s.describe(), w.Storage.describe()))
		case takesCodes && s == nil && slices.Equal(t.Shape, w.Shape):
			problems = append(problems, fmt.Sprintf("%s is %s in the file, but %s in the package", t.Name, t.DType, w.Storage.Type))
		case s != nil:
			values := make([]float32, elementsOf(s.Shape))
			s.Coded(t.Name, tensors).Decode(values)
			conformed[i] = overFloats(t.Name, s.Shape, values)
		}
	}
	if problems != nil {
		return OtherTypes(problems)
	}
	f.Tensors = slices.DeleteFunc(conformed, func(t Tensor) bool { return isAccessory[t.Name] && wanted[t.Name] == nil })
	return nil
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
