package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
	rt "github.com/netc/netc/runtime"
)

func (f *frame) describeAudio(v *ir.Variable, given []*dsl.Option) *ir.Audio {
	dims := v.Shape.Example()
	switch {
	case v.Role != ir.Input:
		panic(fault.Newf("only an input can be audio"))
	case len(dims) != 1 && (len(dims) != 2 || dims[0].Varies()):
		panic(fault.Newf("audio has the shape [TIME], or [CHANNELS, TIME] with a fixed number of channels, not %s", shapes.Format(dims)))
	}
	a := &ir.Audio{}
	f.readOptions(given, options{"rate": into(f, &a.Rate, asSize), "cut": into(f, &a.Cuts, asBool)})
	if a.Rate < rt.LeastRate || a.Rate > rt.GreatestRate {
		panic(fault.Newf("audio needs its samples a second, from %d to %d, as in audio(rate: 16000)", rt.LeastRate, rt.GreatestRate))
	}
	return a
}
