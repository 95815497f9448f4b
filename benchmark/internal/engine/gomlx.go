package engine

import (
	"errors"
	"runtime/debug"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/onnx-gomlx/onnx/parser"
)

type goMLX struct{ backend compute.Backend }

// GoMLX starts the back end that is written in Go. Its threads follow GOMAXPROCS.
func GoMLX() (Engine, error) {
	backend, err := gobackend.New("")
	return goMLX{backend}, err
}

func (goMLX) Name() string { return "GoMLX" }

func (goMLX) Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "github.com/gomlx/gomlx" {
				return module.Version
			}
		}
	}
	return ""
}

// Open compiles for the job's batch and donates the weights, which lets GoMLX fold and pack them once.
func (g goMLX) Open(j Job) (Session, error) {
	net, err := parser.ParseFile(j.ONNX)
	if err != nil {
		return nil, err
	}
	store := model.NewStore()
	if err := net.VariablesToScope(store.RootScope()); err != nil {
		return nil, err
	}
	names, shapes := net.Inputs()
	exec, err := model.NewExec(g.backend, store, func(scope *model.Scope, x *graph.Node) *graph.Node {
		return net.CallGraph(scope, x.Graph(), map[string]*graph.Node{names[0]: x})[0]
	})
	if err != nil {
		return nil, err
	}
	s := &goMLXSession{exec: exec.DonateStore()}
	for _, values := range j.Inputs {
		s.inputs = append(s.inputs, tensors.FromFlatDataAndDimensions(values, shape(j, shapes[0].Dimensions)...))
	}
	s.output, err = s.exec.Call1(s.inputs[0])
	return s, err
}

type goMLXSession struct {
	exec   *model.Exec
	inputs []*tensors.Tensor
	output *tensors.Tensor
}

func (s *goMLXSession) Run(input int) (err error) {
	if err := s.output.FinalizeAll(); err != nil { // so that its memory is used again
		return err
	}
	s.output, err = s.exec.Call1(s.inputs[input])
	return err
}

func (s *goMLXSession) Output() ([]float32, error) { return tensors.CopyFlatData[float32](s.output) }

func (s *goMLXSession) Close() error {
	defer s.exec.Finalize()
	err := s.output.FinalizeAll()
	for _, input := range s.inputs {
		err = errors.Join(err, input.FinalizeAll())
	}
	return err
}
