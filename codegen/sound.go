package codegen

import "github.com/netc/netc/ir"

// soundData is an audio input, and the method that fills it.
type soundData struct {
	*ir.Audio
	Method, Field string
	HasChannels   bool
	Channels      int
	Time          ir.Dim
}

func newSoundData(v *ir.Variable, field string, members namespace) soundData {
	channels, time := v.SoundSizes()
	return soundData{v.Audio, members.claim("Set" + field), field, len(v.Shape.Example()) > 1, channels, time}
}
