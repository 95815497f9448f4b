package runtime

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// Recording is sound as a file or a device gives it.
type Recording struct {
	Samples        []float32 // from -1 to 1, with those of one instant together
	Channels, Rate int
}

// The rates that a recording or a net may have, in samples a second. They bound the work for each sample.
const (
	LeastRate    = 100
	GreatestRate = 768_000
)

// Sound says how a recording becomes an audio input. netc's commands use it too, so they give a net what a program does.
type Sound struct {
	Channels, Length, Rate int
	Multiple               int  // if not 0, Length is a bound, and silence fills only up to the next multiple of this
	Cuts                   bool // a longer recording loses its end, and is no error
}

// Convert returns one of the input's channels, in the memory of to if that has room.
// A single channel is the mean of the recording's, and a single one of the recording serves for all.
func (s Sound) Convert(to []float32, channel int, r Recording) ([]float32, error) {
	heard, err := s.lengthOf(r)
	if err != nil {
		return to, err
	}
	length := s.Length
	if s.Multiple > 0 {
		length = (heard + s.Multiple - 1) / s.Multiple * s.Multiple
	}
	to = slices.Grow(to[:0], length)[:length]
	clear(to)
	first, count := channel, 1
	if s.Channels != r.Channels {
		first, count = 0, r.Channels
	}
	for c := first; c < first+count; c++ {
		r.addResampled(to[:heard], c, s.Rate, 1/float64(count))
	}
	return to, nil
}

// lengthOf returns how many of the input's samples a recording fills.
func (s Sound) lengthOf(r Recording) (int, error) {
	switch {
	case r.Rate < LeastRate || r.Rate > GreatestRate:
		return 0, fmt.Errorf("the sound has %d samples a second, and must have from %d to %d", r.Rate, LeastRate, GreatestRate)
	case len(r.Samples) == 0:
		return 0, errors.New("the sound has no samples")
	case r.Channels < 1 || len(r.Samples)%r.Channels != 0:
		return 0, fmt.Errorf("%d samples do not divide into %d channels", len(r.Samples), r.Channels)
	case s.Channels != r.Channels && s.Channels != 1 && r.Channels != 1:
		return 0, fmt.Errorf("the sound has %d channels, but the net takes %d", r.Channels, s.Channels)
	}
	instants := int64(len(r.Samples) / r.Channels)
	length := (instants*int64(s.Rate) + int64(r.Rate) - 1) / int64(r.Rate)
	if length > int64(s.Length) && !s.Cuts {
		return 0, fmt.Errorf("the sound lasts %.6g s, but the net takes at most %.6g s; to take its start, give the input the option cut: true",
			float64(instants)/float64(r.Rate), float64(s.Length)/float64(s.Rate))
	}
	return int(min(length, int64(s.Length))), nil
}

// The resampling filter is a sinc under a Blackman window.
const (
	sincLobes   = 32   // on each side
	sincSteps   = 512  // entries of its table for each lobe
	sincCutoff  = 0.93 // as a share of half the lower rate, so that the filter has fallen off by there
	sincEntries = sincLobes * sincSteps
)

var sincTable = sync.OnceValue(func() *[sincEntries + 2]float64 {
	table := &[sincEntries + 2]float64{0: 1}
	for i := 1; i < sincEntries; i++ {
		x := math.Pi * float64(i) / sincSteps
		table[i] = math.Sin(x) / x * (0.42 + 0.5*math.Cos(x/sincLobes) + 0.08*math.Cos(2*x/sincLobes))
	}
	return table
})

// addResampled adds a share of one channel at another rate. There is silence before and after the recording.
func (r Recording) addResampled(to []float32, channel, rate int, share float64) {
	if rate == r.Rate {
		for i := range to {
			to[i] += float32(share * float64(r.Samples[i*r.Channels+channel]))
		}
		return
	}
	table, stride := sincTable(), float64(r.Rate)/float64(rate)
	band := sincCutoff * min(1, 1/stride)
	reach, last := sincLobes/band, len(r.Samples)/r.Channels-1
	for i := range to {
		centre, sum := float64(i)*stride, 0.0
		end := min(int(centre+reach), last)
		for k := max(int(math.Ceil(centre-reach)), 0); k <= end; k++ {
			place := math.Abs(float64(k)-centre) * (band * sincSteps)
			entry := int(place)
			weight := table[entry] + (place-float64(entry))*(table[entry+1]-table[entry])
			sum += weight * float64(r.Samples[k*r.Channels+channel])
		}
		to[i] += float32(sum * band * share)
	}
}
