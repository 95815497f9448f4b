package images

import "image"

// orientation says how to show a stored image: first swap its axes, then mirror it.
type orientation struct{ transpose, mirrorX, mirrorY bool }

// orientations gives the meaning of EXIF's tag. Any other value leaves the image as it is stored.
var orientations = map[uint32]orientation{
	2: {mirrorX: true},
	3: {mirrorX: true, mirrorY: true},
	4: {mirrorY: true},
	5: {transpose: true},
	6: {transpose: true, mirrorX: true},
	7: {transpose: true, mirrorX: true, mirrorY: true},
	8: {transpose: true, mirrorY: true},
}

// upright returns the bounds of a stored picture once it has been turned.
func (o orientation) upright(stored image.Rectangle) image.Rectangle {
	if o.transpose {
		return image.Rect(stored.Min.Y, stored.Min.X, stored.Max.Y, stored.Max.X)
	}
	return stored
}
