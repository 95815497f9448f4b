package safetensors

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// VersionKey is the key of metadata that says how netc named and laid out the weights.
// A file without it is PyTorch's, which version 1 follows.
const VersionKey = "netc.format"

// A file is in the first format that can hold it, so that earlier releases read all that they could.
const (
	floatVersion = 1 // all is float32
	version      = 2
)

// SourceKey is the key of metadata that holds a digest of the source whose package wrote the weights.
const SourceKey = "netc.source"

// SourceTextKey is the key of metadata that holds that source itself, by which netc tells whether an edit matters.
const SourceTextKey = "netc.source.text"

// Stamp tells apart the files that record a source, given their metadata.
func Stamp(metadata map[string]string) string {
	return metadata[SourceKey] + " " + metadata[ChecksumKey]
}

// Weight is one parameter or buffer of a model, in PyTorch's layout.
type Weight struct {
	Name   string
	Shape  []int
	Values []float32
	Domain Domain

	Storage *Storage // nil for float32
	Codes   []byte   // in place of Values, if it has a Storage
}

// form returns the type and the shape of the weight's tensor. F32 stands for any float.
func (w *Weight) form() (DType, []int) {
	if w.Storage.hasCodes() {
		return w.Storage.Type.Coding().DType, w.Storage.CodeShape()
	}
	return F32, w.Shape
}

// EncodeWeights writes a weights file that records metadata, the format's version and a checksum.
// The metadata must include the Scheme's, if there is one. The same arguments always give the same bytes.
func EncodeWeights(w io.Writer, weights []Weight, metadata map[string]string) (int64, error) {
	tensors := make([]Tensor, len(weights))
	for i, weight := range weights {
		if weight.Storage != nil {
			tensors[i] = weight.Storage.tensor(weight.Name, weight.Codes)
		} else {
			tensors[i] = overFloats(weight.Name, weight.Shape, weight.Values)
		}
	}
	return EncodeTensors(w, tensors, metadata)
}

// EncodeTensors is EncodeWeights for weights that are tensors already.
func EncodeTensors(w io.Writer, tensors []Tensor, metadata map[string]string) (int64, error) {
	file := File{Tensors: slices.Clone(tensors), Metadata: map[string]string{}}
	// The format allows no gaps, so only this order aligns every element.
	slices.SortStableFunc(file.Tensors, func(a, b Tensor) int { return b.DType.Size() - a.DType.Size() })
	maps.Copy(file.Metadata, metadata)
	needed := floatVersion
	for key := range metadata {
		if strings.HasPrefix(key, storedKey) || strings.HasPrefix(key, roundingKey) {
			needed = version
		}
	}
	file.Metadata[VersionKey] = strconv.Itoa(needed)
	file.Metadata[ChecksumKey] = file.checksum(w)
	return file.WriteTo(w)
}

// DecodeWeights fills the Values of each weight from a file, which may be a PyTorch state_dict as it is.
// The file must hold exactly those weights, each within its domain, and agree with each key of metadata that it records.
// The error lists the differences. After an error, no Values have changed.
func DecodeWeights(file []byte, into []Weight, metadata map[string]string) error {
	parsed, err := ParseWeights(file)
	if err != nil {
		return err
	}
	return parsed.Decode(into, metadata)
}

// ParseWeights is Parse for a weights file, whose format it knows and whose checksum, if it has one, is right.
func ParseWeights(file []byte) (*File, error) {
	parsed, err := Parse(file)
	if err != nil {
		return nil, err
	}
	if recorded, ok := parsed.Metadata[VersionKey]; ok {
		if number, err := strconv.Atoi(recorded); err != nil || number < 1 || number > version {
			return nil, fmt.Errorf("the weights are in format %q, but this netc reads only up to format %d; upgrade netc",
				recorded, version)
		}
	}
	if recorded, ok := parsed.Metadata[ChecksumKey]; ok && recorded != parsed.checksum(nil) {
		return nil, fmt.Errorf("the file is corrupt: its content does not match its checksum "+
			"(a tool that edits weights must drop %s from the metadata)", ChecksumKey)
	}
	return parsed, nil
}

// Decode is DecodeWeights for a file that has been parsed.
func (f *File) Decode(into []Weight, metadata map[string]string) error {
	tensors, err := f.Match(into, metadata)
	for i, t := range tensors {
		t.Floats(into[i].Values)
	}
	return err
}

// Match makes the checks of Decode, and returns the tensor of each weight. The weights need no Values.
func (f *File) Match(weights []Weight, metadata map[string]string) ([]Tensor, error) {
	names := make([]string, len(weights))
	for i, weight := range weights {
		names[i] = weight.Name
	}
	f.MatchNames(names)
	if err := f.Conform(weights); err != nil {
		return nil, err
	}
	tensors := f.ByName()
	problems := misfits(tensors, weights)
	if len(problems) == 0 { // otherwise the metadata would only say the same at greater length
		problems = disagreements(f.Metadata, metadata)
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("the weights do not fit the net:\n\t%s\ntrain the net again, or change it to match the weights",
			strings.Join(problems, "\n\t"))
	}
	matched := make([]Tensor, len(weights))
	for i, weight := range weights {
		matched[i] = tensors[weight.Name]
		if err := matched[i].CheckValues(weight.Domain); err != nil {
			return nil, err
		}
	}
	return matched, nil
}

// ByName returns the tensors by their names.
func (f *File) ByName() map[string]Tensor {
	tensors := make(map[string]Tensor, len(f.Tensors))
	for _, t := range f.Tensors {
		tensors[t.Name] = t
	}
	return tensors
}

// misfits describes each weight that is missing or misshapen, and then each tensor that is extra.
func misfits(tensors map[string]Tensor, weights []Weight) []string {
	var problems, extras []string
	wanted := make(map[string]bool, len(weights))
	for _, weight := range weights {
		wanted[weight.Name] = true
		dtype, shape := weight.form()
		switch t, found := tensors[weight.Name]; {
		case !found:
			problems = append(problems, fmt.Sprintf("missing: %s %s", weight.Name, FormatShape(weight.Shape)))
		case !slices.Equal(t.Shape, shape):
			problems = append(problems, fmt.Sprintf("misshapen: %s is %s in the file, but %s in the net",
				t.Name, FormatShape(t.Shape), FormatShape(weight.Shape)))
		case dtype == F32 && !t.DType.IsFloat():
			problems = append(problems, fmt.Sprintf("mistyped: %s is %s, not floating point", t.Name, t.DType))
		}
	}
	for name, t := range tensors {
		if !wanted[name] && !IsCounter(name) {
			extras = append(extras, fmt.Sprintf("extra: %s %s", name, FormatShape(t.Shape)))
		}
	}
	slices.Sort(extras)
	return append(problems, extras...)
}

// disagreements describes each difference once, although several statistics may record the same columns.
func disagreements(recorded, expected map[string]string) []string {
	keys := map[string]string{} // the first for each difference
	for key, want := range expected {
		if got, ok := recorded[key]; ok && got != want {
			difference := fmt.Sprintf("%q in the file, but %q in the net", got, want)
			if first, seen := keys[difference]; !seen || key < first {
				keys[difference] = key
			}
		}
	}
	var problems []string
	for difference, key := range keys {
		problems = append(problems, "different: "+key+" is "+difference)
	}
	slices.Sort(problems)
	return problems
}
