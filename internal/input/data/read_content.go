package data

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
)

const (
	bufferSize = 1 << 18
	headSize   = 32 // bytes that tell a format
)

// content is the bytes of a file, unpacked if they were gzipped.
type content struct {
	*bufio.Reader
	head []byte
	file *os.File // that holds just these bytes, or nil
}

func openContent(r io.Reader) (*content, error) {
	c := &content{Reader: bufio.NewReaderSize(r, bufferSize)}
	c.file, _ = r.(*os.File)
	head, err := c.Peek(headSize)
	c.head = bytes.Clone(head)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case c.startsWith("version https://git-lfs."):
		return nil, errors.New("the file is a Git LFS pointer, not the file it stands for; run `git lfs pull`")
	case c.startsWith("\x1f\x8b\x08"):
		unzipped, err := gzip.NewReader(c)
		if err != nil {
			return nil, err
		}
		return openContent(unzipped)
	}
	return c, nil
}

func (c *content) startsWith(signature string) bool {
	return bytes.HasPrefix(c.head, []byte(signature))
}

// whole gives access in any order. Unless the content is a plain file, that takes it into memory.
func (c *content) whole() (*io.SectionReader, error) {
	if info, err := c.file.Stat(); err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(c.file, 0, info.Size()), nil
	}
	all, err := io.ReadAll(c)
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

type format uint8

const (
	tableFormat format = iota
	parquetFormat
	imageFormat
	soundFormat
	safetensorsFormat
	npyFormat
	npzFormat
	idxFormat
)

func (c *content) format(path string) format {
	switch {
	case isSafetensors(c.head) || filepath.Ext(path) == ".safetensors":
		return safetensorsFormat
	case c.startsWith(parquetSignature + "\x15"): // the start of a page, unlike a column of that name
		return parquetFormat
	case isIDX(c.head):
		return idxFormat
	case c.startsWith(npySignature):
		return npyFormat
	case c.startsWith("PK\x03\x04"):
		return npzFormat
	case Images.recognises(c.head):
		return imageFormat
	case Sounds.recognises(c.head):
		return soundFormat
	}
	return tableFormat
}
