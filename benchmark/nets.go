package main

import (
	"github.com/netc/netc/benchmark/internal/engine"
	"github.com/netc/netc/benchmark/nets/encoder"
	"github.com/netc/netc/benchmark/nets/keywords"
	"github.com/netc/netc/benchmark/nets/lenet"
	"github.com/netc/netc/benchmark/nets/lstm"
	"github.com/netc/netc/benchmark/nets/mlp"
	"github.com/netc/netc/benchmark/nets/mobilenet"
	"github.com/netc/netc/benchmark/nets/resnet18"
	"github.com/netc/netc/benchmark/nets/resnet8"
	"github.com/netc/netc/benchmark/nets/scorer"
	"github.com/netc/netc/benchmark/nets/wide"
)

// net is a source file and the package that was generated from it.
type net struct {
	name, source string
	generated    engine.Generated
}

var nets = []net{
	{"Tiny scorer", "nets/scorer.net", engine.Package(scorer.New)},
	{"MLP", "nets/mlp.net", engine.Package(mlp.New)},
	{"Wide MLP", "nets/wide.net", engine.Package(wide.New)},
	{"LeNet", "nets/lenet.net", engine.Package(lenet.New)},
	{"Keyword spotter", "nets/keywords.net", engine.Package(keywords.New)},
	{"ResNet-8", "nets/resnet8.net", engine.Package(resnet8.New)},
	{"MobileNet 0.25", "nets/mobilenet.net", engine.Package(mobilenet.New)},
	{"ResNet-18", "../examples/architectures/resnet18.net", engine.Package(resnet18.New)},
	{"LSTM", "nets/lstm.net", engine.Package(lstm.New)},
	{"Transformer", "nets/encoder.net", engine.Package(encoder.New)},
}
