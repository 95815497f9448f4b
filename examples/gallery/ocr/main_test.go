package main

import (
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/netc/netc/examples/gallery/internal/must"
)

const line = "Seven bridges cross the river"

// render draws the line across the middle of a picture, and returns the file.
func render(folder string, size image.Point) string {
	picture, points := image.NewGray(image.Rectangle{Max: size}), min(size.X/18, size.Y/2)
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	face := must.Get(opentype.NewFace(must.Get(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: float64(points), DPI: 72}))
	pen := font.Drawer{Dst: picture, Src: image.Black, Face: face, Dot: fixed.P(points, size.Y/2+points/3)}
	pen.DrawString(line)
	file := must.Get(os.Create(filepath.Join(folder, fmt.Sprintf("%dx%d.png", size.X, size.Y))))
	defer file.Close()
	must.Succeed(png.Encode(file, picture))
	return file.Name()
}

func TestReadsALineAtAnySize(t *testing.T) {
	models := os.Getenv("OCR_MODELS")
	if models == "" {
		t.Skip("OCR_MODELS names no folder of PP-OCR's models")
	}
	run := func(command ...string) string {
		output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	folder := t.TempDir()
	program := filepath.Join(folder, "ocr.exe")
	run("go", "generate", "-tags", "ocr")
	run("go", "build", "-tags", "ocr", "-o", program)
	for _, size := range []image.Point{{301, 37}, {640, 480}, {517, 1003}, {1000, 90}, {3001, 1999}} {
		if _, text, _ := strings.Cut(run(program, models, render(folder, size)), "\t"); text != line {
			t.Errorf("at %v it read %q", size, text)
		}
	}
}
