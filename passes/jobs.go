package passes

import (
	"slices"
	"sync"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/arrange"
	"github.com/netc/netc/passes/lower"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/winograd"
)

// job is a unit that can pause on its way down the pipeline, or start again.
type job struct {
	unit
	name   string
	source ir.Program // before any pass
	done   int        // how many passes it has been through
}

// firstWithLayouts is the place of the first pass that reads or settles the layouts of variables, which programs may share.
var firstWithLayouts = slices.Index(Names(), "arrange")

func (c *compiler) compile(name string, p ir.Program, use lower.Use, spread winograd.Spread, variables arrange.Variables) *plan.Program {
	return c.finish(c.newJob(name, p, use, spread, variables))
}

func (c *compiler) newJob(name string, p ir.Program, use lower.Use, spread winograd.Spread, variables arrange.Variables) *job {
	if use.Longest == nil {
		use.Longest = c.bounds()
	}
	if c.Machine.IsGPU {
		p = p.RankByPairs()
	}
	return &job{name: name, source: p, unit: unit{machine: c.Machine, program: p, Use: use, spread: spread, variables: variables}}
}

// advance takes a job through the passes before a place in the pipeline.
func (c *compiler) advance(j *job, place int) {
	for _, pass := range pipeline[j.done:place] {
		pass.run(&j.unit)
		if c.trace != nil {
			c.trace(j.name, pass.name, j.result())
		}
	}
	j.done = place
}

// finish takes a job through the rest of the pipeline, and plans it for shorter lengths too.
func (c *compiler) finish(j *job) *plan.Program {
	c.advance(j, len(pipeline))
	j.plan.Shortest = c.shortest(j.source, j.External)
	if c.Lengths != nil {
		c.planShorter(*j)
	}
	return j.plan
}

// sideBySide runs two functions at once, unless a trace must see them in order.
func (c *compiler) sideBySide(first, second func()) {
	if c.trace != nil {
		first()
		second()
		return
	}
	var running sync.WaitGroup
	running.Go(first)
	second()
	running.Wait()
}
