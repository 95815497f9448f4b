package child

import (
	"errors"
	"os"
	"syscall"
)

// createScratch returns a private file that is gone when the process ends, however it does.
func createScratch(folder string) (*os.File, error) {
	const deleteOnClose = 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
	file, err := os.CreateTemp(folder, "rows")
	if err != nil {
		return nil, err
	}
	name, err := syscall.UTF16PtrFromString(file.Name())
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_READ|syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_EXISTING, deleteOnClose, 0)
	return os.NewFile(uintptr(handle), file.Name()), err
}
