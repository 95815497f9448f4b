package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// declareImage reads image(OPTIONS) for a variable of the shape dims.
func (f *frame) declareImage(dims ir.Shape, options []*dsl.Option) *ir.Image {
	if len(dims) != 3 || dims.Varies() || dims[0].Size != 1 && dims[0].Size != 3 {
		panic(failf("an image has the fixed shape [1, HEIGHT, WIDTH] for grey or [3, HEIGHT, WIDTH] for colour, not %s", sizesOf(dims)))
	}
	image := &ir.Image{High: 1}
	f.applyOptions(options, map[string]func(value, string){
		"resize": func(v value, role string) {
			if image.Resize = asSize(v, role); image.Resize < max(dims[1].Size, dims[2].Size) {
				panic(failf("%d×%d cannot be cropped from a side of %d", dims[1].Size, dims[2].Size, image.Resize))
			}
		},
		"crop": func(v value, role string) { image.Stretch = !asBool(v, role) },
		"range": func(v value, role string) {
			ends := each(f.elaborator, v, role, asFinite)
			if len(ends) != 2 || ends[0] == ends[1] {
				panic(mismatch(v, role, "the values of black and white, such as [0, 1]"))
			}
			image.Low, image.High = ends[0], ends[1]
		},
	})
	if image.Stretch && image.Resize > 0 {
		panic(failf("without a crop the shape is the size, so leave out resize"))
	}
	return image
}
