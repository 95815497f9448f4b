package onnx

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file makes an input an image or audio. The net takes it in the language's form, and its first steps give it the model's.

// Media says which inputs are images or audio, and how the model wants their values.
type Media struct {
	Images, Audio map[string]string // the options of each input, as the source has them between the parentheses
	Mean, Scale   []float64         // the model gets (value - mean) / scale; one number, or one for each of its channels
	BGR           bool              // it takes blue first
}

// Options that netc supplies or suggests.
const (
	byteRange = "range: [0, 255]"
	usualRate = "rate:16000"
)

// plainOptions matches names, numbers and lists, which cannot end the declaration that they are put into.
var plainOptions = regexp.MustCompile(`^[\w :,.+*/\[\]-]*$`)

func (m Media) declares(input string) bool {
	_, isImage := m.Images[input]
	_, isAudio := m.Audio[input]
	return isImage || isAudio
}

// declareMedium is declare for an input that the options name, once its shape and its batch are known.
func (z *sizer) declareMedium(p *port) tensor {
	imageOptions, isImage := z.Images[p.name]
	audioOptions, isAudio := z.Audio[p.name]
	switch options := imageOptions + audioOptions; {
	case isImage && isAudio, z.States[p.name] != "":
		panic(term.Refusal("it can be only one of an image, audio and a state"))
	case !plainOptions.MatchString(options) || strings.Contains(options, "//"):
		panic(term.Refusef("%q are not options such as resize: 256, range: [-1, 1]", options))
	case isImage:
		return z.declareImage(p, imageOptions)
	}
	return z.declareAudio(p, audioOptions)
}

func (z *sizer) declareImage(p *port, options string) tensor {
	if !p.kind.IsFloat() && !strings.Contains(options, "range") {
		options = MoreOptions(byteRange, options)
	}
	f := frame{pictureAxes(p), len(p.shape), p.batch}
	x := z.declareIn(f, p, "image("+options+")")
	if channels := x.Shape[0]; z.BGR {
		x = x.Slice(0, term.Cut{Start: channels.Plus(-1), Count: channels, Step: -1})
	}
	return p.fromLevels(f.tensor(z.normalised(x), floatKind))
}

func (z *sizer) declareAudio(p *port, options string) tensor {
	if !strings.Contains(options, "rate") {
		z.refusals.needs.rates = append(z.refusals.needs.rates, p.name)
		panic(term.Refusal("the model does not say how many samples a second it takes"))
	}
	f := frame{soundAxes(p), len(p.shape), p.batch}
	x := f.tensor(z.normalised(z.declareIn(f, p, "audio("+options+")")), floatKind)
	if p.kind == safetensors.I16 {
		x = x.by("*", 1<<15)
	}
	return p.fromLevels(x)
}

// ownAxes returns the axes of an input without the batch, and without leading ones of length 1 beyond a number.
func (p *port) ownAxes(most int) []int {
	axes := ir.AxesExcept(len(p.shape), p.dropped())
	for len(axes) > most && p.shape[axes[0]].IsUnit() {
		axes = axes[1:]
	}
	return axes
}

// pictureAxes returns the input's axes for the channels, the height and the width.
func pictureAxes(p *port) []int {
	areChannels := func(axis int) bool { return p.shape[axis] == term.Fixed(1) || p.shape[axis] == term.Fixed(3) }
	switch axes := p.ownAxes(3); {
	case len(axes) == 2:
		return []int{noAxis, axes[0], axes[1]}
	case len(axes) == 3 && areChannels(axes[0]):
		return axes
	case len(axes) == 3 && areChannels(axes[2]):
		return []int{axes[2], axes[0], axes[1]}
	}
	panic(term.Refusal("an image has two sides, and 1 or 3 channels before or after them"))
}

// soundAxes returns the input's axis of time, after that of the channels if it has several.
func soundAxes(p *port) []int {
	axes := slices.DeleteFunc(ir.AllAxes(len(p.shape)), func(axis int) bool { return p.shape[axis].IsUnit() })
	if len(axes) != 1 && len(axes) != 2 {
		panic(term.Refusal("audio has an axis of samples, and at most one of channels"))
	}
	slices.SortStableFunc(axes, func(a, b int) int { return p.shape[a].Size - p.shape[b].Size })
	return axes
}

// declareIn declares an input with the axes of a frame, and a kind as the source spells it.
func (z *sizer) declareIn(f frame, p *port, kind string) *term.Term {
	for _, axis := range f.order {
		size := term.Fixed(1)
		if axis != noAxis {
			size = p.shape[axis]
		}
		p.netShape = append(p.netShape, size.Dim)
	}
	p.netName = z.names.Claim(p.name, "input")
	p.meaning.medium = strings.TrimSuffix(kind, "()")
	p.isConverted = true
	p.declared = z.b.Declare(p.netName, p.netShape, ir.Float)
	return p.declared
}

func (z *sizer) normalised(x *term.Term) *term.Term {
	channels := 1
	if len(x.Shape) > 1 {
		channels = x.Shape[0].Size
	}
	apply := func(op, flag string, numbers []float64) {
		shape := append([]int{channels}, slices.Repeat([]int{1}, len(x.Shape)-1)...)
		switch len(numbers) {
		case 0:
		case 1:
			x = x.Apply(op, z.b.Scalar(numbers[0]))
		case channels:
			x = x.Apply(op, z.b.Constant(ir.Dims(shape...), slices.Clone(numbers)))
		default:
			panic(term.Refusef("%s has %d numbers; it takes one, or one for each channel, of which there are %d", flag, len(numbers), channels))
		}
	}
	apply("-", "--mean", z.Mean)
	apply("/", "--scale", z.Scale)
	return x
}

// fromLevels gives values the input's own type.
func (p *port) fromLevels(x tensor) tensor {
	if p.kind.IsFloat() {
		return x.as(p.kind)
	}
	least := 0.0
	if typeOf(p.kind).IsSigned() {
		least = -greatestOf(p.kind) - 1
	}
	return x.by("+", 0.5).apply("floor").by("maximum", least).by("minimum", greatestOf(p.kind)).cast(p.kind)
}

// checkMean refuses a mean that is in other units than the pixels, since the model would see every picture as black.
func (c *converter) checkMean(m Media, model *ir.Model) {
	for _, p := range c.inputs {
		options, isImage := m.Images[p.name]
		if !isImage || m.Mean == nil || !p.isConverted {
			continue
		}
		image := model.Inputs[slices.IndexFunc(model.Inputs, func(v *ir.Variable) bool { return v.Name == p.netName })].Image
		if slices.Max(m.Mean) <= max(image.Low, image.High) {
			continue
		}
		c.refusals.add(subject("input", p.name), fmt.Sprintf("--mean has %v, but the pixels go from %v to %v", slices.Max(m.Mean), image.Low, image.High))
		if !strings.Contains(options, "range") {
			c.refusals.needs.levels = append(c.refusals.needs.levels, p.name)
		}
	}
}

// MoreOptions joins two lists of options, of which either may be empty.
func MoreOptions(first, second string) string { return strings.Trim(first+", "+second, ", ") }
