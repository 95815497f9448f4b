package session

import (
	"fmt"
	"reflect"
)

// Predictor is a generated model whose Input and Output are arrays.
type Predictor[In, Out any] interface{ Predict(*In, *Out) error }

// OfPredictor takes the Load function of a generated package.
func OfPredictor[In, Out any, M Predictor[In, Out]](load func() (M, error)) Opener {
	return func(input []byte) (Session, error) {
		model, err := load()
		if err != nil {
			return Session{}, err
		}
		in, out := make([]In, 1), make([]Out, 1)
		if wanted := len(As[byte](in)); wanted != len(input) {
			return Session{}, fmt.Errorf("the model takes %d bytes, not %d", wanted, len(input))
		}
		copy(As[byte](in), input)
		return Predicting(func() error { return model.Predict(&in[0], &out[0]) }, As[float32](out), nil)
	}
}

// Stream is that of a generated language model.
type Stream[In, Out any] interface {
	Predict(*In, *Out) error
	Reset()
}

// OfDecoder takes the Load function of a language model's package.
func OfDecoder[In, Out any, S Stream[In, Out], M interface{ NewStream() S }](load func() (M, error)) Opener {
	return func(tokens []byte) (Session, error) {
		model, err := load()
		if err != nil {
			return Session{}, err
		}
		return Decoding(decoder[In, Out]{model.NewStream(), new(In), make([]Out, 1)}, As[int32](tokens), nil)
	}
}

type decoder[In, Out any] struct {
	Stream[In, Out]
	in  *In
	out []Out
}

func (d decoder[In, Out]) Feed(tokens []int32) ([]float32, error) {
	reflect.ValueOf(d.in).Elem().FieldByName("Tokens").Set(reflect.ValueOf(tokens))
	return As[float32](d.out), d.Predict(d.in, &d.out[0])
}
