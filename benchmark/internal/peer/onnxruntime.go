package peer

import (
	"errors"
	"runtime"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/netc/netc/benchmark/internal/session"
)

// ONNXRuntime loads libonnxruntime. The elements of a model's inputs must take four bytes each.
func ONNXRuntime(library string) (Peer, error) {
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return Peer{}, err
	}
	return Peer{"ONNX Runtime", ort.GetVersion(), openONNXRuntime}, nil
}

func openONNXRuntime(path string, input []byte) (_ session.Session, err error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return session.Session{}, err
	}
	defer func() { err = errors.Join(err, options.Destroy()) }()
	if err := options.SetIntraOpNumThreads(runtime.GOMAXPROCS(0)); err != nil {
		return session.Session{}, err
	}
	inputs, outputs, err := ort.GetInputOutputInfoWithOptions(path, options)
	if err != nil {
		return session.Session{}, err
	}
	var names []string
	var values []ort.Value
	for _, in := range inputs {
		size := 4 * in.Dimensions.FlattenedSize()
		value, err := ort.NewCustomDataTensor(in.Dimensions, input[:size], in.DataType)
		if err != nil {
			return session.Session{}, err
		}
		names = append(names, in.Name)
		values = append(values, value)
		input = input[size:]
	}
	output, err := ort.NewEmptyTensor[float32](outputs[0].Dimensions)
	if err != nil {
		return session.Session{}, err
	}
	s, err := ort.NewAdvancedSession(path, names, []string{outputs[0].Name}, values, []ort.Value{output}, options)
	if err != nil {
		return session.Session{}, err
	}
	return session.Predicting(s.Run, output.GetData(), s.Destroy)
}
