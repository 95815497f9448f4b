package runtime

import (
	"slices"
	"time"

	"github.com/netc/netc/runtime/cuda"
)

// launchList is a routine with its sizes and addresses settled, and its recurrences unrolled.
type launchList struct {
	site
	session  *cuda.Session
	program  *GPUProgram
	kernels  map[int]cuda.Kernel // by their numbers in the program
	launches []cuda.Launch
	ends     []int // the launches that none waits for yet

	steps     []int // for each launch, which of the routine's Launches it is, or untimed
	stepCount int
}

// untimed stands for the runtime's own kernels.
const untimed = -1

// add appends a launch that waits for some others, and returns what to wait for instead of those.
func (l *launchList) add(launch cuda.Launch, after []int, step int) []int {
	launch.After = after
	l.launches = append(l.launches, launch)
	l.steps = append(l.steps, step)
	return []int{len(l.launches) - 1}
}

// stage appends some tasks, which follow all that is in the list.
func (l *launchList) stage(tasks []Task) {
	first := len(l.launches)
	ends := make([][]int, len(tasks))
	for i := range tasks {
		var after []int
		for _, earlier := range tasks[i].After {
			after = append(after, ends[earlier]...)
		}
		if after == nil {
			after = slices.Clone(l.ends)
		}
		slices.Sort(after)
		ends[i] = l.task(&tasks[i], slices.Compact(after))
	}
	l.findEnds(first)
}

// findEnds brings the ends up to date with the launches from first on.
func (l *launchList) findEnds(first int) {
	isAwaited := make([]bool, len(l.launches))
	for i := first; i < len(l.launches); i++ {
		for _, earlier := range l.launches[i].After {
			isAwaited[earlier] = true
		}
		l.ends = append(l.ends, i)
	}
	l.ends = slices.DeleteFunc(l.ends, func(i int) bool { return isAwaited[i] })
}

func (l *launchList) task(t *Task, after []int) []int {
	turns := l.size(t.Time)
	for turn := range turns {
		now := turn
		if t.Reversed {
			now = turns - 1 - turn
		}
		for i := range t.Launches {
			if launch := l.settle(&t.Launches[i], now); launch.Blocks[0] > 0 {
				after = l.add(launch, after, l.stepCount+i)
			}
		}
	}
	l.stepCount += len(t.Launches)
	return after
}

func (l *launchList) size(s Size) int { return s.Length + l.symbols[s.Symbol] }

func (l *launchList) settle(planned *Launch, now int) cuda.Launch {
	k := &l.program.Kernels[planned.Kernel]
	launch := cuda.Launch{Kernel: l.kernel(planned.Kernel), Blocks: [2]int{1, 1}, Threads: k.Threads, SharedBytes: k.SharedBytes}
	for _, count := range planned.Blocks {
		product := 1
		for _, size := range count.Of {
			product *= l.size(size)
		}
		launch.Blocks[0] *= ceilDiv(product, count.Per)
	}
	for _, at := range planned.Pointers {
		launch.Args = append(launch.Args, uint64(l.locate(at)))
	}
	for i, step := range planned.Steps {
		launch.Args[i] += uint64(now * step)
	}
	for i, step := range planned.PerPast {
		launch.Args[i] += uint64(l.Past) * uint64(step)
	}
	for _, size := range planned.Sizes {
		launch.Args = append(launch.Args, uint64(l.size(size)))
	}
	return launch
}

func (l *launchList) kernel(number int) cuda.Kernel {
	if l.kernels == nil {
		l.kernels = map[int]cuda.Kernel{}
	}
	if k := &l.program.Kernels[number]; l.kernels[number] == 0 {
		l.kernels[number] = l.session.Kernel(l.program.PTX, k.Name, k.SharedBytes)
	}
	return l.kernels[number]
}

// addOwn appends one of the runtime's kernels, which follows all that is in the list.
func (l *launchList) addOwn(name string, blocks [2]int, threads int, pointers ...cuda.Pointer) {
	launch := cuda.Launch{Kernel: l.session.Kernel(&ownPTX, name, 0), Blocks: blocks, Threads: threads}
	for _, p := range pointers {
		launch.Args = append(launch.Args, uint64(p))
	}
	l.ends = l.add(launch, l.ends, untimed)
}

// move appends the kernel that carries out the letter's moves for some transfers, from the one numbered first.
func (l *launchList) move(transfers []GPUTransfer, first int) {
	const threads, mostBlocks = 256, 1024
	largest := 1
	for i := range transfers {
		rows, bytes := transfers[i].extent(l.Frame)
		largest = max(largest, rows*bytes)
	}
	if len(transfers) > 0 {
		blocks := [2]int{min(ceilDiv(largest, threads*widestMove), mostBlocks), len(transfers)}
		l.addOwn("move", blocks, threads, l.locate(Settings).Plus(moveOffset(first)))
	}
}

// report appends the kernel that sends a loss to the host. From the first that is not finite, which it keeps, it halts the weights.
func (l *launchList) report(loss, keptFailure cuda.Pointer) {
	mailbox := l.locate(Settings)
	l.addOwn("report", [2]int{1, 1}, 1, loss, mailbox.Plus(lossToOffset), keptFailure, mailbox.Plus(haltOffset))
}

// run queues the launches one by one.
func (l *launchList) run() {
	for i := range l.launches {
		l.session.Launch(&l.launches[i])
	}
}

// profile is run, but waits for each launch and times it.
func (l *launchList) profile() {
	times := append(l.watch.times, make([]time.Duration, max(l.stepCount-len(l.watch.times), 0))...)
	l.session.Synchronize()
	for i, step := range l.steps {
		start := time.Now()
		l.session.Launch(&l.launches[i])
		l.session.Synchronize()
		if step != untimed {
			times[step] += time.Since(start)
		}
	}
	l.watch.times = times
}
