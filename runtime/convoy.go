package runtime

import (
	"cmp"
	"math"
	"slices"
	"unsafe"
)

// convoy is some chunks of examples, each of its own lengths, that go through a program in step. Each panel of
// weights then meets them all before the next is read. Nothing is padded, and no kernel sees two chunks at once.
type convoy struct {
	members  []*member
	examples int
	bulk     float64
	panels   int // of the present product
}

// member is what a frame holds for one chunk.
type member struct {
	examples            int
	symbols             []int
	settings            settings
	scratch, perExample unsafe.Pointer
	job                 job
}

// What a convoy may take.
const (
	mostInConvoy = 64
	convoyMemory = 32 << 20
)

// InConvoys is the way through a batch of a program whose weights are too large to read again for each length.
func InConvoys(t *shards, b, out Records, watch *stopwatch) (loss float64, err error) {
	f := t.frames[0]
	for first, left := 0, f.bulk(f.measured); first < b.count; {
		rounds := max(math.Ceil(left/float64(f.net.Chunk*len(t.frames))), 1)
		examples, form := f.muster(t.program, first, left/rounds, len(t.frames))
		left -= f.bulk(examples)
		busy, done := t.frames[:min(len(t.frames), len(examples))], first
		f.deal(examples, busy, convoyRoom(form))
		for _, shard := range busy {
			if err := shard.loadConvoy(form, b, f, first); err != nil {
				return 0, err
			}
			first += shard.convoy.examples
		}
		t.run(len(busy), watch)
		for _, shard := range busy {
			for _, m := range shard.convoy.members {
				shard.enter(m)
				t.deliver(shard, done, out)
				loss += t.account(shard, done, out)
				done += m.examples
			}
		}
	}
	return loss, nil
}

// convoyRoom returns how many examples a convoy may take through a program.
func convoyRoom(p *Program) int {
	each := int64(p.Scratch) + int64(p.PerExample)
	return int(min(max(convoyMemory/each, 1), mostInConvoy))
}

// bulk returns the size of some examples, where one at the bounds counts 1.
func (f *Frame) bulk(examples []measured) (total float64) {
	for _, m := range examples {
		size := 1.0
		for k, length := range f.net.Lengths {
			if m.lengths[k] > 0 && length.Terms == nil {
				size *= float64(m.lengths[k]) / float64(length.Bound)
			}
		}
		total += size
	}
	return total
}

// muster returns those of the sorted examples, from first on, that come nearest to a bulk and fit some convoys,
// and the form of p that takes them all.
func (f *Frame) muster(p *Program, first int, bulk float64, convoys int) (examples []measured, form *Program) {
	var longest [maxLengths]int
	waiting, count := f.measured[first:], 0
	for ; count < len(waiting); count++ {
		for k, length := range waiting[count].lengths {
			longest[k] = max(longest[k], length)
		}
		next, size := p.fitting(&longest), f.bulk(waiting[count:count+1])
		isEnough := count > 0 && count%convoys == 0 && bulk < size*float64(convoys)/2 // each convoy can take as many
		if isEnough || count >= convoys*convoyRoom(next) {
			break
		}
		form, bulk = next, bulk-size
	}
	return waiting[:count], form
}

// deal orders some sorted examples by the shards that are to take them. A round lasts as long as its largest convoy,
// so each example, from the longest down, goes to the least that has room.
func (f *Frame) deal(examples []measured, shards []*Frame, room int) {
	for _, shard := range shards {
		if shard.convoy == nil {
			shard.convoy = newConvoy(len(shard.symbols))
		}
		shard.convoy.examples, shard.convoy.bulk = 0, 0
	}
	for i := len(examples) - 1; i >= 0; i-- {
		var least *convoy
		for k, shard := range shards {
			if c := shard.convoy; c.examples < room && (least == nil || c.bulk < least.bulk) {
				least, examples[i].shard = c, k
			}
		}
		least.examples++
		least.bulk += f.bulk(examples[i : i+1])
	}
	slices.SortStableFunc(examples, func(a, b measured) int { return cmp.Compare(a.shard, b.shard) })
}

// loadConvoy copies in the examples that it was dealt, of those that a frame has sorted, as a member for each run of equal lengths.
func (f *Frame) loadConvoy(p *Program, b Records, sorter *Frame, first int) error {
	count := f.convoy.examples
	if err := f.makeRoom(p, count, sorter.lengths(first)); err != nil {
		return err
	}
	f.reserve(Scratch, count*p.Scratch)
	c := f.convoy
	scratch := f.regions[Scratch>>regionShift]
	perExample := f.regions[PerExample>>regionShift]
	c.members = c.members[:0]
	for i := 0; i < count; i += f.examples {
		c.members = c.members[:len(c.members)+1]
		m := c.members[len(c.members)-1]
		m.examples = sorter.alike(first+i, first+min(count, i+p.Batch))
		m.scratch = unsafe.Add(scratch, i*p.Scratch)
		m.perExample = unsafe.Add(perExample, i*p.PerExample)
		f.enter(m)
		if err := f.fill(b, sorter, first+i, m.examples); err != nil {
			return err
		}
		m.settings = f.settings
	}
	return nil
}

func newConvoy(symbols int) *convoy {
	c := new(convoy)
	for range mostInConvoy {
		c.members = append(c.members, &member{symbols: make([]int, symbols)})
	}
	return c
}

// enter turns the frame to one member of its convoy.
func (f *Frame) enter(m *member) {
	f.examples = m.examples
	f.capacity = m.examples
	f.symbols = m.symbols
	f.regions[Scratch>>regionShift] = m.scratch
	f.regions[PerExample>>regionShift] = m.perExample
	f.regions[Settings>>regionShift] = unsafe.Pointer(&m.settings)
}

// Each runs some steps for one member of the convoy after another.
func (f *Frame) Each(steps func(*Frame)) {
	firstStep := f.watch.place()
	for _, m := range f.convoy.members {
		f.enter(m)
		f.watch.goBack(firstStep)
		steps(f)
	}
}

// RunShared does a product for all members of the convoy. Its outermost range is the panels of its weights.
func (f *Frame) RunShared(k *Kernel, operands ...Address) {
	c, code := f.convoy, k.Code.serving(CurrentTarget())
	var work Cycles
	for _, m := range c.members {
		f.enter(m)
		for i, at := range operands {
			m.job.args.Pointers[i] = f.pointer(at)
		}
		for i := range k.Ranges {
			m.job.args.Count[i], _ = f.extent(&k.Ranges[i])
		}
		work += m.job.settle(k, code, len(operands))
	}
	c.panels = k.Ranges[0].blocks()
	share(c, max(min(f.freeThreads(), c.panels, work.threads()), 1), f.cores(), &f.job.args)
	f.watch.lap()
}

func (c *convoy) do(share, shares int, spare *Args) (again bool) {
	for panel := share * c.panels / shares; panel < (share+1)*c.panels/shares; panel++ {
		for _, m := range c.members {
			m.job.do(panel, c.panels, spare)
		}
	}
	return false
}
