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
func HasContent(path string, content []byte) (isSame bool, err error) {
	err = Scan(path, func(existing []byte) error {
		runtime.Unchanging(content).ReadThrough(func() { isSame = bytes.Equal(existing, content) })
		return nil
	})
	return isSame, err
}
