package holdout

import (
	"fmt"
	"slices"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/input/weights"
	netcrt "github.com/netc/netc/runtime"
)

// Parts is some rows, of which a fraction is held out.
type Parts struct {
	Kept, HeldOut engine.Stored
	KeptKeys      Keys
	Record        weights.Holdout
}

// Split holds out rows by their keys or, if they have none, at random.
func Split(e *engine.Engine, all engine.Stored, keys Keys, fraction float64) (p Parts, err error) {
	if keys.isEmpty() {
		p.Kept, p.HeldOut, err = e.Split(all, fraction)
		p.Record = weights.Holdout{Rows: p.HeldOut.Len(), Data: all.Digest()}
		return p, err
	}
	kept, heldOut := netcrt.Split(fraction, keys.Times, keys.Groups)
	if len(heldOut) == 0 {
		return p, fmt.Errorf("all %d rows are of one group or time, so none can be held out", all.Len())
	}
	kept = purge(kept, heldOut, keys.Times, keys.Horizon)
	if len(kept) == 0 {
		return p, fmt.Errorf("the targets of all %d rows reach into the time that is held out; give a longer series", all.Len())
	}
	p.KeptKeys = keys.pick(kept)
	p.Record = weights.Holdout{Rows: len(heldOut), Data: all.Digest(), Keys: keys.Digest()}
	if p.Kept, err = e.Pick(all, kept); err != nil {
		return p, err
	}
	p.HeldOut, err = e.Pick(all, heldOut)
	return p, err
}

// purge drops those kept rows whose targets, which are a horizon of times later, lie beyond the first time that is held out.
func purge(kept, heldOut []int32, times []int64, horizon int) []int32 {
	if horizon == 0 {
		return kept
	}
	gap := netcrt.Gap(horizon, times, heldOut)
	return slices.DeleteFunc(kept, func(row int32) bool {
		_, isInGap := slices.BinarySearch(gap, row)
		return isInGap
	})
}
