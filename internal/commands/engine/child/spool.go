package child

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
)

// spoolMemory is the most data that stay in memory. It holds all of MNIST.
const spoolMemory = 256 << 20

// spool holds bytes in memory until they are too many, and then in a file that ends with the process.
// The file is read and not mapped, so that its pages are the system's to drop.
type spool struct {
	memory []byte
	file   *os.File
	size   int64

	window      []byte // the latest read from the file
	windowStart int64
}

func (s *spool) add(r *io.LimitedReader, folder string) (err error) {
	start := s.size
	if start == 0 {
		s.memory = make([]byte, 0, spoolMemory) // which the system supplies only as it is used
		debug.SetGCPercent(10)                  // or as much garbage again could pile up
	}
	s.size += r.N
	if s.size <= spoolMemory {
		s.memory = s.memory[:s.size]
		_, err = io.ReadFull(r, s.memory[start:])
		return err
	}
	if s.file == nil {
		err = s.moveToFile(folder)
	}
	if err == nil {
		_, err = io.CopyN(s.file, r, r.N)
	}
	if err != nil {
		return fmt.Errorf("the data do not fit in memory, and %s cannot take them: %w; set NETC_CACHE to a folder with room", folder, err)
	}
	return nil
}

// moveToFile gives all the memory back, since training needs some for each row.
func (s *spool) moveToFile(folder string) (err error) {
	if s.file, err = createScratch(folder); err == nil {
		_, err = s.file.Write(s.memory)
	}
	s.memory = nil
	debug.FreeOSMemory()
	return err
}

// read returns some of the bytes. They are valid until the next read.
func (s *spool) read(start, end int64) ([]byte, error) {
	if s.file == nil {
		return s.memory[start:end], nil
	}
	const readAhead = 256 << 10
	if windowEnd := s.windowStart + int64(len(s.window)); start < s.windowStart || end > windowEnd {
		size := end - start
		if s.windowStart <= start && start <= windowEnd { // the rows are being read in order
			size = min(size+readAhead, s.size-start)
		}
		s.window, s.windowStart = slices.Grow(s.window[:0], int(size))[:size], start
		if _, err := s.file.ReadAt(s.window, start); err != nil {
			return nil, err
		}
	}
	return s.window[start-s.windowStart : end-s.windowStart], nil
}
