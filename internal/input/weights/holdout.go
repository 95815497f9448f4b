package weights

import (
	"fmt"
	"io"
	"strings"

	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

const (
	holdoutKey, holdoutFormat = "netc.holdout", "%d rows of %s"
	keysSeparator             = "/" // between the digests of the data and of their keys
)

// Holdout is rows that weights have never been trained on. Rows are held out in a fixed order, so of two holdouts
// from the same data and keys the smaller is part of the larger.
type Holdout struct {
	Rows int
	Data string // a digest of all the rows
	Keys string // a digest of their times and groups, or "" if rows are held out at random
}

// Holdout returns what the file records, or no rows.
func (f *File) Holdout() (h Holdout) {
	if _, err := fmt.Sscanf(f.Metadata[holdoutKey], holdoutFormat, &h.Rows, &h.Data); err != nil {
		return Holdout{}
	}
	h.Data, h.Keys, _ = strings.Cut(h.Data, keysSeparator)
	return h
}

// After returns the part of h that is still unseen if training starts from a file, which may be nil.
// Weights from elsewhere are taken not to know the data. Those that netc trained on other data may know any row,
// since that may be an earlier version of the same table.
func (h Holdout) After(start *File) Holdout {
	if start == nil || start.Metadata[safetensors.SourceKey] == "" {
		return h
	}
	if earlier := start.Holdout(); earlier.Data == h.Data && earlier.Keys == h.Keys {
		return Holdout{min(h.Rows, earlier.Rows), h.Data, h.Keys}
	}
	return Holdout{}
}

// Record returns a weights file with h added to it.
func (h Holdout) Record(content []byte) ([]byte, error) {
	if h.Rows == 0 {
		return content, nil
	}
	recorded, err := runtime.Spool("", func(w io.Writer) (err error) {
		runtime.Unchanging(content).ReadThrough(func() { err = h.record(w, content) })
		return err
	})
	if err != nil {
		return nil, err
	}
	return recorded.Bytes, nil
}

func (h Holdout) record(w io.Writer, content []byte) error {
	file, err := safetensors.ParseWeights(content)
	if err != nil {
		return err
	}
	file.Metadata[holdoutKey] = fmt.Sprintf(holdoutFormat, h.Rows, strings.TrimSuffix(h.Data+keysSeparator+h.Keys, keysSeparator))
	_, err = safetensors.EncodeTensors(w, file.Tensors, file.Metadata)
	return err
}

// CheckUnseen fails unless the file records that its training kept out all the rows of h.
func (f *File) CheckUnseen(h Holdout) error {
	var reason string
	switch recorded := f.Holdout(); {
	case recorded.Rows == 0:
		reason = "it was trained without --holdout, or --from weights that may have seen them"
	case recorded.Data != h.Data:
		reason = "its --holdout was of other data"
	case recorded.Keys != h.Keys:
		reason = "its --holdout did not go by the same times and groups"
	case recorded.Rows < h.Rows:
		reason = fmt.Sprintf("only %d of the %d were kept out", recorded.Rows, h.Rows)
	default:
		return nil
	}
	return fmt.Errorf("%s may have been trained on the held-out rows: %s\n"+
		"train anew with the same --data and --holdout, or drop --holdout and give --data rows that it has not seen", f.Path, reason)
}
