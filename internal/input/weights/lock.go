package weights

import (
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// Lock reserves a path for weights, and its checkpoint, until unlock is called or the process ends in any way.
func Lock(weights string) (unlock func(), err error) {
	for {
		lock := flock.New(Checkpoint(weights)+".lock", flock.SetPermissions(0o666))
		isOurs, err := lock.TryLock()
		switch {
		case errors.Is(err, errors.ErrUnsupported): // as on some file systems of clusters, where training must still work
			return func() { release(lock) }, nil
		case err != nil:
			return nil, err
		case !isOurs:
			return nil, fmt.Errorf("another netc train is writing %s; wait for it to end, or choose another file with --out", weights)
		case !wasRemoved(lock):
			return func() { release(lock) }, nil
		}
		_ = lock.Unlock() // of a file that is gone
	}
}

// wasRemoved reports whether the last holder removed the file between our opening and our locking it.
func wasRemoved(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr == nil && (namedErr != nil || !os.SameFile(held, named))
}

// release removes the file while it is still locked, except on Windows, which removes only files that nobody has open.
// A file that stays does no harm.
func release(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	_ = lock.Unlock()
	if err != nil {
		_ = os.Remove(lock.Path())
	}
}
