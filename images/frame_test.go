package images_test

import (
	"bytes"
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
