package wire

// The operations that take training apart. Each calls the generated method of its name, on the first Rows of Set if it needs a batch.
const (
	NewTrainer Op = "new-trainer" // with Seed
	Calibrate  Op = "calibrate"
	BatchLoss  Op = "batch-loss" // Model.Loss; sets Loss
	Forward    Op = "forward"    // sets Loss
	Backward   Op = "backward"
	Update     Op = "update"
	Step       Op = "step"     // sets Loss
	Rewind     Op = "rewind"   // gives the model the weights that the trainer started with, and leaves the optimiser's state
	Gradient   Op = "gradient" // attaches the float32s of Name
	Weight     Op = "weight"   // likewise
)

// EpochSteps is how many steps of such a trainer make an epoch, for a schedule.
const EpochSteps = 4

// The operations that set Allocates, if a warm call on the first Rows of Set does.
const (
	AuditPredict Op = "audit-predict" // for a Call
	AuditStep    Op = "audit-step"    // for a Step and then a Call
)
