package data

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc/passes/elaborate"
)

func dot(level uint8) string {
	var file bytes.Buffer
	must(0, png.Encode(&file, &image.Gray{Pix: []uint8{level}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}))
	return file.String()
}

func TestImages(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"pets/Dog/10.PNG": dot(1), "pets/Dog/9.jpg": dot(2), "pets/cat/old/a.png": dot(3),
		"pets/Dog/._9.jpg": "", "pets/__MACOSX/a.png": "", "pets/cat/Thumbs.db": "", "pets/list.csv": "pet,photo\ncat,Dog/9.jpg\n",
		"loose/a.png": dot(4), "wild/fox/a.png": dot(5), "phone/cat/a.heic": "", "cut/cat/a.png": dot(6)[:40], "none/cat/notes.txt": "",
		"bare/dog/1": dot(7), "bare/dog/LICENSE": "text", "parts/seg_train/cat/a.png": dot(8), "parts/seg_test/cat/a.png": dot(9),
	} {
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	_ = os.Symlink("..", "pets/cat/loop") // where the system allows one
	model := must(elaborate.Source("model.net", []byte(`net N {
		input photo [1, 1, 1] image(range: [0, 255]); target pet class("dog", "cat"); output y = photo
	}`)))
	for path, want := range map[string]string{
		"pets":          "[3 2 1] [1 0 0]",
		"pets/list.csv": "[2] [1]",
		"loose":         "loose: loose/a.png has no class; put the files of each class in a folder",
		"wild":          `wild: the folder "fox" is not a class of pet`,
		"phone":         "phone: phone/cat/a.heic is in a format that netc does not read",
		"cut":           "cut/cat/a.png: the image cannot be decoded",
		"bare":          "[7] [0]",
		"parts":         `parts: "seg_train" is a part of a data set`,
		"none":          "none: the folder has no images",
	} {
		if got := filepath.ToSlash(outcome(readAll([]string{path}, ForLoss(model)))); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
	for path, want := range map[string]string{"loose": "[4]", "loose/a.png": "[4]", "wild": "[5]"} {
		if got := outcome(readAll([]string{path}, ForPrediction(model))); got != want {
			t.Errorf("%s without labels: got %s, want %s", path, got, want)
		}
	}
}
