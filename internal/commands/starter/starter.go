// Package starter writes a first net for a table or a folder of images, as netc init does.
package starter

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"text/template"

	"github.com/netc/netc/passes/elaborate"
)

// Task is what kind of thing a net predicts.
type Task string

// The tasks. The empty one is guessed from the data.
const (
	Classification Task = "classification"
	Regression     Task = "regression"
)

// Set takes a task by its name.
func (t *Task) Set(name string) error {
	if *t = Task(name); *t != Classification && *t != Regression {
		return fmt.Errorf("it must be %s or %s", Classification, Regression)
	}
	return nil
}

// Options says what to learn from.
type Options struct {
	Path   string
	Target string // a table's column, or a name for the class of an image
	Task   Task
	Ignore []string // columns
}

// Net is a source file, and what its user should know about it.
type Net struct {
	Source []byte
	Notes  []string
}

// maxClasses bounds the classes that a source lists, and the values that are remembered of a column.
const maxClasses = 1000

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"list": wrappedList}).ParseFS(templateFiles, "*.tmpl"))

// For reads all of the data, in memory that does not grow with a table's rows.
func For(o Options) (*Net, error) {
	file, err := os.Open(o.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var net *Net
	if info, statErr := file.Stat(); statErr == nil && info.IsDir() {
		net, err = forPictures(o)
	} else {
		net, err = forTable(file, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Path, err)
	}
	return net, nil
}

func render[Plan *tablePlan | *picturePlan](name string, plan Plan, notes []string) (*Net, error) {
	var source bytes.Buffer
	if err := templates.ExecuteTemplate(&source, name, plan); err != nil {
		return nil, err
	}
	if _, err := elaborate.Source(sourceName, source.Bytes()); err != nil {
		return nil, fmt.Errorf("the net for these data does not compile:\n%s", err.Error())
	}
	return &Net{source.Bytes(), notes}, nil
}
