package runtime

import (
	"bytes"
	"math"
	"os"
)

// Mapping is the content of a file, which must not be changed. Where it can, it is the system's own copy of the file,
// which processes share, and which is resident only in the parts that have been read since the last Release.
type Mapping struct {
	Bytes []byte

	isFileBacked bool // the system can read its pages again
	isMapped     bool // by Map, so Close must undo that
}

// worthMapping is the size from which a file is not simply read.
const worthMapping = 1 << 20

// MapOpened takes the results of opening a file, closes it, and returns its content. It reads a small file,
// a pipe, and any file on a system that cannot map it.
func MapOpened(file *os.File, err error) (*Mapping, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	if size := info.Size(); info.Mode().IsRegular() && size <= math.MaxInt-bytes.MinRead {
		if size >= worthMapping {
			if mapped := mapFile(file, int(size)); mapped != nil {
				return &Mapping{Bytes: mapped, isFileBacked: true, isMapped: true}, nil
			}
		}
		content.Grow(int(size) + bytes.MinRead)
	}
	if _, err := content.ReadFrom(file); err != nil {
		return nil, err
	}
	return &Mapping{Bytes: content.Bytes()}, nil
}

// Release gives back the memory of the parts that have been read. They can be read again at any time.
func (m *Mapping) Release() {
	if m != nil && m.isFileBacked {
		dropPages(m.Bytes)
	}
}

// Close ends the use of Bytes and of every slice of it.
func (m *Mapping) Close() {
	if m.isMapped {
		unmapFile(m.Bytes)
	}
	*m = Mapping{}
}
