package elaborate_test

import "testing"

// The numbers are those of spectrogram in transformers.audio_utils.
func TestLogMel(t *testing.T) {
	for options, want := range map[string][]float64{
		"": {2.680364, 1.376697, 2.964520, 2.530934, 2.430755, 2.838715, 3.082819, 2.812952, 3.164038, 2.830154, 3.573585, 2.935623},
		"low: 100, high: 3000, centre: false, slaney: true": {-3.263605, -3.996528, -4.021744, -3.078157, -3.410917, -4.045213, -4.386465, -3.887787},
	} {
		for _, length := range []string{"100", "n <= 200"} {
			n := build(t, 1, "", "input x ["+length+"] audio(rate: 8000); output y = log_mel(x, 8000, 4, 32, 40, "+options+")")
			n.setLengths(100)
			near(t, options, n.output(), 2e-6, want...)
		}
	}
}
