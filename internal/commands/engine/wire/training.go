package wire

import (
	"time"

	netcrt "github.com/netc/netc/runtime"
)

// The operations that train.
const (
	Transfer Op = "transfer" // makes the model from Seed and the layers of an attached weights file that fit, except Fresh; sets Transferred
	Loss     Op = "loss"     // sets Loss, the mean over Set
	Fit      Op = "fit"      // trains on Set as Plan says
	Resume   Op = "resume"   // ends a pause, with an Order
	Evaluate Op = "evaluate" // as netcrt.Problem does at Numbers; sets Loss, and Numbers to the gradient
	Advance  Op = "advance"  // as netcrt.Problem does at Numbers and Loss; sets More
)

// Plan is the options of Fit. With Solve, the child pauses with the starting parameters
// in Numbers, and netc descends by Evaluate and Advance before it resumes.
type Plan struct {
	Batch, Epochs, Patience int
	Rate                    float32
	Validation              float64 // negative to leave it to the trainer
	Times, Groups           []int64 // of each row, if they decide which rows validate
	Checkpoint              string
	Digests                 map[string]string
	Solve                   bool
}

// News is a reply with which Fit or Advance pauses. The child serves other requests until Resume.
type News struct {
	Ended []netcrt.Progress // the epochs that have ended since the last pause
	Now   netcrt.Progress
}

// Order says how to go on after News.
type Order struct {
	Stop bool
	Rest time.Duration // pause at the end of the first epoch after this time
}

// Descent is the part of a Request or a Reply that a solver uses.
type Descent struct {
	Numbers []float32
	Loss    float32
	More    bool
}
