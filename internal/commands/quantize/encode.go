package quantize

import (
	"math"
	"runtime"
	"sync"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// term is one element of a channel, and the mean and the variance of what it multiplies.
type term struct{ weight, mean, variance, scale float64 }

// encode rounds the matrix so that its products change little.
func (m *matrix) encode(s *safetensors.Storage) (safetensors.Coded, error) {
	if !s.Type.IsInteger() {
		return s.Encode(m.values()), nil
	}
	e := encoder{codeSet: codesOf(s), storage: s, values: m.values(), known: m.moments(), scaleShape: ir.Dims(s.ScaleShape()...)}
	e.starts, e.within = m.channels()
	e.codes = make([]int8, len(e.values))
	e.scales = make([]float32, e.scaleShape.Len())
	var threads sync.WaitGroup
	parts := runtime.GOMAXPROCS(0)
	for part := range parts {
		threads.Go(func() {
			terms := make([]term, len(e.within))
			for channel := part * len(e.starts) / parts; channel < (part+1)*len(e.starts)/parts; channel++ {
				e.encodeChannel(channel, terms)
			}
		})
	}
	threads.Wait()
	return s.Wrap(e.codes, e.scales, nil)
}

// encoder gives one matrix its codes and scales.
type encoder struct {
	codeSet
	storage        *safetensors.Storage
	scaleShape     ir.Shape
	values         []float32
	known          *moments // or nil
	starts, within []int    // as matrix.channels has them

	codes  []int8
	scales []float32
}

// encodeChannel works in terms, which has room for one channel.
func (e *encoder) encodeChannel(channel int, terms []term) {
	start := e.starts[channel]
	for i, offset := range e.within {
		terms[i] = term{weight: float64(e.values[start+offset])}
		if e.known != nil {
			terms[i].mean = float64(e.known.mean[start+offset])
			terms[i].variance = float64(e.known.variance[start+offset])
		}
	}
	damp(terms)
	blocks := e.scaleShape[e.storage.Along].Size
	strides := e.scaleShape.Strides()
	for block := range blocks {
		some := terms[block*len(terms)/blocks:][:len(terms)/blocks]
		scale := float32(e.searchScale(some))
		e.scales[channel*strides[e.storage.Axis]+block*strides[e.storage.Along]] = scale
		for i := range some {
			some[i].scale = float64(scale)
		}
	}
	e.round(terms, func(i int, code float64) { e.codes[start+e.within[i]] = int8(code) })
}

// damp gives every term some variance, since an input that calibration never saw change may yet do so.
func damp(terms []term) {
	const ofVariance, ofMean = 0.1, 0.001
	floor := 0.0
	for _, t := range terms {
		floor += (ofVariance*t.variance + ofMean*t.mean*t.mean) / float64(len(terms))
	}
	if floor == 0 {
		floor = 1
	}
	for i := range terms {
		terms[i].variance += floor
	}
}

// codeSet is the codes of a weight, and the scales to try for them.
type codeSet struct {
	safetensors.Levels[float64]
	reaches []float64 // the code that each scale gives to the weight of the greatest magnitude
}

func codesOf(s *safetensors.Storage) codeSet {
	c := codeSet{Levels: safetensors.LevelsOf[float64](s)}
	least, greatest := s.Range()
	switch s.Type.Coding().Bits {
	case byteBits:
		c.reaches = evenly(float64(greatest), 1.05*float64(greatest), 6)
	case nibbleBits: // the one more negative code matters, so the scale may be negative too
		c.reaches = evenly(float64(least)+1.2, float64(least)-2.4, 13)
	default:
		c.reaches = evenly(1, 4, 13)
	}
	return c
}

func evenly(first, last float64, count int) []float64 {
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = first + (last-first)*float64(i)/float64(count-1)
	}
	return numbers
}

// searchScale tries some scales, refits each to the codes that it gives, and returns the one with the least squared error.
func (c *codeSet) searchScale(terms []term) (best float64) {
	peak := 0.0
	for _, t := range terms {
		if math.Abs(t.weight) > math.Abs(peak) {
			peak = t.weight
		}
	}
	if peak == 0 {
		return 0
	}
	if c.reaches[0] > 0 {
		peak = math.Abs(peak)
	}
	mostExplained := 0.0
	for _, reach := range c.reaches {
		inverse := reach / peak
		var cross, energy float64
		for _, t := range terms {
			code := c.Nearest(t.weight*inverse, 0)
			cross += t.variance * code * t.weight
			energy += t.variance * code * code
		}
		if explained := cross * cross / energy; explained > mostExplained {
			mostExplained = explained
			best = cross / energy
		}
	}
	return best
}

// round chooses a channel's codes. The errors e add Σ variance·e² + (Σ mean·e)² to the square of its result.
// The second part is a bias. Each code is chosen to take its share of the bias so far, given how cheaply the later ones
// could take the rest. So hardly any is left, whether the layer has a bias of its own or not.
func (c *codeSet) round(terms []term, put func(i int, code float64)) {
	later := 1.0
	for _, t := range terms {
		later += t.mean * t.mean / t.variance
	}
	bias := 0.0
	for i, t := range terms {
		if t.mean == 0 { // as without calibration; it neither takes nor adds bias, so it need not wait for the code before it
			put(i, c.nearest(t.weight, t.scale))
			continue
		}
		later = max(later-t.mean*t.mean/t.variance, 1)
		share := bias * t.mean / (t.variance*later + t.mean*t.mean)
		code := c.nearest(t.weight-share, t.scale)
		bias += t.mean * (code*t.scale - t.weight)
		put(i, code)
	}
}

// nearest returns the code for a weight. A block of zeros has no scale.
func (c *codeSet) nearest(weight, scale float64) float64 {
	if scale == 0 {
		return c.Nearest(0, 0)
	}
	return c.Nearest(weight/scale, 0)
}
