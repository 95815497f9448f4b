package emulator

import (
	"fmt"
	"math/bits"
	"slices"
)

const warpSize = 32

type register [warpSize]uint64

// A laneSet has a bit for each lane.
type laneSet uint32

const wholeWarp laneSet = 1<<warpSize - 1

func (s laneSet) all(yield func(int) bool) {
	for ; s != 0; s &= s - 1 {
		if !yield(s.first()) {
			return
		}
	}
}

func (s laneSet) first() int { return bits.TrailingZeros32(uint32(s)) }

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

// A path is some lanes that are at the same instruction.
type path struct {
	next  int
	lanes laneSet
}

type warp struct {
	block     *block
	index     int
	present   laneSet // all but those past the end of the block
	registers []register
	written   []laneSet

	path             // the lanes that run: those that are furthest behind, so that the others wait to rejoin them
	waiting   []path // in the order of the code
	current   *instruction
	enabled   laneSet // the running lanes whose guard holds
	atBarrier bool
	branches  int

	synced moment // the last bar.warp.sync
	copies [warpSize]copyQueue
	latest access
}

// A fault is what a thread did wrong. It unwinds to [Device.Launch].
type fault struct{ error }

func (w *warp) failf(lane int, format string, args ...any) {
	panic(fault{fmt.Errorf("%s, block %v, thread %d, PTX line %d (%s): %s",
		w.block.kernel.Name, w.block.position, w.thread(lane), w.current.line, w.current.text, fmt.Sprintf(format, args...))})
}

func (w *warp) thread(lane int) thread { return thread(w.index*warpSize + lane) }

func (w *warp) result(i int) *register { return &w.registers[w.current.results[i]] }

func (w *warp) source(i int) *register { return &w.registers[w.current.sources[i]] }

// start readies the warp for a new block.
func (w *warp) start() {
	slots := w.block.kernel.slots
	threads := min(volume(w.block.launch.Block)-w.index*warpSize, warpSize)
	*w = warp{
		block:     w.block,
		index:     w.index,
		latest:    access{warp: w},
		present:   wholeWarp >> (warpSize - threads),
		registers: slices.Grow(w.registers[:0], len(slots))[:len(slots)],
		written:   slices.Grow(w.written[:0], len(slots))[:len(slots)],
	}
	w.path = path{0, w.present}
	for i, s := range slots {
		w.written[i] = 0
		if !s.constant && s.special == nil {
			continue
		}
		w.written[i] = wholeWarp
		for lane := range warpSize {
			w.registers[i][lane] = s.value
			if s.special != nil {
				w.registers[i][lane] = uint64(s.special(w, lane))
			}
		}
	}
}

// run goes on to the next barrier or to the end.
func (w *warp) run() {
	w.atBarrier = false
	for !w.atBarrier && w.choosePath() {
		in := &w.block.kernel.code[w.next]
		w.current = in
		w.next++
		w.enabled = w.lanes
		if in.guard != unguarded {
			w.applyGuard()
		}
		if w.enabled == 0 {
			continue
		}
		for _, source := range in.sources {
			w.checkWritten(source)
		}
		in.run(w)
		for _, result := range in.results {
			w.written[result] |= w.enabled
		}
	}
}

// choosePath reports whether any lane is left.
func (w *warp) choosePath() bool {
	if len(w.waiting) > 0 && (w.lanes == 0 || w.waiting[0].next <= w.next) {
		w.postpone(w.path)
		w.path = w.waiting[0]
		w.waiting = slices.Delete(w.waiting, 0, 1)
	}
	return w.lanes != 0
}

func (w *warp) postpone(p path) {
	if p.lanes == 0 {
		return
	}
	i, found := slices.BinarySearchFunc(w.waiting, p.next, func(other path, next int) int { return other.next - next })
	if found {
		w.waiting[i].lanes |= p.lanes
		return
	}
	w.waiting = slices.Insert(w.waiting, i, p)
}

func (w *warp) applyGuard() {
	w.checkWritten(w.current.guard)
	guard := &w.registers[w.current.guard]
	for lane := range w.enabled.all {
		if *at[bool](guard, lane) == w.current.negated {
			w.enabled &^= 1 << lane
		}
	}
}

func (w *warp) checkWritten(slot int) {
	missing := w.enabled &^ w.written[slot]
	if missing != 0 {
		w.failf(missing.first(), "%s was never written", w.block.kernel.slots[slot].name)
	}
}

// converged checks that exactly these lanes run the instruction.
func (w *warp) converged(members laneSet) {
	if w.enabled != members {
		w.failf((w.enabled ^ members).first(), "divergent warp: lanes %08x are here, and not %08x", w.enabled, members)
	}
}

func defineControl() {
	define("bra", 0, 0, branch)
	define("{ret,exit}", 0, 0, exit)
	define("trap", 0, 0, func(w *warp) { w.failf(w.enabled.first(), "trap") })
	define("{bar,barrier}{,.cta}.sync{,.aligned}", 0, 1, func(w *warp) {
		w.converged(w.present)
		w.atBarrier = true
	})
	define("bar.warp.sync", 0, 1, func(w *warp) {
		w.converged(w.members(0))
		w.converged(w.present)
		w.synced = w.block.device.tick()
	})
}

func branch(w *warp) {
	w.branches++
	if w.branches > w.block.device.MaxBranches {
		w.failf(w.enabled.first(), "endless loop")
	}
	w.lanes &^= w.enabled
	w.postpone(path{w.current.target, w.enabled})
}

func exit(w *warp) { w.lanes &^= w.enabled }

var specialRegisters = func() map[string]func(*warp, int) int {
	registers := map[string]func(*warp, int) int{
		"%laneid": func(_ *warp, lane int) int { return lane },
	}
	for axis, name := range []string{"x", "y", "z"} {
		registers["%tid."+name] = func(w *warp, lane int) int { return unravel(int(w.thread(lane)), w.block.launch.Block)[axis] }
		registers["%ntid."+name] = func(w *warp, _ int) int { return w.block.launch.Block[axis] }
		registers["%ctaid."+name] = func(w *warp, _ int) int { return w.block.position[axis] }
		registers["%nctaid."+name] = func(w *warp, _ int) int { return w.block.launch.Grid[axis] }
	}
	return registers
}()

func unravel(index int, size [3]int) [3]int {
	return [3]int{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}
}
