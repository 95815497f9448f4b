package weights

import (
	"bytes"
	"os"

	"github.com/netc/netc/runtime"
)

// Scan shows a file to a function, which must not keep it. However large the file is, little of it is resident at once.
func Scan(path string, see func(content []byte) error) error {
	file, err := runtime.MapOpened(os.Open(path))
	if err != nil {
		return err
	}
	defer file.Close()
	file.ReadThrough(func() { err = see(file.Bytes) })
	return err
}

// HasContent reports whether a file holds exactly some bytes, which may be mapped too.
func HasContent(path string, content []byte) (bool, error) {
	file, err := runtime.MapOpened(os.Open(path))
	if err != nil {
		return false, err
	}
	defer file.Close()
	isSame := len(file.Bytes) == len(content)
	runtime.Unchanging(content).InPieces(len(content), func(from, to int) {
		isSame = isSame && bytes.Equal(file.Bytes[from:to], content[from:to])
		file.Release()
	})
	return isSame, nil
}
