package runtime

import (
	"bytes"
	"io"
	"math"
	"os"
	goruntime "runtime"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/netc/netc/runtime/safetensors"
)

// Mapping is the content of a file, which must not be changed. Where it can, it is the system's own copy of the file,
// which processes share, and which is resident only in the parts that have been read since the last Release.
type Mapping struct {
	Bytes []byte

	isReadOnly   bool // Bytes is not memory of Go's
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
				return &Mapping{Bytes: mapped, isReadOnly: true, isFileBacked: true, isMapped: true}, nil
			}
		}
		content.Grow(int(size) + bytes.MinRead)
	}
	if _, err := content.ReadFrom(file); err != nil {
		return nil, err
	}
	return &Mapping{Bytes: content.Bytes()}, nil
}

// Unchanging returns a mapping over bytes that nobody writes to, such as an embedded file or those of another mapping.
func Unchanging(content []byte) *Mapping {
	return &Mapping{Bytes: content, isReadOnly: true, isFileBacked: len(content) >= worthMapping && isFromFile(content)}
}

// isFromFile asks Linux whether some memory maps a file. The data of an executable do, unless it has unpacked itself.
func isFromFile(memory []byte) bool {
	regions, _ := os.ReadFile("/proc/self/maps") // without it, the answer is no
	next := uint64(uintptr(unsafe.Pointer(&memory[0])))
	end := next + uint64(len(memory))
	for _, region := range strings.Split(string(regions), "\n") {
		const inode = 4
		fields := strings.Fields(region)
		if len(fields) <= inode || fields[inode] == "0" {
			continue
		}
		first, last, _ := strings.Cut(fields[0], "-")
		from, _ := strconv.ParseUint(first, 16, 64)
		to, _ := strconv.ParseUint(last, 16, 64)
		if from <= next && next < to {
			next = to
		}
	}
	return next >= end
}

// Reader returns a reader from which [Read] and [Transfer] take over the mapping itself.
func (m *Mapping) Reader() io.Reader { return &mappedReader{bytes.NewReader(m.Bytes), m} }

type mappedReader struct {
	io.Reader
	file *Mapping
}

// closedWhenUnused leaves closing to the collector.
func (m *Mapping) closedWhenUnused() *Mapping {
	goruntime.SetFinalizer(m, (*Mapping).Close)
	return m
}

// ReadThrough calls a function that reads much of the file, though each part only for a moment. It releases the file
// meanwhile and afterwards, so that it is never resident beside all that is made from it. The mapping may be nil.
func (m *Mapping) ReadThrough(read func()) {
	if m == nil || !m.isFileBacked {
		read()
		return
	}
	done := make(chan struct{})
	go m.keepReleasing(done)
	defer func() {
		done <- struct{}{}
		m.Release()
	}()
	read()
}

// keepReleasing pauses for much longer than a release takes, which bounds the cost of fetching again what was still in use.
func (m *Mapping) keepReleasing(done <-chan struct{}) {
	const shortestPause, pausePerRelease = time.Millisecond, 10
	for pause := shortestPause; ; {
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
		start := time.Now()
		m.Release()
		pause = shortestPause + pausePerRelease*time.Since(start)
	}
}

// Paced returns a writer that releases the file, which may be nil, as package safetensors encodes weights from it.
func (m *Mapping) Paced(w io.Writer) safetensors.Pacer { return pacedWriter{w, m} }

type pacedWriter struct {
	io.Writer
	file *Mapping
}

func (w pacedWriter) Pace() { w.file.Release() }

// InPieces visits so many bytes a few megabytes at a time, and releases the file after each piece.
// It is for passes too quick for ReadThrough to keep up with.
func (m *Mapping) InPieces(size int, visit func(from, to int)) {
	const pieceSize = 4 << 20
	for from := 0; from < size; from += pieceSize {
		visit(from, min(from+pieceSize, size))
		m.Release()
	}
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
