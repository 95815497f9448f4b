package images_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/netc/netc/images"
)

func grey(width int, levels ...uint8) *image.Gray {
	return &image.Gray{Pix: levels, Stride: width, Rect: image.Rect(0, 0, width, len(levels)/width)}
}

// input takes values from 0 to 255.
func input(channels, height, width int) images.Input {
	return images.Input{Values: make([]float32, channels*height*width), Channels: channels, Height: height, Width: width, High: 255}
}

func near(got, want []float32, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance })
}

// exif is a big-endian TIFF structure whose one entry is the orientation.
func exif(orientation byte) string {
	return "MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string([]byte{orientation}) + "\x00\x00\x00\x00\x00\x00"
}

func pngChunk(kind, content string) string {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), kind+content...)
	return string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
}

// files returns a picture as a PNG and as a JPEG.
func files(t testing.TB, picture image.Image, exif string) []string {
	var p, j bytes.Buffer
	if png.Encode(&p, picture) != nil || jpeg.Encode(&j, picture, &jpeg.Options{Quality: 100}) != nil {
		t.Fatal("the picture cannot be encoded")
	}
	const pngHeader, jpegStart = 33, 2
	segment := "\xff\xe1\x00" + string([]byte{byte(len(exif) + 8)}) + "Exif\x00\x00" + exif
	return []string{
		p.String()[:pngHeader] + pngChunk("eXIf", exif) + p.String()[pngHeader:],
		j.String()[:jpegStart] + segment + j.String()[jpegStart:],
	}
}

func TestEXIFTurnsThePictureUpright(t *testing.T) {
	stored := grey(3, 10, 20, 30, 40, 50, 60)
	for orientation, want := range map[byte][]float32{
		1: {10, 20, 30, 40, 50, 60}, 2: {30, 20, 10, 60, 50, 40}, 3: {60, 50, 40, 30, 20, 10}, 4: {40, 50, 60, 10, 20, 30},
		5: {10, 40, 20, 50, 30, 60}, 6: {40, 10, 50, 20, 60, 30}, 7: {60, 30, 50, 20, 40, 10}, 8: {30, 60, 20, 50, 10, 40},
		9: {10, 20, 30, 40, 50, 60},
	} {
		in := input(1, 2, 3)
		if 5 <= orientation && orientation <= 8 {
			in = input(1, 3, 2)
		}
		for _, file := range files(t, stored, exif(orientation)) {
			if err := images.Decode(in, strings.NewReader(file)); err != nil || !near(in.Values, want, 1.01) {
				t.Errorf("orientation %d in %q: got %v, %v; want %v", orientation, file[:4], in.Values, err, want)
			}
			if size, err := images.DecodeConfig(strings.NewReader(file)); err != nil || size.Width != in.Width || size.Height != in.Height {
				t.Errorf("orientation %d in %q: the size is %v, %v", orientation, file[:4], size, err)
			}
		}
	}
}

func TestOtherFormats(t *testing.T) {
	picture := grey(2, 0, 255)
	var b, g, f bytes.Buffer
	if err := errors.Join(bmp.Encode(&b, picture), gif.Encode(&g, picture, nil), tiff.Encode(&f, picture, nil)); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{b.String(), g.String(), f.String()} {
		in := input(1, 1, 2)
		if err := images.Decode(in, strings.NewReader(file)); err != nil || !near(in.Values, []float32{0, 255}, 0) || !images.Recognises([]byte(file[:16])) {
			t.Errorf("%q: got %v, %v", file[:4], in.Values, err)
		}
	}
}

func TestOrientationAsOtherWritersStoreIt(t *testing.T) {
	const asLong = "II\x2a\x00\x08\x00\x00\x00\x01\x00\x12\x01\x04\x00\x01\x00\x00\x00\x06\x00\x00\x00\x00\x00\x00\x00"
	picture := grey(2, 0, 255)
	plain := files(t, picture, exif(6))[1]
	for form, file := range map[string]string{
		"as a long":        files(t, picture, asLong)[1],
		"as a long in PNG": files(t, picture, asLong)[0],
		"after fill bytes": plain[:2] + "\xff\xff" + plain[2:],
		"after XMP":        plain[:2] + "\xff\xe1\x00\x08http:/" + plain[2:],
	} {
		if size, err := images.DecodeConfig(strings.NewReader(file)); err != nil || size.Width != 1 || size.Height != 2 {
			t.Errorf("%s: the size is %v, %v", form, size, err)
		}
	}
}

func TestASmallFrameKeepsItsPlace(t *testing.T) {
	for background, last := range map[float32]color.Color{10: color.Gray{30}, 255: color.RGBA{}} {
		frame := image.NewPaletted(image.Rect(1, 0, 2, 1), color.Palette{color.Gray{10}, color.Gray{20}, last})
		frame.Pix[0] = 1
		var file bytes.Buffer
		err := gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: image.Config{Width: 3, Height: 1}})
		in := input(1, 1, 3)
		if err := errors.Join(err, images.Decode(in, &file)); err != nil || !near(in.Values, []float32{background, 20, background}, 0.01) {
			t.Errorf("got %v, %v; want a background of %v", in.Values, err, background)
		}
	}
}

