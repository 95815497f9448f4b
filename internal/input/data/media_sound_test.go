package data

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc/passes/elaborate"
)

// clip returns a WAV file with one channel of 8 bits, 8000 times a second.
func clip(samples string) string {
	const header = "RIFF\x00\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data"
	return string(binary.LittleEndian.AppendUint32([]byte(header), uint32(len(samples)))) + samples
}

func TestSounds(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"words/no/1.WAV": clip("\xc0\x40"), "words/yes/bare": clip("\x00"), "words/yes/cover.png": dot(1),
		"words/list.csv": "word,clip\nyes,no/1.WAV\n", "long/no/a.wav": clip("abcd"), "phone/no/a.mp3": "ID3", "cut/no/a.wav": clip("abc")[:46],
	} {
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	for _, c := range []struct{ declaration, path, want string }{
		{"[3] audio(rate: 8000)", "words", "[0.5 -0.5 0 -1 0 0] [0 1]"},
		{"[n <= 3] audio(rate: 8000)", "words", "[0.5 -0.5 -1] [0 1]"},
		{"[multiple(n, 2) <= 5] audio(rate: 8000)", "words", "[0.5 -0.5 -1 0] [0 1]"},
		{"[2, n <= 3] audio(rate: 8000)", "words/list.csv", "[0.5 -0.5 0.5 -0.5] [1]"},
		{"[1] audio(rate: 8000, cut: true)", "words", "[0.5 -1] [0 1]"},
		{"[3] audio(rate: 8000)", "long", "long: long/no/a.wav: the sound lasts 0.0005 s, but the net takes at most 0.000375 s"},
		{"[3] audio(rate: 8000)", "phone", "phone: phone/no/a.mp3 is in a format that netc does not read; convert it to WAV"},
		{"[3] audio(rate: 8000)", "phone/no/a.mp3", "phone/no/a.mp3 is in a format that netc does not read"},
		{"[3] audio(rate: 8000)", "cut", "cut: cut/no/a.wav: the WAV file is damaged or cut short"},
		{"[3] audio(rate: 8000)", "words/yes/cover.png", "words/yes/cover.png: clip is not declared to take images"},
		{"[3]", "long", "long: clip is not declared to take sounds; write it like `input clip [n <= 160000] audio(rate: 16000)`"},
	} {
		model := must(elaborate.Source("model.net", []byte("net N {\ninput clip "+c.declaration+`; target word class("no", "yes"); output y = clip }`)))
		if got := filepath.ToSlash(outcome(readAll([]string{c.path}, ForLoss(model)))); !strings.Contains(got, c.want) {
			t.Errorf("%s from %s:\n got %s\nwant %s", c.declaration, c.path, got, c.want)
		}
	}
}
