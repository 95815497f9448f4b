package engine

import (
	"errors"
	"runtime"

	ort "github.com/yalue/onnxruntime_go"
)

type onnxRuntime struct{ options *ort.SessionOptions }

// ONNXRuntime loads the shared library, with every optimisation on and GOMAXPROCS threads.
func ONNXRuntime(library string) (Engine, error) {
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	return onnxRuntime{options}, errors.Join(
		options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelEnableAll),
		options.SetIntraOpNumThreads(runtime.GOMAXPROCS(0)),
	)
}

func (onnxRuntime) Name() string { return "ONNX Runtime" }

func (onnxRuntime) Version() string { return ort.GetVersion() }

// Open binds the tensors of each input beforehand, so that a call is one call of C and copies nothing.
func (o onnxRuntime) Open(j Job) (Session, error) {
	inputs, outputs, err := ort.GetInputOutputInfoWithOptions(j.ONNX, o.options)
	if err != nil {
		return nil, err
	}
	in, out := inputs[0], outputs[0]
	s := new(ortSession)
	if s.session, err = ort.NewDynamicAdvancedSession(j.ONNX, nil, nil, o.options); err != nil {
		return nil, err
	}
	if s.output, err = ort.NewEmptyTensor[float32](shape(j, out.Dimensions)); err != nil {
		return nil, err
	}
	for _, values := range j.Inputs {
		input, err := ort.NewTensor(shape(j, in.Dimensions), values)
		if err != nil {
			return nil, err
		}
		binding, err := s.session.CreateIoBinding()
		if err != nil {
			return nil, err
		}
		if err := errors.Join(binding.BindInput(in.Name, input), binding.BindOutput(out.Name, s.output)); err != nil {
			return nil, err
		}
		s.inputs, s.bindings = append(s.inputs, input), append(s.bindings, binding)
	}
	return s, nil
}

type ortSession struct {
	session  *ort.DynamicAdvancedSession
	inputs   []*ort.Tensor[float32]
	output   *ort.Tensor[float32]
	bindings []*ort.IoBinding
}

func (s *ortSession) Run(input int) error { return s.session.RunWithBinding(s.bindings[input]) }

func (s *ortSession) Output() ([]float32, error) { return s.output.GetData(), nil }

func (s *ortSession) Close() (err error) {
	for i, binding := range s.bindings {
		err = errors.Join(err, binding.Destroy(), s.inputs[i].Destroy())
	}
	return errors.Join(err, s.output.Destroy(), s.session.Destroy())
}
