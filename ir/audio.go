package ir

import "fmt"

// Audio says how a recording becomes an input of the shape [time] or [channels, time].
type Audio struct {
	Rate int  // in samples a second
	Cuts bool // a longer recording loses its end
}

// String spells the conversion as the source does.
func (a *Audio) String() string { return fmt.Sprintf("audio(rate: %d, cut: %t)", a.Rate, a.Cuts) }

// IsMedium reports whether v is an image or audio, which data give as a file for each example.
func (v *Variable) IsMedium() bool { return v.Image != nil || v.Audio != nil }

// SoundSizes returns the channels of an audio input, and the axis of its samples.
func (v *Variable) SoundSizes() (channels int, time Dim) {
	shape := v.Shape.Example()
	last := len(shape) - 1
	return shape[:last].Len(), shape[last]
}
