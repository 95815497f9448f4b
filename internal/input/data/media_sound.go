package data

import (
	"fmt"
	"os"

	"github.com/netc/netc/internal/input/data/wav"
	rt "github.com/netc/netc/runtime"
)

// addSound appends a row from a WAV file, by the code that a generated package runs.
func (c *Column) addSound(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	recording, err := wav.Decode(file)
	if err == nil {
		err = c.addRecording(recording)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", Plain(path), err)
	}
	return nil
}

func (c *Column) addRecording(r rt.Recording) error {
	v := c.Variable
	channels, time := v.SoundSizes()
	sound := rt.Sound{Channels: channels, Length: time.Size, Rate: v.Audio.Rate, Multiple: time.Symbol.Div, Cuts: v.Audio.Cuts}
	var samples []float32
	for channel := range channels {
		converted, err := sound.Convert(nil, channel, r)
		if err != nil {
			return err
		}
		samples = append(samples, converted...)
	}
	shape := v.Shape.Example().Sizes()
	shape[len(shape)-1] = len(samples) / channels
	copy(c.AddRow(shape), samples)
	return nil
}
