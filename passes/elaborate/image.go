package elaborate

import (
	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// describeImage returns how pictures become a tensor of some shape.
func (f *frame) describeImage(dims ir.Shape, given []*dsl.Option) *ir.Image {
	f.checkImageShape(dims)
	resize, crop, ends := 0, true, []float64{0, 1}
	var border *float64
	f.readOptions(given, options{
		"letterbox": into(f, &border, asBorder),
		"crop":      into(f, &crop, asBool),
		"resize":    into(f, &resize, asSideAround(dims[1].Size, dims[2].Size)),
		"range":     into(f, &ends, f.asBlackAndWhite),
	})
	switch {
	case dims.Varies() && (border != nil || resize > 0):
		panic(fault.Newf("a picture takes run-time lengths whole, so leave out letterbox and resize"))
	case border != nil && (!crop || resize > 0):
		panic(fault.Newf("a letterbox fits the whole picture into the shape, so leave out crop and resize"))
	case border != nil:
		return &ir.Image{Letterbox: true, Border: *border, Low: ends[0], High: ends[1]}
	case !crop && resize > 0:
		panic(fault.Newf("without a crop the shape is the size, so leave out resize"))
	}
	return &ir.Image{Resize: resize, Stretch: !crop, Low: ends[0], High: ends[1]}
}

func (f *frame) checkImageShape(dims ir.Shape) {
	grey, colour := ir.Dim{Size: 1}, ir.Dim{Size: 3}
	if len(dims) != 3 || dims[0] != grey && dims[0] != colour {
		panic(fault.Newf("an image has the shape [1, HEIGHT, WIDTH] for grey or [3, HEIGHT, WIDTH] for colour, not %s", shapes.Format(dims)))
	}
	isLength := func(side ir.Dim) bool { return f.lengths.Declared.IsWhole(side.Symbol) }
	height, width := dims[1], dims[2]
	heightSuits := !height.Varies() || isLength(height) && height != width
	if dims.Varies() && (!isLength(width) || !heightSuits) {
		panic(fault.Newf("an image's width may be a run-time length, and then its height another, but it cannot be %s", shapes.Format(dims)))
	}
}

func asBorder(v value, role string) *float64 {
	brightness := asFinite(v, role)
	if brightness < 0 || brightness > 1 {
		panic(mismatch(v, role, "the brightness of the border, from 0 to 1"))
	}
	return &brightness
}

// asSideAround reads the side of a square from which a picture can be cropped.
func asSideAround(height, width int) converter[int] {
	return func(v value, role string) int {
		side := asSize(v, role)
		if side < max(height, width) {
			panic(fault.Newf("%d×%d cannot be cropped from a side of %d", height, width, side))
		}
		return side
	}
}

func (e *elaborator) asBlackAndWhite(v value, role string) []float64 {
	pair := each(e, v, role, asFinite)
	if len(pair) != 2 || pair[0] == pair[1] {
		panic(mismatch(v, role, "the values of black and white, such as [0, 1]"))
	}
	return pair
}
