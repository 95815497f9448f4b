package main

import "testing"

func TestLearnedFeaturesDoBest(t *testing.T) {
	mean := meanAccuracies(spirals(500, 1), spirals(2000, 2))
	if fixed := mean[:2]; min(fixed[0], fixed[1]) < 80 || mean[2] < max(fixed[0], fixed[1], 97) {
		t.Errorf("the accuracies are %.1f, want over 80%% for fixed features, and more and over 97%% for learned ones", mean)
	}
}
