package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"math"
	"testing"

	"github.com/netc/netc/examples/gallery/internal/must"
)

func photo(size image.Point, rectangles ...image.Rectangle) io.Reader {
	picture := image.NewGray(image.Rectangle{Max: size})
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	for _, r := range rectangles {
		draw.Draw(picture, r, image.Black, image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	must.Succeed(jpeg.Encode(&file, picture, nil))
	return &file
}

func TestBoxesAreInThePicturesCoordinates(t *testing.T) {
	m, out := New(1), new(Output)
	for size, want := range map[image.Point][]image.Rectangle{
		{640, 361}: {image.Rect(400, 120, 560, 280), image.Rect(40, 30, 140, 90)},
		{203, 800}: {image.Rect(50, 600, 150, 750)},
	} {
		must.Succeed(detect(m, photo(size, want...), out))
		if len(out.Boxes) != len(want) {
			t.Fatalf("in %v it found %v", size, out.Boxes)
		}
		pixel := float64(max(size.X, size.Y)) / float64(len(Input{}.Photo[0]))
		for i, r := range want {
			for k, edge := range []int{r.Min.X, r.Min.Y, r.Max.X, r.Max.Y} {
				if math.Abs(float64(out.Boxes[i][k])-float64(edge)) > pixel {
					t.Errorf("in %v it found %v, not %v", size, out.Boxes[i], r)
				}
			}
		}
	}
}

func TestNothingFoundIsAnEmptyList(t *testing.T) {
	var out Output
	must.Succeed(detect(New(1), photo(image.Pt(50, 30)), &out))
	if text := string(must.Get(json.Marshal(out))); text != `{"boxes":[],"areas":[]}` {
		t.Error(text)
	}
}
