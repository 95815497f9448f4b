package runtime

// pace is how a run takes its steps, and when it accounts for them.
type pace interface {
	// each visits the batches of some rows in the form that step takes, and then catches up.
	each(rows []int32, d division, visit func(*part) error) error
	step(p *part) error
	// catchUp accounts for all steps so far.
	catchUp() error
	end() error
}

// lockstep accounts for each step before it takes the next.
type lockstep struct{ *run }

func (l lockstep) each(rows []int32, d division, visit func(*part) error) error {
	return l.examples.each(rows, d, visit)
}

func (l lockstep) step(p *part) (err error) {
	var loss float32
	if l.options.peers == nil {
		loss, err = l.Step(p.Records)
	} else {
		loss, err = l.stepTogether(p)
	}
	if err == nil {
		l.account(p.whole, loss)
	}
	return err
}

func (lockstep) catchUp() error { return nil }
func (lockstep) end() error     { return nil }
