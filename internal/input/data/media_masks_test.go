package data_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMasksFollowTheirPhotos(t *testing.T) {
	t.Chdir(t.TempDir())
	wide := image.Rect(0, 0, 4, 1)
	grey := func(levels ...uint8) image.Image { return &image.Gray{Pix: levels, Stride: 4, Rect: wide} }
	palette := color.Palette{color.Black, color.RGBA{R: 255, A: 255}, color.RGBA{G: 255, A: 255}}
	for path, picture := range map[string]image.Image{
		"set/photos/img_2.png": grey(0, 255, 0, 0), "set/photos/img_10.png": grey(0, 0, 255, 0),
		"set/mask/2_gt.png": grey(0, 1, 0, 1), "set/mask/10_gt.png": grey(255, 0, 255, 0),
		"indexed/2.png": &image.Paletted{Pix: []uint8{0, 2, 1, 0}, Stride: 4, Rect: wide, Palette: palette}, "indexed/10.png": grey(0, 1, 2, 0),
		"fewer/2.png": grey(0, 0, 0, 0), "fewer/3.png": grey(0, 0, 0, 0),
	} {
		var content bytes.Buffer
		if err := errors.Join(png.Encode(&content, picture), os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile("table", []byte("mask,photo\nindexed/2.png,set/photos/img_2.png\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ target, data, want string }{
		{"[1, 2] class(2)", "set", "1 0, 1 0; 0 1, 0 1"},
		{"[1, 2] class(3)", "photo=set/photos mask=indexed", "1 0, 2 1; 0 1, 1 2"},
		{"[1, 2] class(3)", "table", "1 0, 2 1"},
		{"[1, 1, 2] image", "photo=set/photos mask=set/photos", "1 0, 1 0; 0 1, 0 1"},
		{"[1, 2] class(3)", "set", "10_gt.png has a pixel of 255, but the classes of mask are 0 to 2"},
		{"[1, 2] class(3)", "photo=set/photos mask=fewer", "img_10.png has no picture of the same name in fewer"},
	} {
		got, err := rowsOf(t, "input photo [1, 1, 2] image; output photo; target mask "+test.target, strings.Fields(test.data)...)
		if got != test.want && (err == nil || !strings.HasSuffix(err.Error(), test.want)) {
			t.Errorf("%v: got %s (%v)", test, got, err)
		}
	}
}
