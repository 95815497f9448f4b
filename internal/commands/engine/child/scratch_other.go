//go:build !windows

package child

import "os"

// createScratch returns a private file that is gone when the process ends, however it does.
func createScratch(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, "rows")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
