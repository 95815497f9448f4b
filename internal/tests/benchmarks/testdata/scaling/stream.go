//go:build stream

package main

import "scaling/model"

func init() {
	kinds["stream"] = func(m *model.Model, steps int) func() {
		stream, out := m.NewStream(), new(model.Output)
		check(stream.Predict(&filled[model.Input](1, usualLength)[0], out))
		in := filled[model.Input](1, steps)
		return func() {
			check(stream.Truncate(usualLength))
			check(stream.Predict(&in[0], out))
		}
	}
}
