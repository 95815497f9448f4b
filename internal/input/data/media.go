package data

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/netc/netc/images"
	"github.com/netc/netc/internal/input/data/wav"
	"github.com/netc/netc/ir"
)

// Medium is a kind of input that data give as a file for each example.
type Medium struct {
	Keyword    string // in the language
	noun       string
	example    string   // of a declaration, after the name
	formats    string   // to convert others to
	extensions []string // of the files that are read
	foreign    []string // of those that would be missed if they were passed over in silence
	recognises func(head []byte) bool
}

// The media.
var (
	Images = &Medium{
		Keyword: "image", noun: "image", example: "[3, 64, 64] image", formats: "PNG or JPEG", recognises: images.Recognises,
		extensions: []string{".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff"},
		foreign:    []string{".avif", ".heic", ".heif", ".jxl", ".pgm", ".ppm", ".webp"},
	}
	Sounds = &Medium{
		Keyword: "audio", noun: "sound", example: "[n <= 160000] audio(rate: 16000)", formats: "WAV", recognises: wav.Recognises,
		extensions: []string{".wav", ".wave"},
		foreign:    []string{".aac", ".aif", ".aiff", ".au", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wma"},
	}
)

// mediumOf returns nil for a variable that is neither an image nor audio.
func mediumOf(v *ir.Variable) *Medium {
	switch {
	case v.Image != nil:
		return Images
	case v.Audio != nil:
		return Sounds
	}
	return nil
}

// Names reports whether a file is named like one that can be read.
func (m *Medium) Names(path string) bool { return slices.Contains(m.extensions, extension(path)) }

// isBare recognises a file that was saved without an extension, as downloads often are.
func (m *Medium) isBare(path string) bool {
	if filepath.Ext(path) != "" {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headSize)) // what cannot be read is of no medium
	return m.recognises(head)
}

// checkFormat refuses a file that is of the medium, but cannot be read.
func (m *Medium) checkFormat(path string) error {
	if slices.Contains(m.foreign, extension(path)) {
		return fmt.Errorf("%s is in a format that netc does not read; convert it to %s", Plain(path), m.formats)
	}
	return nil
}

// UndeclaredError is that of pictures or sounds as the data of an input that is not declared to take them.
type UndeclaredError struct {
	Input  string
	Medium *Medium
}

// Error says how a source would declare the input.
func (e *UndeclaredError) Error() string {
	return fmt.Sprintf("%s is not declared to take %ss; write it like `input %[1]s %[3]s`", e.Input, e.Medium.noun, e.Medium.example)
}

// addFile appends a row of an image or of audio.
func (c *Column) addFile(path string) error {
	if c.Variable.Audio != nil {
		return c.addSound(path)
	}
	return c.addImage(path)
}
