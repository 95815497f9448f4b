package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// picture is 28 rows of 28 pixels from 0 to 255.
type picture = [784]float32

// classes holds the pictures of each class.
type classes [][]picture

// readFashion reads Fashion-MNIST's set "train" or "t10k".
func readFashion(folder, set string) (classes, error) {
	pixels, err := readIDX(filepath.Join(folder, set+"-images-idx3-ubyte.gz"), 3)
	if err != nil {
		return nil, err
	}
	labels, err := readIDX(filepath.Join(folder, set+"-labels-idx1-ubyte.gz"), 1)
	if err != nil {
		return nil, err
	}
	if len(labels) == 0 || len(pixels) != len(labels)*len(picture{}) || slices.Max(labels) > 9 {
		return nil, fmt.Errorf("the %s files in %s are not 28×28 pictures in ten classes", set, folder)
	}
	all := make(classes, 10)
	for i, label := range labels {
		var p picture
		for j := range p {
			p[j] = float32(pixels[i*len(p)+j])
		}
		all[label] = append(all[label], p)
	}
	return all, nil
}

// readIDX returns the bytes after the header of a compressed IDX file with some number of axes.
func readIDX(path string, axes int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; install Debian's dataset-fashion-mnist, or give -data", err)
	}
	defer file.Close()
	var content []byte
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		content, err = io.ReadAll(unzipped)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content[min(4+4*axes, len(content)):], nil
}

// split returns the classes with the given labels, and the rest.
func (c classes) split(labels []int) (chosen, rest classes) {
	for label, pictures := range c {
		if slices.Contains(labels, label) {
			chosen = append(chosen, pictures)
		} else {
			rest = append(rest, pictures)
		}
	}
	return chosen, rest
}

// few draws some pictures of each class.
func (c classes) few(count int, random *rand.Rand) classes {
	drawn := make(classes, len(c))
	for label, pictures := range c {
		for _, i := range random.Perm(len(pictures))[:min(count, len(pictures))] {
			drawn[label] = append(drawn[label], pictures[i])
		}
	}
	return drawn
}

// examples returns what convert makes of each picture and its label.
func examples[E any](c classes, convert func(*picture, int32) E) (all []E) {
	for label, pictures := range c {
		for i := range pictures {
			all = append(all, convert(&pictures[i], int32(label)))
		}
	}
	return all
}

// accuracy is the percentage of pictures that a classifier gets right.
func (c classes) accuracy(classify func(*picture) int32) float64 {
	return stat.Mean(examples(c, func(p *picture, label int32) float64 {
		if classify(p) == label {
			return 100
		}
		return 0
	}), nil)
}
