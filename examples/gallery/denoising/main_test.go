package main

import (
	"testing"

	"github.com/netc/netc/examples/gallery/internal/digits"
)

func TestRemovesMostOfTheNoise(t *testing.T) {
	clean, noisy, restored := experiment()
	// Answering with the mean digit would leave an error of 0.27.
	if before, after := digits.Error(noisy, clean), digits.Error(restored, clean); !(before > 0.39 && after < 0.17) {
		t.Errorf("the error of a pixel goes from %.3f to %.3f, want from 0.4 to less than 0.17", before, after)
	}
}
