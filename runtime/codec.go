package runtime

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/netc/netc/runtime/safetensors"
)

// This file serves nets whose file holds weights in few bits. Prediction reads the codes of such a weight, and
// training its floats. A set that comes from a file has no floats for it until a trainer needs them; in any other
// set the floats are the truth, and are rounded when it is published. Scales are weights like any others.

// Codec converts between the floats and the codes of a net's weights.
type Codec struct {
	metadata map[string]string
	scheme   safetensors.Scheme
	bind     sync.Once
	coded    []codedWeight
}

// codedWeight numbers a weight of few bits, and those that hold its scales and zero points, which are -1 if it has none.
type codedWeight struct {
	*safetensors.Storage
	weight, scale, zero int
}

// NewCodec takes the descriptions of the weights file that a package was built for.
func NewCodec(metadata map[string]string) *Codec {
	scheme, err := safetensors.ParseScheme(metadata)
	if err != nil {
		panic(err) // the compiler has written them
	}
	return &Codec{metadata: metadata, scheme: scheme}
}

func (c *Codec) weightsOf(net *Net) []codedWeight {
	c.bind.Do(func() {
		for i, w := range net.Weights {
			if s := c.scheme.Weights[w.Name]; s != nil {
				c.coded = append(c.coded, codedWeight{s, i, net.find(w.Name + safetensors.ScaleSuffix), net.find(w.Name + safetensors.ZeroSuffix)})
			}
		}
	})
	return c.coded
}

func (w codedWeight) in(s *weightSet) safetensors.Coded {
	coded := safetensors.Coded{Storage: w.Storage, Data: s.codes[w.weight]}
	if w.scale >= 0 {
		coded.Scales = s.weights[w.scale]
	}
	if w.zero >= 0 {
		coded.Zeros = s.weights[w.zero]
	}
	return coded
}

func (c *Codec) recordScheme(metadata map[string]string) { maps.Copy(metadata, c.metadata) }

func (c *Codec) storageOf(name string) *safetensors.Storage { return c.scheme.Weights[name] }

// takeCodes gives a set the codes of a file's tensors. It converts floats of another type, if that loses nothing.
func (c *Codec) takeCodes(net *Net, s *weightSet, file *safetensors.File, stored []safetensors.Tensor) error {
	problems := c.otherRoundings(file)
	s.codes = make([][]byte, len(stored))
	for _, w := range c.weightsOf(net) {
		t := stored[w.weight]
		switch {
		case t.DType != w.Type.Coding().DType:
			s.codes[w.weight] = allocate(w.Bytes())
			if !roundsExactly(w.in(s), t.Values()) {
				problems = append(problems, fmt.Sprintf("%s is %s in the file, but %s in the package", t.Name, t.DType, w.Type))
			}
		case !isAligned(t.Data, t.DType.Size()), net.Weights[w.weight].IsHot && !s.file.suitsKernels(t.Data):
			s.codes[w.weight] = allocate(len(t.Data))
			copy(s.codes[w.weight], t.Data)
		default:
			s.codes[w.weight] = t.Data
		}
	}
	if problems != nil {
		return safetensors.OtherTypes(problems)
	}
	return nil
}

// otherRoundings describes each rounding that the package does and the file does not ask for.
func (c *Codec) otherRoundings(file *safetensors.File) (problems []string) {
	asked, _ := safetensors.ParseScheme(file.Metadata) // which the file has passed
	for name, r := range c.scheme.Roundings {
		if other, ok := asked.Roundings[name]; !ok || other != r {
			problems = append(problems, name+" is not rounded in the file as it is in the package")
		}
	}
	slices.Sort(problems)
	return problems
}

func roundsExactly(coded safetensors.Coded, values []float32) bool {
	decoded := make([]float32, len(values))
	coded.Round(values)
	coded.Decode(decoded)
	return slices.EqualFunc(values, decoded, func(a, b float32) bool { return a == b || math.IsNaN(float64(a)) })
}

// roundAll makes a set's codes from its floats.
func (c *Codec) roundAll(net *Net, s *weightSet) {
	if s.codes == nil {
		s.codes = make([][]byte, len(s.weights))
	}
	for _, w := range c.weightsOf(net) {
		if s.codes[w.weight] == nil {
			s.codes[w.weight] = allocate(w.Bytes())
		}
		w.in(s).Round(s.weights[w.weight])
	}
}

// widenAll gives a set from a file the floats that it lacks.
func (c *Codec) widenAll(net *Net, s *weightSet) {
	s.weights = slices.Clone(s.weights) // other sets share the list
	for _, w := range c.weightsOf(net) {
		if len(s.weights[w.weight]) == 0 {
			s.weights[w.weight] = make([]float32, net.Weights[w.weight].len())
			s.file.ReadThrough(func() { w.in(s).Decode(s.weights[w.weight]) })
		}
	}
}

func (c *Codec) decodeWeight(net *Net, s *weightSet, weight int, into []float32) {
	coded := c.weightsOf(net)
	coded[slices.IndexFunc(coded, func(w codedWeight) bool { return w.weight == weight })].in(s).Decode(into)
}

// chooseScales suits the scales to untrained weights. Training keeps them, so they leave the weights room to grow.
func (c *Codec) chooseScales(net *Net, weights tensors) {
	const growth = 2
	for _, w := range c.weightsOf(net) {
		if w.scale < 0 {
			continue
		}
		_, greatest := w.Range()
		scales, zeros := w.ChooseScales(weights[w.weight])
		for i, scale := range scales {
			switch {
			case scale == 0:
				scale = 1 / float32(greatest)
			case greatest > 1:
				scale *= growth
			}
			weights[w.scale][i] = scale
		}
		if w.zero >= 0 {
			copy(weights[w.zero], zeros)
		}
	}
}
