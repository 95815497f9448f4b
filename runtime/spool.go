package runtime

import (
	"bytes"
	"io"
	"os"
)

// Spool returns what write writes. Where that is much, it is mapped from a file in a folder, or with "" in that
// for temporary files. The file has no name, so nothing is left behind, and it takes memory only while it is read.
func Spool(folder string, write func(io.Writer) error) (*Mapping, error) {
	s := spool{folder: folder}
	defer s.close()
	if err := write(&s); err != nil {
		return nil, err
	}
	if s.file == nil {
		return &Mapping{Bytes: s.memory.Bytes()}, nil
	}
	_, err := s.file.Seek(0, io.SeekStart)
	return MapOpened(s.file, err)
}

type spool struct {
	folder string
	memory bytes.Buffer
	file   *os.File // nil while all is in memory
	named  bool     // the system cannot remove a file that is open
}

func (s *spool) Write(data []byte) (int, error) {
	if s.file == nil && s.memory.Len()+len(data) >= worthMapping {
		s.file, _ = os.CreateTemp(s.folder, "netc-weights-") // memory will do where no file can be made
		s.named = s.file != nil && os.Remove(s.file.Name()) != nil
	}
	if s.file == nil {
		return s.memory.Write(data)
	}
	if _, err := s.memory.WriteTo(s.file); err != nil {
		return 0, err
	}
	return s.file.Write(data)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // it may be closed already
	}
	if s.named {
		_ = os.Remove(s.file.Name())
	}
}
