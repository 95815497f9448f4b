// Package grid is the schedule of a GPU. It divides the steps of a plan among blocks and threads, joins small
// steps into one launch, and finds which launches may run side by side.
//
// Every sum has a fixed order and nothing is atomic, so the same inputs always give the same bits.
package grid

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Program is a scheduled plan.
type Program struct {
	Stages   [][]*Task
	Sizes    [plan.Regions]int // with room for the pieces of split sums
	MaxBatch int               // the most examples that offsets of 32 bits reach
}

// Task is some launches that run in order.
type Task struct {
	Launches []*Launch
	Time     *plan.Loop // the recurrence for whose every step they are launched, or nil
	After    []int      // the earlier tasks of its stage that it must wait for
}

// Launch is one kernel. If it has several parts, each block does its own share of one after another.
type Launch struct {
	Parts   []*Part
	Blocks  []Count // their product is the grid
	Threads int
	Time    *plan.Loop // the recurrence that each block runs its parts through, or nil
}

// Count is the product of some lengths, divided by Per and rounded up.
type Count struct {
	Of  ir.Shape
	Per int
}

// Part is a step with its schedule. Its kernel never Accumulates: it reads what it adds to.
type Part struct {
	plan.Step
	Schedule Schedule
	FLOPs    float64 // of the planned step, for one example

	// IsChained says that a block does all of the part at its own point of the axes in Block.
	IsChained bool
	Block     []int

	// Split, unless it is -1, is an axis along which the sums are taken in parts. They take the terms in turn.
	Split int

	Solved []Solved
}

// Schedule is *Teams, *Tiles or *Owners.
type Schedule interface {
	// launch returns the blocks and threads that a part needs, if it has a launch to itself.
	launch(k *plan.Kernel) (blocks []Count, threads int)
}

type scheduler struct {
	*Device
	plan     *plan.Program
	partials partials
}

// Of schedules a plan that was made for plan.GPU.
func Of(p *plan.Program, d *Device) (*Program, error) {
	s := &scheduler{Device: d, plan: p, partials: partials{before: p.Sizes, sizes: p.Sizes}}
	scheduled := &Program{MaxBatch: mostIndexed}
	for _, stage := range p.Stages {
		tasks := s.stage(stage.Body)
		for _, task := range tasks {
			for _, part := range task.parts() {
				if err := scheduled.limitBatch(part); err != nil {
					return nil, err
				}
			}
		}
		scheduled.Stages = append(scheduled.Stages, tasks)
	}
	scheduled.Sizes = s.partials.sizes
	return scheduled, nil
}

func (t *Task) parts() (parts []*Part) {
	for _, launch := range t.Launches {
		parts = append(parts, launch.Parts...)
	}
	return parts
}

func (s *scheduler) stage(body []plan.Node) (tasks []*Task) {
	for _, g := range s.groups(body) {
		if g.loop != nil {
			tasks = append(tasks, s.recurrence(g.loop))
			continue
		}
		for _, launch := range s.launches(g) {
			tasks = append(tasks, &Task{Launches: []*Launch{launch}})
		}
	}
	order(tasks)
	return tasks
}

// recurrence keeps time inside one launch where a block can take an example through a step quickly enough.
func (s *scheduler) recurrence(loop *plan.Loop) *Task {
	if !loop.IsRecurrence() {
		panic("grid: the plan has a loop that only a CPU can run: " + loop.String())
	}
	var parts []*Part
	for _, step := range plan.Steps(loop.Body) {
		parts = append(parts, s.newPart(step))
	}
	if c, ok := s.findCut(parts, stepOfTime); ok {
		launch := s.chain(parts, c)
		launch.Time = loop
		return &Task{Launches: []*Launch{launch}}
	}
	task := &Task{Time: loop}
	for _, g := range s.groups(loop.Body) {
		task.Launches = append(task.Launches, s.launches(g)...)
	}
	return task
}

func (s *scheduler) launches(g *group) []*Launch {
	if len(g.parts) > 1 {
		return []*Launch{s.chain(g.parts, g.cut)}
	}
	return s.alone(g.parts[0])
}

// alone spreads a part over the whole device. A split sum takes a second launch.
func (s *scheduler) alone(p *Part) []*Launch {
	var finish *Part
	if owners := s.owners(p); owners != nil {
		p.Schedule = owners
	} else if tiles, splits := s.tiles(p); tiles != nil {
		if splits > 1 {
			finish = s.split(p, splits, tiles.results())
			tiles.follow(p)
		}
		p.Schedule = tiles
	} else {
		teams, splits := s.teams(p)
		if splits > 1 {
			finish = s.split(p, splits, teams.Results)
			teams.Results = append([]int{p.Split}, teams.Results...)
		}
		p.Schedule = teams
	}
	launches := []*Launch{newLaunch(p)}
	if finish != nil {
		finish.Schedule, _ = s.teams(finish)
		launches = append(launches, newLaunch(finish))
	}
	return launches
}

func newLaunch(p *Part) *Launch {
	blocks, threads := p.Schedule.launch(p.Kernel)
	return &Launch{Parts: []*Part{p}, Blocks: blocks, Threads: threads}
}
