package starter

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/data/wav"
	rt "github.com/netc/netc/runtime"
)

// soundPlan fills in sounds.net.tmpl.
type soundPlan struct {
	labelledPlan
	Hertz, Samples int
}

// clip is what is kept of a sound.
type clip struct {
	hertz    int
	seconds  float64
	spectrum []float32
}

func forSounds(o Options, sounds []data.File, base *published) (*Net, error) {
	const (
		telephone, speech = 8000, 16000 // samples a second
		shortest, longest = 0.2, 10.0   // seconds
	)
	if base != nil {
		return nil, base.unsuited("sounds")
	}
	labelled, err := newLabelledPlan(o, sounds, "sound")
	if err != nil {
		return nil, err
	}
	sample := spreadSample(sounds)
	clips, err := readEach(sample, readClip)
	if err != nil {
		return nil, err
	}
	plan := &soundPlan{labelledPlan: labelled, Hertz: telephone}
	var durations []float64
	var spectra [][]float32
	for _, c := range clips {
		durations = append(durations, c.seconds)
		spectra = append(spectra, c.spectrum)
		if c.hertz > telephone {
			plan.Hertz = speech
		}
	}
	seconds := min(max(nearlyAll(durations), shortest), longest)
	plan.Samples = int(math.Ceil(10*seconds)) * plan.Hertz / 10
	plan.recipe = soundRecipe(len(sounds), seconds)
	plan.validate(filesCouldBeNoise(sample, spectra), false)
	return render("sounds", plan)
}

// nearlyAll returns a bound that holds for 19 lengths in 20, since a few long ones would set the cost of all.
func nearlyAll(lengths []float64) float64 {
	return slices.Sorted(slices.Values(lengths))[len(lengths)*19/20]
}

// Frame is the samples in 25 ms, over which a spectrum is usually taken.
func (p *soundPlan) Frame() int { return p.Hertz / 40 }

// Hop is the samples in 10 ms.
func (p *soundPlan) Hop() int { return p.Hertz / 100 }

// Seconds is the length to which each sound is cut or padded.
func (p *soundPlan) Seconds() float64 { return float64(p.Samples) / float64(p.Hertz) }

func (p *soundPlan) notes() []string {
	return p.notesOn(fmt.Sprintf("the first %g s of %s, at %d Hz", p.Seconds(), english.Plural(p.Files, "sound", ""), p.Hertz))
}

func readClip(file io.Reader) (clip, error) {
	sound, err := wav.Decode(file)
	if err != nil {
		return clip{}, err
	}
	return clip{sound.Rate, float64(len(sound.Samples)/sound.Channels) / float64(sound.Rate), roughSpectrum(sound)}, nil
}

// roughSpectrum returns the logarithm of the power in each half octave, in the start of a sound's first channel.
func roughSpectrum(sound rt.Recording) []float32 {
	const samples, bands, lowest, silence = 1 << 15, 14, 62.5, 1e-6
	start := make([]float64, samples)
	for i := range min(samples, len(sound.Samples)/sound.Channels) {
		start[i] = float64(sound.Samples[i*sound.Channels])
	}
	var power [bands]float64
	for i, c := range fourier.NewFFT(samples).Coefficients(nil, start) {
		hertz := float64(i) * float64(sound.Rate) / samples
		band := int(2 * math.Log2(max(hertz/lowest, 1)))
		power[min(band, bands-1)] += real(c)*real(c) + imag(c)*imag(c)
	}
	spectrum := make([]float32, bands)
	for i, p := range power {
		spectrum[i] = float32(math.Log(p + silence))
	}
	return spectrum
}
