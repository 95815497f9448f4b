package weights

import (
	"errors"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/runtime/safetensors"
)

// CheckSource returns an error if the file was trained from a source that gave the weights another meaning than
// the model does, whose source is at path. A file that records no source, as PyTorch's, passes.
func (f *File) CheckSource(path string, model *ir.Model) error {
	if !f.IsFromOtherSource(model) {
		return nil
	}
	text := f.Metadata[safetensors.SourceTextKey]
	if text == "" {
		return errors.New("the file records only a digest of its source, which differs")
	}
	trained, err := elaborate.Recorded(path, text)
	if err != nil {
		return errors.New("this netc cannot compile the source that the file records")
	}
	return trained.CheckSuccessor(model)
}
