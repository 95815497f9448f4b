package weights

import (
	"errors"
	"io/fs"
	"os"
)

// Checkpoint returns where a run that will write weights to a path keeps its checkpoint.
func Checkpoint(weights string) string { return weights + ".checkpoint" }

// RemoveCheckpoint removes the checkpoint of weights that are now saved, if there is one.
func RemoveCheckpoint(weights string) error {
	if err := os.Remove(Checkpoint(weights)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
