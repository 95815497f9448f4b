package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/huggingface"
	"github.com/netc/netc/internal/input/onnx"
)

// The files that a published model adds to a net's folder.
const (
	publishedSource    = "pretrained.net"
	publishedWeights   = "pretrained.safetensors"
	publishedTokenizer = "pretrained.tokenizer.json"
)

// published is a model whose features a net builds on.
type published struct {
	Name   string
	Input  string // the declaration of what it takes, after the name
	Prefix string // of its weights' names, as an expression
	IsMap  bool   // whether its features have a height and a width

	takesText bool // or else pictures
	files     []File
	weights   []byte
	notes     []string
}

// Source is the file to import.
func (*published) Source() string { return publishedSource }

// Weights is the file to train from.
func (*published) Weights() string { return publishedWeights }

// openPublished returns nil if the options name no model.
func openPublished(o Options) (*published, error) {
	if o.From == "" {
		return nil, nil
	}
	info, err := os.Stat(o.From)
	if err != nil {
		return nil, err
	}
	p := &published{Name: data.Plain(filepath.Base(o.From)), takesText: info.IsDir()}
	if p.takesText {
		return p, p.readFolder(o.From)
	}
	return p, p.readONNX(o.From, o.ONNX)
}

func (p *published) unsuited(what string) error {
	return fmt.Errorf("%s cannot learn from %s; --from takes an .onnx file for a folder of images, or a Hugging Face folder for a table with text", p.Name, what)
}

func (p *published) readFolder(dir string) error {
	folder, err := huggingface.Open(dir, huggingface.Options{})
	if err != nil {
		return err
	}
	if folder.Tokenizer == "" {
		return fmt.Errorf("%s has no tokenizer.json, so it cannot read text", dir)
	}
	tokenizer, err := os.ReadFile(folder.Tokenizer)
	if err != nil {
		return err
	}
	weights, err := folder.Weights()
	if err != nil {
		return err
	}
	p.Input, p.Prefix = folder.Backbone()
	p.files = []File{{publishedSource, folder.Source(publishedTokenizer)}, {publishedTokenizer, tokenizer}}
	p.weights = weights.Content
	return nil
}

// The statements of an imported net that differ from those of a layer.
var (
	importedHead   = regexp.MustCompile(`(?ms)^net \S+ \{$.*?^\tinput (\S+) ([^\n]*)\n+`)
	importedOutput = regexp.MustCompile(`(?ms)^\toutput (\S+)( = .*)\n\}$`)
)

func (p *published) readONNX(path string, o onnx.Options) error {
	backbone, err := onnx.Backbone(path, o)
	if err != nil {
		return err
	}
	p.Input = string(importedHead.FindSubmatch(backbone.Source)[2])
	p.IsMap = len(backbone.Model.Outputs[0].Value.Shape.Example()) == 3
	source := importedHead.ReplaceAll(backbone.Source, []byte("layer pretrained($1) {\n"))
	source = importedOutput.ReplaceAll(source, []byte("\t$1$2\n\treturn $1\n}"))
	p.files = []File{{publishedSource, source}}
	p.weights = backbone.Weights
	if backbone.AssumesImageNet {
		p.notes = []string{fmt.Sprintf("gives %s pixels scaled as is usual for ImageNet; if it was trained on others, say so with --image, --mean and --scale", p.Name)}
	}
	return nil
}
