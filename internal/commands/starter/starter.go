// Package starter writes a first net for a table, a text or a folder of images or sounds, as netc init does.
//
// [For] tells the kind of data, makes a plan for it, and fills in a template. A table takes the most steps, which table.go lists:
//
//	survey the columns    profile.go, with readings.go, distinct.go, correlation.go, missing.go and sample.go
//	give them roles       roles.go, split.go, ratings.go, forecast.go
//	choose the inputs     inputs.go, judge.go, leak.go, kinds.go, classes.go
//	write the net         declare.go, features.go, spelling.go
//
// text.go, pictures.go, masks.go and sounds.go plan for the other kinds, and published.go starts from a trained model.
// For all of them, signal.go asks whether there is anything to learn, recipe.go sizes the training, and folder.go saves the result.
package starter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/template"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/onnx"
	"github.com/netc/netc/ir"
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
	*t = Task(name)
	if *t != Classification && *t != Regression {
		return fmt.Errorf("it must be %s or %s", Classification, Regression)
	}
	return nil
}

// Options says what to learn from.
type Options struct {
	Path    string
	Target  string // a table's column, or a name for the class of a file
	Task    Task
	Ignore  []string // columns
	Horizon int      // how many steps ahead to forecast, or 0

	From string       // a published model to build on, or ""
	ONNX onnx.Options // how that takes pictures, and where its features are
}

// Net is a source file, and what its user should know about it.
type Net struct {
	Source []byte
	Beside []File // what the source refers to
	Start  *File  // the weights to train from, or nil
	Notes  []string
}

// File is a file of a net's folder.
type File struct {
	Name    string
	Content []byte
}

// maxClasses bounds the classes that a source lists, and the values that are remembered of a column.
const maxClasses = 1000

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"list": wrappedList}).ParseFS(templateFiles, "templates/*"))

// For reads all of the data, in memory that does not grow with a table's rows.
func For(o Options) (*Net, error) {
	info, err := os.Stat(o.Path)
	if err != nil {
		return nil, err
	}
	base, err := openPublished(o)
	if err != nil {
		return nil, err
	}
	var net *Net
	switch {
	case info.IsDir():
		net, err = forFolder(o, base)
	case o.Target == "" && isPlainText(o.Path):
		net, err = forText(o, base)
	default:
		net, err = forTable(o, base)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Path, err)
	}
	if base != nil {
		net.Beside = append(net.Beside, base.files...)
		net.Start = &File{publishedWeights, base.weights}
	}
	if _, err := net.compile(); err != nil {
		return nil, fmt.Errorf("%s: the net for these data does not compile:\n%s", o.Path, err.Error())
	}
	return net, nil
}

// compile elaborates a net in a folder of its own, where it finds what it imports.
func (n *Net) compile() (*ir.Model, error) {
	if n.Beside == nil {
		return elaborate.Source(sourceName, n.Source)
	}
	dir, err := os.MkdirTemp("", "netc-init")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if _, err := createFiles(dir, n.Beside); err != nil {
		return nil, err
	}
	return elaborate.Source(filepath.Join(dir, sourceName), n.Source)
}

func forFolder(o Options, base *published) (*Net, error) {
	if o.describesColumns() {
		return nil, errors.New("a folder has no columns, so --task regression, --ignore and --horizon do not apply")
	}
	if folders, hasMasks := findPairedFolders(o.Path); hasMasks {
		return forMasks(o, folders, base)
	}
	pictures, err := data.Images.List(o.Path)
	// A few pictures may lie among sounds, as covers and plots do.
	if sounds, soundErr := data.Sounds.List(o.Path); soundErr == nil && len(sounds) > len(pictures) {
		return forSounds(o, sounds, base)
	} else if err != nil {
		return nil, errors.Join(err, soundErr)
	}
	return forPictures(o, pictures, base)
}

func (o Options) describesColumns() bool {
	return o.Task == Regression || len(o.Ignore) > 0 || o.Horizon > 0
}

// plan is what fills in a template.
type plan interface{ notes() []string }

func render(name string, p plan) (*Net, error) {
	var source bytes.Buffer
	if err := templates.ExecuteTemplate(&source, name+".net.tmpl", p); err != nil {
		return nil, err
	}
	return &Net{Source: source.Bytes(), Notes: p.notes()}, nil
}
