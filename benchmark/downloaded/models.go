package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/netc/netc/benchmark/internal/command"
	"github.com/netc/netc/benchmark/internal/session"
)

// model is one of architectures.py.
type model struct {
	name    string
	phases  []string // the titles of its rows
	isDense bool     // an ONNX model that is mostly dense layers, which OpenVINO cannot be made to run in AVX2
}

// setting is a panel of the chart.
type setting struct {
	title, weights string
	threads        int
}

// calibrated is the type of weights that netc quantize gives a float32 ONNX file, from examples.
const calibrated = "calibrated"

// family is models that are timed in the same settings, beside the same peers.
type family struct {
	models       []model
	settings     []setting
	peers        []string // the first sets how much a few-bit model may lose
	isGenerative bool
}

var families = []family{{
	models: []model{
		{name: "minilm-16", phases: []string{"MiniLM, 16 tokens"}, isDense: true},
		{name: "minilm-256", phases: []string{"MiniLM, 256 tokens"}, isDense: true},
		{name: "vit", phases: []string{"ViT-tiny"}, isDense: true},
		{name: "whisper", phases: []string{"Whisper-tiny encoder"}, isDense: true},
		{name: "yolo", phases: []string{"YOLOv8n"}},
		{name: "mobilenet", phases: []string{"MobileNetV3"}},
		{name: "resnet", phases: []string{"ResNet-50"}},
	},
	settings: []setting{
		{"float32", "float32", 1},
		{"float32, two threads", "float32", 2},
		{"int8, imported", "int8", 1},
		{"int8, netc quantize", calibrated, 1},
	},
	peers: []string{"ONNX Runtime", "OpenVINO"},
}, {
	models:       []model{{name: "smollm", phases: []string{fmt.Sprint("SmolLM2, prompt of ", session.Prompt), "SmolLM2, next token"}}},
	settings:     []setting{{"16 bits", "bfloat16", 1}, {"8 bits", "int8", 1}, {"4 bits", "int4", 1}},
	peers:        []string{"llama.cpp"},
	isGenerative: true,
}}

func (m model) file(name string) string { return filepath.Join(*folder, m.name, name) }

// ensure has Python make the model, unless an earlier run has.
func (m model) ensure() error {
	if _, err := os.Stat(m.file("output")); err == nil {
		return nil
	}
	log.Println("making", m.name)
	return command.Execute(exec.Command(*python, "downloaded/make.py", m.name, m.file("")))
}
