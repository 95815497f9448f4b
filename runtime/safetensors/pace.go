package safetensors

import "io"

// Pacer is a writer that is told whenever a few more megabytes of the tensors have been read for it, also for their checksum.
// Where those are mapped, it can keep them from all being resident at once.
type Pacer interface {
	io.Writer
	Pace()
}

// inPieces visits some data for a writer, which may be nil, until there is an error.
func inPieces(data []byte, w io.Writer, visit func(piece []byte) error) error {
	const pieceSize = 4 << 20
	pacer, isPaced := w.(Pacer)
	for len(data) > 0 {
		piece := data[:min(len(data), pieceSize)]
		if err := visit(piece); err != nil {
			return err
		}
		if isPaced {
			pacer.Pace()
		}
		data = data[len(piece):]
	}
	return nil
}
