package helpers

// This file joins each package of tests, under that package's name.

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// fileOf returns a model's weights file.
func fileOf(m io.WriterTo) []byte {
	var file bytes.Buffer
	must(m.WriteTo(&file))
	return file.Bytes()
}
