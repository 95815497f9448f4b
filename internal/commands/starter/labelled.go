package starter

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/netc/netc/internal/input/data"
)

// This file has what pictures and sounds share: each is a file, in a folder that is named for its class.

// labelledPlan is the part of a plan that such a folder decides.
type labelledPlan struct {
	Name, Folder        string
	Files               int
	Input, Target, Kind string
	recipe

	classes int
}

func newLabelledPlan(o Options, files []data.File, input string) (labelledPlan, error) {
	classes, err := folderClasses(o.Path, files)
	if err != nil {
		return labelledPlan{}, err
	}
	path, err := dataSetPath(o.Path)
	taken := newNamer()
	return labelledPlan{
		Name: netName(path), Folder: data.Plain(filepath.Base(path)), Files: len(files),
		Target: taken.name(cmp.Or(o.Target, "label")), Input: taken.name(input), Kind: classType(classes), classes: len(classes),
	}, err
}

// dataSetPath returns a path that ends in the name of the data, rather than in a dot or in train.
func dataSetPath(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if data.IsTrainingPart(path) {
		path = filepath.Dir(path)
	}
	return path, err
}

func (p *labelledPlan) notesOn(inputs string) []string {
	return append([]string{fmt.Sprintf("predicts %s, one of %d classes, from %s", p.Target, p.classes, inputs)}, p.noiseNotes()...)
}

func folderClasses(root string, files []data.File) (classes []string, err error) {
	if err := data.CheckClasses(files); err != nil {
		return nil, err
	}
	for _, file := range files {
		if !utf8.ValidString(file.Class) {
			return nil, fmt.Errorf("the name of the folder %s is not UTF-8", data.Quote(file.Class))
		}
		classes = append(classes, data.Tidy(file.Class))
	}
	classes = slices.Compact(classes)
	if len(classes) == 1 {
		return nil, fmt.Errorf("all files are in the folder %s; put those of each class in a folder of their own or, if that one holds such folders, give --data %s",
			data.Quote(classes...), data.Plain(filepath.Join(root, files[0].Class)))
	}
	return classes, nil
}

// spreadSample takes files at even steps.
func spreadSample(files []data.File) []data.File {
	sample := make([]data.File, min(len(files), sampleSize))
	for i := range sample {
		sample[i] = files[i*len(files)/len(sample)]
	}
	return sample
}

// readEach returns what a function makes of each file.
func readEach[T any](files []data.File, read func(io.Reader) (T, error)) ([]T, error) {
	results := make([]T, len(files))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		reading.Go(func() error {
			file, err := os.Open(f.Path)
			if err != nil {
				return err
			}
			defer file.Close()
			if results[i], err = read(file); err != nil {
				return fmt.Errorf("%s: %w", data.Plain(f.Path), err)
			}
			return nil
		})
	}
	return results, reading.Wait()
}

// filesCouldBeNoise compares a few numbers that sum up each file with the files' classes.
func filesCouldBeNoise(files []data.File, summaries [][]float32) bool {
	classes := make([]string, len(files))
	for i, file := range files {
		classes[i] = file.Class
	}
	target := newDistances(len(files))
	target.addClasses(classes)
	inputs := newDistances(len(files))
	coordinate := make([]float64, len(files))
	for at := range summaries[0] {
		for i, summary := range summaries {
			coordinate[i] = float64(summary[at])
		}
		inputs.addNumbers(coordinate)
	}
	return couldBeNoise(inputs, target)
}
