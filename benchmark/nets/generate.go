// Package nets holds the sources of the nets that are timed. Each is generated into a folder of its own.
package nets

//go:generate go tool netc build scorer.net -o scorer --runtime github.com/netc/netc/runtime
//go:generate go tool netc build mlp.net -o mlp --runtime github.com/netc/netc/runtime
//go:generate go tool netc build wide.net -o wide --runtime github.com/netc/netc/runtime
//go:generate go tool netc build lenet.net -o lenet --runtime github.com/netc/netc/runtime
//go:generate go tool netc build keywords.net -o keywords --runtime github.com/netc/netc/runtime
//go:generate go tool netc build resnet8.net -o resnet8 --runtime github.com/netc/netc/runtime
//go:generate go tool netc build mobilenet.net -o mobilenet --runtime github.com/netc/netc/runtime
//go:generate go tool netc build ../../examples/architectures/resnet18.net -o resnet18 --runtime github.com/netc/netc/runtime
//go:generate go tool netc build lstm.net -o lstm --runtime github.com/netc/netc/runtime
//go:generate go tool netc build encoder.net -o encoder --runtime github.com/netc/netc/runtime
