//go:build mpi

package child

import (
	"context"
	"errors"

	"github.com/netc/netc/mpi"
	netcrt "github.com/netc/netc/runtime"
)

func init() {
	withPeers = func(fit func(netcrt.Peers) error) error {
		world, err := mpi.Join()
		if err != nil {
			return err
		}
		// After a failure the others may be waiting for a sum, and only mpirun can end them.
		if err = fit(world); err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
		return errors.Join(err, world.Leave())
	}
}
