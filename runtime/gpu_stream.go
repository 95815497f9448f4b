package runtime

import "github.com/netc/netc/runtime/cuda"

// cardCaches is a stream's Caches region. It has a session of its own, so that it is freed with the stream.
type cardCaches struct {
	*cuda.Session
	bytes int
	at    cuda.Pointer // 0 until the first call
	lost  error        // why a clone lacks what its original had
}

func (p *predictor) newCaches(program *Program) remoteCaches {
	if program.History == nil {
		return nil
	}
	return &cardCaches{Session: p.Card.NewSession(), bytes: p.gpu.Twins[program.Slot].One.Caches}
}

// reserve allocates the region, unless it has been.
func (c *cardCaches) reserve() error {
	c.Enter()
	c.Fail(c.lost)
	if c.at == 0 {
		c.at = c.Allocate(c.bytes, "a stream")
	}
	return c.Leave()
}

func (c *cardCaches) cloneCaches() remoteCaches {
	clone := &cardCaches{Session: c.Card.NewSession(), bytes: c.bytes, lost: c.lost}
	if c.at == 0 {
		return clone
	}
	clone.lost = clone.reserve()
	if clone.lost == nil {
		clone.Enter()
		clone.Copy(clone.at, c.at, c.bytes)
		clone.lost = clone.Leave()
	}
	return clone
}
