package runtime

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func tone(hertz float64, rate, length int) []float32 {
	samples := make([]float32, length)
	for i := range samples {
		samples[i] = float32(math.Sin(2 * math.Pi * hertz * float64(i) / float64(rate)))
	}
	return samples
}

func TestResamplingKeepsTonesAndDropsAliases(t *testing.T) {
	const rate, length, edge = 16000, 1600, 100
	for _, c := range []struct {
		from        int
		hertz, gain float64
	}{{44100, 440, 1}, {48000, 6500, 1}, {8000, 3000, 1}, {22050, 1000, 1}, {44100, 8200, 0}, {48000, 15000, 0}} {
		recording := Recording{tone(c.hertz, c.from, c.from/10), 1, c.from}
		got, err := Sound{Channels: 1, Length: 2 * length, Rate: rate, Multiple: 1}.Convert(nil, 0, recording)
		if err != nil || len(got) != length {
			t.Fatalf("%v: %d samples, %v", c, len(got), err)
		}
		for i, want := range tone(c.hertz, rate, length)[:length-edge] {
			if i >= edge && math.Abs(float64(got[i])-c.gain*float64(want)) > 2e-4 {
				t.Fatalf("%v: sample %d is %v, not %v", c, i, got[i], c.gain*float64(want))
			}
		}
	}
}

func TestSoundsAreFittedToTheInput(t *testing.T) {
	stereo := Recording{[]float32{1, 0, 0.5, 0, 0, -1}, 2, 8000}
	for _, c := range []struct {
		Sound
		channel int
		from    Recording
		want    string
	}{
		{Sound{Channels: 1, Length: 4}, 0, stereo, "[0.5 0.25 -0.5 0] <nil>"},
		{Sound{Channels: 2, Length: 4, Multiple: 1}, 1, stereo, "[0 0 -1] <nil>"},
		{Sound{Channels: 2, Length: 2}, 1, Recording{[]float32{1}, 1, 8000}, "[1 0] <nil>"},
		{Sound{Channels: 1, Length: 2, Cuts: true}, 0, stereo, "[0.5 0.25] <nil>"},
		{Sound{Channels: 1, Length: 2}, 0, stereo, "lasts 0.000375 s, but the net takes at most 0.00025 s"},
		{Sound{Channels: 3, Length: 4}, 0, stereo, "has 2 channels, but the net takes 3"},
		{Sound{Channels: 1, Length: 4}, 0, Recording{[]float32{1}, 0, 8000}, "do not divide"},
		{Sound{Channels: 1, Length: 4}, 0, Recording{[]float32{1}, 1, 0}, "0 samples a second"},
	} {
		c.Rate = 8000
		if got := fmt.Sprint(c.Convert([]float32{9, 9, 9, 9}, c.channel, c.from)); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s, want %s", c, got, c.want)
		}
	}
	memory := make([]float32, 8)
	if n := testing.AllocsPerRun(3, func() { _, _ = Sound{Channels: 1, Length: 8, Rate: 16000}.Convert(memory, 0, stereo) }); n > 0 {
		t.Errorf("a conversion allocates %v times", n)
	}
}