// tiffOf returns a TIFF of one row of two pixels, with some tags beside those that say so.
func tiffOf(strip string, tags map[uint16]uint32) string {
	maps.Copy(tags, map[uint16]uint32{256: 2, 257: 1, 273: 8, 279: uint32(len(strip))})
	le := binary.LittleEndian
	file := append(le.AppendUint32([]byte("II\x2a\x00"), uint32(8+len(strip))), strip...)
	file = le.AppendUint16(file, uint16(len(tags)))
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		file = le.AppendUint32(append(le.AppendUint16(file, tag), "\x04\x00\x01\x00\x00\x00"...), tags[tag])
	}
	return string(le.AppendUint32(file, 0))
}

func TestFaxesFollowTheirPhotometry(t *testing.T) {
	const zeroThenOne = "\x50\x01\x00\x10" // in Group 4: a change one to the left of the end, one at the end, and the end of the page
	for photometric, want := range map[uint32][]float32{0: {255, 0}, 1: {0, 255}} {
		in := input(1, 1, 2)
		file := tiffOf(zeroThenOne, map[uint16]uint32{259: 4, 262: photometric})
		if err := images.Decode(in, strings.NewReader(file)); err != nil || !near(in.Values, want, 0) {
			t.Errorf("with photometry %d: got %v, %v; want %v", photometric, in.Values, err, want)
		}
	}
}

func TestConversions(t *testing.T) {
	with := func(in images.Input, change func(*images.Input)) images.Input {
		change(&in)
		return in
	}
	pixel := func(c color.NRGBA) image.Image {
		return &image.NRGBA{Pix: []uint8{c.R, c.G, c.B, c.A}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}
	}
	wide := grey(4, 0, 70, 140, 210)
	for name, test := range map[string]struct {
		in      images.Input
		picture image.Image
		want    []float32
	}{
		"crop":         {input(1, 1, 2), wide, []float32{70, 140}},
		"part":         {input(1, 1, 2), wide.SubImage(image.Rect(2, 0, 4, 1)), []float32{140, 210}},
		"stretch":      {with(input(1, 1, 2), func(in *images.Input) { in.Stretch = true }), wide, []float32{50, 160}}, // weights of 3, 3 and 1
		"resize":       {with(input(1, 1, 1), func(in *images.Input) { in.Resize = 3 }), grey(3, 0, 0, 0, 0, 9, 0, 0, 0, 0), []float32{9}},
		"range":        {with(input(1, 1, 2), func(in *images.Input) { in.Low, in.High = -1, 1 }), grey(2, 0, 255), []float32{-1, 1}},
		"grey as RGB":  {input(3, 1, 2), grey(2, 1, 2), []float32{1, 2, 1, 2, 1, 2}},
		"RGB as grey":  {input(1, 1, 1), pixel(color.NRGBA{100, 200, 50, 255}), []float32{153}},
		"transparency": {input(3, 1, 1), pixel(color.NRGBA{255, 0, 0, 51}), []float32{255, 204, 204}},
		"16 bits":      {with(input(1, 1, 1), func(in *images.Input) { in.High = 65535 }), &image.Gray16{Pix: []uint8{0, 77}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)}, []float32{77}},
		"palette":      {input(1, 1, 1), image.NewPaletted(image.Rect(0, 0, 5, 5), color.Palette{color.Gray{33}}), []float32{33}},
		"thread":       {input(1, 2, 2), grey(1, bytes.Repeat([]byte{8}, 1<<20)...), []float32{8, 8, 8, 8}},
	} {
		if err := images.Convert(test.in, test.picture); err != nil || !near(test.in.Values, test.want, 0.01) {
			t.Errorf("%s: got %v, %v; want %v", name, test.in.Values, err, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := files(t, grey(1, 0), exif(1))[0]
	for want, file := range map[string]string{
		"not a PNG, JPEG,":        "BMI,age\n20,30\n",
		"FillOrder 2":             tiffOf("ab", map[uint16]uint32{258: 8, 262: 1, 266: 2}),
		"a plane for each":        tiffOf("ab", map[uint16]uint32{258: 8, 262: 1, 277: 3, 284: 2}),
		"two-dimensional Group 3": tiffOf("ab", map[uint16]uint32{259: 3, 292: 1}),
		"cannot be decoded":       good[:len(good)-20],
		"has 65536×1025 pixels,":  good[:8] + pngChunk("IHDR", "\x00\x01\x00\x00\x00\x00\x04\x01\x08\x00\x00\x00\x00") + good[33:],
	} {
		if err := images.Decode(input(1, 1, 1), strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if images.Decode(images.Input{}, strings.NewReader(good)) == nil {
		t.Error("an input without a shape was filled")
	}
}

// FuzzDecode checks that any file gives either an error or values in the range.
func FuzzDecode(f *testing.F) {
	for _, file := range files(f, grey(3, 10, 20, 30, 40, 50, 60), exif(6)) {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		in := input(3, 4, 5)
		if images.Decode(in, bytes.NewReader(file)) == nil && (slices.Min(in.Values) < 0 || slices.Max(in.Values) > 255) {
			t.Errorf("got %v", in.Values)
		}
	})
}
