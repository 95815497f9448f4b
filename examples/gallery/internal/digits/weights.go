package digits

import (
	"bytes"
	"io"
	"slices"

	"github.com/netc/netc/examples/gallery/internal/must"
	"github.com/netc/netc/runtime/safetensors"
)

// Weights returns each row of a model's weight of the shape [n, 64] as an image.
func Weights(model io.WriterTo, name string) (images []Image) {
	var file bytes.Buffer
	must.Get(model.WriteTo(&file))
	tensors := must.Get(safetensors.Parse(file.Bytes())).Tensors
	weight := tensors[slices.IndexFunc(tensors, func(t safetensors.Tensor) bool { return t.Name == name })]
	values := make([]float32, weight.Shape[0]*64)
	weight.Floats(values)
	for row := range slices.Chunk(values, 64) {
		images = append(images, Image(row))
	}
	return images
}
