package runtime

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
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
	Weights []Weight
	Lengths []Length
	Derived []Derived
	Chunk   int     // how many examples fit the cache when all lengths are at their bounds
	Size    int     // of the Weights region in prediction
	Tables  *[]byte // a line of text and then the Tables region, little-endian; nil if that is empty
	Slots   int     // how many programs predict

	Metadata map[string]string // what a weights file records, and must agree with
	Source   string            // a digest of the source, or "" if the net cannot be trained
	Approved string            // the stamp of the embedded weights, if netc build took them from another source
}

// record returns the metadata of the files that the net writes.
func (n *Net) record() map[string]string {
	metadata := map[string]string{}
	maps.Copy(metadata, n.Metadata)
	if n.Source != "" {
		metadata[safetensors.SourceKey] = n.Source
	}
	return metadata
}

// Unfitted is what a statistic starts as.
func Unfitted() float32 { return float32(math.NaN()) }

// Weight is a parameter or a buffer.
type Weight struct {
	Name  string
	Shape []int
	Start int

	IsParameter bool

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

func (w *Weight) in(weights []float32) []float32 { return weights[w.Start : w.Start+w.len()] }

func (n *Net) tables() []float32 {
	if n.Tables == nil {
		return nil
	}
	data := (*n.Tables)[slices.Index(*n.Tables, '\n')+1:]
	tables := allocateFloats(len(data) / 4)
	for i := range tables {
		tables[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return tables
}

func (n *Net) named(weights []float32) []safetensors.Weight {
	named := make([]safetensors.Weight, len(n.Weights))
	for i := range n.Weights {
		w := &n.Weights[i]
		named[i] = safetensors.Weight{Name: w.Name, Shape: w.Shape, Values: w.in(weights), Domain: w.domain()}
	}
	return named
}

// New returns an untrained model.
func New(net *Net, seed uint64) *Model {
	m, weights := newModel(net, net.tables())
	random := rand.New(rand.NewPCG(seed, 0))
	for _, w := range net.Weights {
		values := w.in(weights)
		for i := range values {
			// The conversions stop Go from fusing, so that every machine draws the same weights.
			values[i] = w.Mean + float32(w.Uniform*(2*random.Float32()-1))
			if w.Normal != 0 {
				values[i] += float32(w.Normal * float32(random.NormFloat64()))
			}
			if w.Given == 0 {
				continue
			}
			if given := m.tables[int(w.Given-Tables)/floatBytes+i]; !math.IsNaN(float64(given)) {
				values[i] = given
			}
		}
	}
	return m
}

// Load returns a model with the weights of a safetensors file, which is nil if none was embedded.
// Training replaces that file under the generated code, and weights for a changed source may still fit it.
func Load(net *Net, file []byte) (*Model, error) {
	if file == nil {
		return nil, errors.New("no weights are embedded: run netc train and then netc build, or use Read or New")
	}
	parsed, err := safetensors.ParseWeights(file)
	if err != nil {
		return nil, err
	}
	if source := parsed.Metadata[safetensors.SourceKey]; source != "" && source != net.Source && safetensors.Stamp(parsed.Metadata) != net.Approved {
		return nil, errors.New("the embedded weights were trained from another version of the net than this package was generated from: " +
			"run go generate, or netc build")
	}
	return decode(net, parsed)
}

func decode(net *Net, file *safetensors.File) (*Model, error) {
	m, weights := newModel(net, net.tables())
	if err := file.Decode(net.named(weights), net.Metadata); err != nil {
		return nil, err
	}
	return m, nil
}

// Read returns a model with any weights that fit, whatever source they were trained from.
func Read(net *Net, r io.Reader) (*Model, error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	parsed, err := safetensors.ParseWeights(file)
	if err != nil {
		return nil, err
	}
	return decode(net, parsed)
}

// Clone returns an independent model with the same weights and limit on threads.
func (m *Model) Clone() *Model {
	clone, weights := newModel(m.net, m.tables)
	clone.threads.Store(m.threads.Load())
	m.view(func(latest []float32) { copyInParts(weights, latest) })
	return clone
}

// Weight returns a copy of one parameter or buffer.
func (m *Model) Weight(name string) ([]float32, error) {
	i := slices.IndexFunc(m.net.Weights, func(w Weight) bool { return w.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("the net has no weight named %q", name)
	}
	values := make([]float32, m.net.Weights[i].len())
	m.view(func(latest []float32) { copyInParts(values, m.net.Weights[i].in(latest)) })
	return values, nil
}

// WriteTo writes the weights as a safetensors file.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	// A slow writer must not hold up training.
	return safetensors.EncodeWeights(w, m.net.named(m.Clone().published.Load().weights), m.net.record())
}

// Digest returns the 128-bit FNV-1a hash of what WriteTo writes, in hexadecimal.
// A cryptographic hash would add over 200 KB to every program.
func (m *Model) Digest() string {
	hash := fnv.New128a()
	_, _ = m.WriteTo(hash) // a hash never fails
	return hex.EncodeToString(hash.Sum(nil))
}
