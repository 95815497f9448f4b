package images_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/netc/netc/images"
)

func TestLetterbox(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, grey(6, bytes.Repeat([]byte{200}, 12)...)); err != nil {
		t.Fatal(err)
	}
	in := input(1, 4, 3)
	in.Letterbox, in.Border = true, 0.2
	frame, err := images.Place(in, &file)
	if want := []float32{51, 51, 51, 200, 200, 200, 51, 51, 51, 51, 51, 51}; err != nil || !near(in.Values, want, 0.01) {
		t.Errorf("got %v, %v", in.Values, err)
	}
	if box := frame.Box([4]float32{0.5, 1.5, 2, 3}); box != [4]float32{1, 1, 4, 2} {
		t.Errorf("the box is at %v", box)
	}
}

func TestSizesOfRunTimeLengths(t *testing.T) {
	page, line := images.Input{Height: 96, Width: 128, HeightStep: 32, WidthStep: 32}, images.Input{Height: 48, Width: 500, WidthStep: 1}
	for _, c := range []struct {
		in        images.Input
		own, want image.Point
	}{
		{page, image.Pt(70, 3), image.Pt(64, 32)},
		{page, image.Pt(1000, 500), image.Pt(128, 64)},
		{line, image.Pt(101, 24), image.Pt(202, 48)},
		{line, image.Pt(9000, 96), image.Pt(500, 48)},
	} {
		var got image.Point
		c.in.Channels = 1
		c.in.Reshape = func(height, width int) []float32 {
			got = image.Pt(width, height)
			return make([]float32, height*width)
		}
		if err := images.Convert(c.in, image.NewGray(image.Rectangle{Max: c.own})); err != nil || got != c.want {
			t.Errorf("%v became %v, not %v: %v", c.own, got, c.want, err)
		}
	}
}
