package runtime

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/runtime/safetensors"
)

// Net describes the weights and the constants of a net.
type Net struct {
	Weights  []Weight
	Lengths  []Length
	Derived  []Derived
	Chunk    int     // how many examples fit the cache when all lengths are at their bounds
	Tables   *[]byte // a line of text and then the Tables region, little-endian; nil if that is empty
	Packings []int   // the sizes of the parts of Prepared
	Slots    int     // how many programs predict
	Codec    codec   // nil if all is float32

	Metadata   map[string]string // what a weights file records, and must agree with
	Source     string            // a digest of the source, or "" if the net cannot be trained
	SourceText string            // that source
	Approved   string            // the stamp of the embedded weights, if netc build took them from another source
}

// codec is a *Codec. The interface keeps its code out of other packages.
type codec interface {
	recordScheme(metadata map[string]string)
	storageOf(name string) *safetensors.Storage
	takeCodes(net *Net, s *weightSet, file *safetensors.File, stored []safetensors.Tensor) error
	roundAll(net *Net, s *weightSet)
	widenAll(net *Net, s *weightSet)
	decodeWeight(net *Net, s *weightSet, weight int, into []float32)
	chooseScales(net *Net, weights tensors)
}

// storage returns how the file holds a weight, or nil for float32.
func (n *Net) storage(weight int) *safetensors.Storage {
	if n.Codec == nil {
		return nil
	}
	return n.Codec.storageOf(n.Weights[weight].Name)
}

// find returns the number of a weight, or -1.
func (n *Net) find(name string) int {
	return slices.IndexFunc(n.Weights, func(w Weight) bool { return w.Name == name })
}

// record returns the metadata of the files that the net writes.
func (n *Net) record() map[string]string {
	metadata := map[string]string{}
	maps.Copy(metadata, n.Metadata)
	if n.Source != "" {
		metadata[safetensors.SourceKey] = n.Source
		metadata[safetensors.SourceTextKey] = n.SourceText
	}
	return metadata
}

// Unfitted is what a statistic starts as.
func Unfitted() float32 { return float32(math.NaN()) }

// Weight is a parameter or a buffer.
type Weight struct {
	Name  string
	Shape []int

	IsParameter bool
	IsHot       bool // each prediction reads it, so it is worth aligned memory and huge pages

	// It starts as Mean + Uniform·U[-1, 1] + Normal·N(0, 1), or as its Given value where that is not NaN.
	Mean, Uniform, Normal float32
	Given                 Address // in Tables, or 0
}

func (w *Weight) len() int {
	count := 1
	for _, size := range w.Shape {
		count *= size
	}
	return count
}

func (w *Weight) domain() safetensors.Domain {
	return safetensors.DomainOf(w.IsParameter, float64(w.Mean))
}

func (n *Net) tables() []float32 {
	if n.Tables == nil {
		return nil
	}
	data := (*n.Tables)[slices.Index(*n.Tables, '\n')+1:]
	tables := allocateFloats(len(data) / floatBytes)
	for i := range tables {
		tables[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[floatBytes*i:]))
	}
	return tables
}

// New returns an untrained model.
func New(net *Net, seed uint64) *Model {
	weights, tables := net.newTensors(), net.tables()
	random := rand.New(rand.NewPCG(seed, 0))
	for k, w := range net.Weights {
		values := weights[k]
		for i := range values {
			// The conversions stop Go from fusing, so that every machine draws the same weights.
			values[i] = w.Mean + float32(w.Uniform*(2*random.Float32()-1))
			if w.Normal != 0 {
				values[i] += float32(w.Normal * float32(random.NormFloat64()))
			}
			if w.Given == 0 {
				continue
			}
			if given := tables[int(w.Given-Tables)/floatBytes+i]; !math.IsNaN(float64(given)) {
				values[i] = given
			}
		}
	}
	if net.Codec != nil {
		net.Codec.chooseScales(net, weights)
	}
	return newModel(net, tables, weightSet{weights: weights})
}

// Clone returns an independent model with the same weights, limit on threads and device.
func (m *Model) Clone() *Model {
	var weights weightSet
	m.view(func(latest *weightSet) { weights.assign(m.net, latest) })
	clone := newModel(m.net, m.tables, weights)
	clone.threads.Store(m.threads.Load())
	if d := m.device.Load(); d != nil {
		(*d).extendTo(clone)
	}
	return clone
}

// Weight returns a copy of one parameter or buffer, as prediction sees it.
func (m *Model) Weight(name string) ([]float32, error) {
	i := m.net.find(name)
	if i < 0 {
		return nil, fmt.Errorf("the net has no weight named %q", name)
	}
	values := make([]float32, m.net.Weights[i].len())
	s := m.hold()
	defer s.release()
	s.file.ReadThrough(func() {
		if m.net.storage(i) != nil {
			m.net.Codec.decodeWeight(m.net, &s.weightSet, i, values)
		} else {
			copyInParts(values, s.weights[i])
		}
	})
	return values, s.lost
}

// WriteTo writes the weights as a safetensors file.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	s := m.hold() // with the lock, a slow writer would hold up training
	defer s.release()
	if s.lost != nil {
		return 0, s.lost
	}
	metadata := m.net.record()
	if m.net.Codec != nil {
		m.net.Codec.recordScheme(metadata)
	}
	return safetensors.EncodeWeights(s.file.Paced(w), m.net.filed(&s.weightSet), metadata)
}

// Digest returns the 128-bit FNV-1a hash of what WriteTo writes, in hexadecimal.
// A cryptographic hash would add over 200 KB to every program.
func (m *Model) Digest() string {
	hash := fnv.New128a()
	_, _ = m.WriteTo(hash) // a hash never fails
	return hex.EncodeToString(hash.Sum(nil))
}
