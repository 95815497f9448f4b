package starter

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRatings(t *testing.T) {
	user, film, stars := everyFew("%d", 10), func(row int) string { return fmt.Sprint(row * 7 % 23) }, cycle("1", "4.5", "3")
	check(t, tableOf(200, "user,movie,y", user, film, stars), Options{Target: "y"}, "embed_pair(user, movie, 16)")
	checkLacks(t, tableOf(200, "userId,movieId,size,rating", user, film, measured, stars), Options{Target: "rating"}, "group:")
	check(t, tableOf(200, "patient,drug_id,size,y", user, film, measured, stars), Options{Target: "y"}, `group: "patient"`)
}

func TestManyValuesAreHashed(t *testing.T) {
	check(t, tableOf(9000, "store_id,y", everyFew("s%d", 6), cycle("a", "b")), Options{Target: "y"}, "input store_id hashed(8192)")
	var sketch distinct
	for i := range 100_000 {
		sketch.add(fmt.Sprint(i / 2))
	}
	if got := sketch.count(); got < 47_500 || got > 52_500 {
		t.Errorf("counted %d of 50,000 values", got)
	}
}

func TestForecasts(t *testing.T) {
	date := daily("2006-01-02", 1)
	twice := func(row int) string { return date(row / 2) }
	for _, test := range []struct {
		table   string
		horizon int
		want    string
	}{
		{tableOf(200, "date,y", date, measured), 0, `input past [28] from "y" at range(-27, 1)`},
		{tableOf(200, "date,size,y", date, measured, measured), 8, `input size [3] from "size" at [-8, -2, 0]`},
		{tableOf(200, "date,y", date, cycle("dry", "wet", "wet")), 2, `target y class("dry", "wet") at 2`},
		{tableOf(200, "date,shop,y", twice, cycle("a", "b"), numbered("$%d")), 1, `group: "shop"`},
		{tableOf(200, "date,y", twice, measured), 0, "// Predicts y."},
		{tableOf(200, "date,y", twice, measured), 1, `several rows have the same "date"`},
		{tableOf(200, "date,y", date, measured), 100, "too short"},
	} {
		check(t, test.table, Options{Target: "y", Horizon: test.horizon}, test.want)
	}
}

func pngOf(level uint8) []byte {
	picture := image.NewGray(image.Rect(0, 0, 20, 17))
	picture.Pix[5] = level
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // to memory
	return file.Bytes()
}

// toneOf is a quarter of a second at 8 kHz.
func toneOf(hertz float64) []byte {
	samples := make([]int16, 2000)
	for i := range samples {
		samples[i] = int16(9000 * math.Sin(2*math.Pi*hertz*float64(i)/8000))
	}
	var file []byte
	for _, part := range []any{[]byte("RIFF"), uint32(4036), []byte("WAVEfmt "), []uint32{16, 1<<16 | 1, 8000, 16000, 16<<16 | 2}, []byte("data"), uint32(4000), samples} {
		file, _ = binary.Append(file, binary.LittleEndian, part) // all have a fixed size
	}
	return file
}

func TestFilesAndFolders(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, content []byte) {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // or the write fails
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("novel.txt", bytes.Repeat([]byte("So it goes. "), 200))
	write("note.txt", []byte("So it goes."))
	for i := range 12 {
		write(fmt.Sprintf("tones/low/%d.wav", i), toneOf(200+float64(i)))
		write(fmt.Sprintf("tones/high/%d.wav", i), toneOf(1700+float64(i)))
	}
	for i := range uint8(3) {
		for folder, level := range map[string]uint8{
			"cells/images": 9, "cells/masks": 255, "roads/img": 9, "roads/labels": i, "faces/mask": 9, "faces/no_mask": 99,
		} {
			write(fmt.Sprintf("%s/%d.png", folder, i), pngOf(level))
		}
	}
	for path, want := range map[string]string{
		"novel.txt": "target next [n] byte at 1",
		"note.txt":  "a text needs at least",
		"tones":     "input sound [2400] audio(rate: 8000, cut: true)",
		"cells":     `target mask [16, 16] class(2) from "masks"`,
		"roads":     `target mask [16, 16] class(3) from "labels"`,
		"faces":     `target label class("mask", "no_mask")`,
	} {
		if got := sourceOrError(Options{Path: filepath.Join(dir, path)}); !strings.Contains(got, want) || strings.Contains(got, "margin") {
			t.Errorf("%s: want %q and no margin in\n%s", path, want, got)
		}
	}
}

func sourceOrError(o Options) string {
	net, err := For(o)
	if err != nil {
		return err.Error()
	}
	return string(net.Source)
}

func TestPublishedModelsOfText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tickets.csv")
	table := tableOf(30, "prompt,size,y", numbered("order %d came too late"), measured, cycle("a", "b"))
	if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ folder, target, want string }{
		{"bert-embedder", "y", `transformer(prompt_2, name: ""`},
		{"distilbert-classifier", "size", "transformer(prompt_2, name: base_model_prefix"},
		{"bert-embedder", "prompt", "cannot learn from this table"},
	} {
		o := Options{Path: path, Target: test.target, From: "../../input/huggingface/testdata/" + test.folder}
		if got := sourceOrError(o); !strings.Contains(got, test.want) {
			t.Errorf("%s: want %q in\n%s", test.folder, test.want, got)
		}
	}
}
