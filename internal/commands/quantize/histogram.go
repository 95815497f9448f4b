package quantize

import (
	"math"

	"github.com/netc/netc/runtime/safetensors"
)

// roundingVariance is that of the error from rounding to whole numbers.
const roundingVariance = 1.0 / 12

// leastScale keeps a divisor from being 0.
const leastScale = 0x1p-100

// clippingPenalty weighs the squared error of a clipped value. Unlike those of rounding, these errors all have one sign.
const clippingPenalty = 4

// headroom is how far further data may go beyond a sample's extremes. One element is imagined at each such place,
// which widens the range of a small sample, and hardly that of a large one.
const headroom = 1.25

// histogram counts values by their upper 16 bits, so it needs no range, and its bins are under 1% wide.
type histogram struct {
	counts    [1 << 16]uint32
	low, high float32 // 0 is always between them
}

func (h *histogram) add(values []float32) {
	for _, value := range values {
		h.counts[math.Float32bits(value)>>16]++
		if value < h.low {
			h.low = value
		} else if value > h.high {
			h.high = value
		}
	}
}

// bin is a value, and the gain of all the elements near it.
type bin struct{ value, gain float64 }

// distribution is that of the values of some tensors.
type distribution struct {
	bins      []bin
	low, high float64
}

// distributionOf returns false if there are no tensors, or they hold what bytes cannot: an infinity or a NaN.
func distributionOf(tensors []*tensor) (d distribution, ok bool) {
	for _, t := range tensors {
		first := len(d.bins)
		var elements, energy float64
		for bits, count := range &t.counts {
			if count == 0 {
				continue
			}
			value := float64(min(max(math.Float32frombits(uint32(bits)<<16|1<<15), t.low), t.high))
			d.bins = append(d.bins, bin{value, float64(count)})
			elements += float64(count)
			energy += float64(count) * value * value
		}
		if !isFinite(energy) {
			return d, false
		}
		low, high := headroom*float64(t.low), headroom*float64(t.high)
		d.bins = append(d.bins, bin{low, 1}, bin{high, 1})
		gain := t.gain / elements
		if !isMeasured(gain) {
			gain = 1 / max(energy, math.SmallestNonzeroFloat32)
		}
		for i := range d.bins[first:] {
			d.bins[first+i].gain *= gain
		}
		d.low = min(d.low, low)
		d.high = max(d.high, high)
	}
	return d, tensors != nil
}

// noise returns that from holding the values to a range, and rounding them to steps.
func (d distribution) noise(low, high, step float64) (noise float64) {
	rounded := step * step * roundingVariance
	for _, b := range d.bins {
		switch {
		case b.value < low-step/2:
			noise += b.gain * clippingPenalty * (low - b.value) * (low - b.value)
		case b.value > high+step/2:
			noise += b.gain * clippingPenalty * (b.value - high) * (b.value - high)
		case math.Abs(b.value) < step/2:
			noise += b.gain * b.value * b.value
		default:
			noise += b.gain * rounded
		}
	}
	return noise
}

// static returns the rounding to some bytes, with one scale, that has the least noise.
func (d distribution) static(bytes safetensors.Rounding) grid {
	const shrink, tries = 0.945, 28
	best := grid{noise: math.Inf(1)}
	try := func(low, high float64) {
		g := grid{Rounding: bytes}
		least, greatest := g.Range()
		if g.IsSigned {
			g.scale = max(-low/float64(-least), high/float64(greatest), leastScale)
		} else {
			g.scale = max((high-low)/float64(greatest), leastScale)
			g.Zero = int(math.Round(-low / g.scale))
		}
		g.noise = d.noise(float64(least-g.Zero)*g.scale, float64(greatest-g.Zero)*g.scale, g.scale)
		if g.noise < best.noise {
			best = g
		}
	}
	for i := range tries {
		for j := range tries {
			if bytes.IsSigned && i == j || !bytes.IsSigned && (i == 0 || d.low < 0) {
				try(d.low*math.Pow(shrink, float64(i)), d.high*math.Pow(shrink, float64(j)))
			}
		}
	}
	return best
}

// dynamic returns the rounding with a scale for each row.
func (d distribution) dynamic(bytes safetensors.Rounding, rowGain float64) grid {
	g := grid{Rounding: bytes}
	g.IsDynamic = true
	if !g.IsSigned && d.low < 0 {
		g.Zero = dynamicRounding.Zero
	}
	_, greatest := g.Range()
	g.noise = rowGain * roundingVariance / math.Pow(float64(greatest-g.Zero), 2)
	return g
}

// dynamicRounding suits any values.
var dynamicRounding = safetensors.Rounding{IsDynamic: true, Zero: 128}
