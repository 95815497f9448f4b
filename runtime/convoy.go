package runtime

import (
	"math"
	"unsafe"
)

// convoy is some chunks of examples, each of its own lengths, that go through a program in step. Each panel of
// weights then meets them all before the next is read. Nothing is padded, and no kernel sees two chunks at once.
type convoy struct {
	members []*member
	panels  int // of the present product
}

// member is what a frame holds for one chunk.
type member struct {
	examples            int
	symbols             []int
	settings            settings
	scratch, perExample unsafe.Pointer
	job                 job
}

// What a convoy may take. It has at least one example.
const (
	mostInConvoy = 64
	convoyMemory = 32 << 20
)

// InConvoys is the way through a batch of a program whose weights are too large to read again for each length.
func InConvoys(t *shards, b, out Records, watch *stopwatch) (loss float64, err error) {
	f := t.frames[0]
	for first, left := 0, f.bulk(0, b.count); first < b.count; {
		done, busy := first, 0
		rounds := max(math.Ceil(left/float64(f.net.Chunk*len(t.frames))), 1)
		wanted := left / rounds / float64(len(t.frames))
		for ; busy < len(t.frames) && first < b.count; busy++ {
			if rounds == 1 {
				wanted = left / float64(len(t.frames)-busy) // so that nothing is left over
			}
			count, form := f.muster(t.program, first, wanted)
			if err := t.frames[busy].loadConvoy(form, b, f, first, count); err != nil {
				return 0, err
			}
			wanted = f.bulk(first, count) // a round lasts as long as its largest convoy
			first, left = first+count, left-wanted
		}
		t.run(busy, watch)
		for _, shard := range t.frames[:busy] {
			for _, m := range shard.convoy.members {
				shard.enter(m)
				loss += t.collect(shard, done, out)
				done += m.examples
			}
		}
	}
	return loss, nil
}

// bulk returns the size of some of the sorted examples, where one at the bounds counts 1.
func (f *Frame) bulk(first, count int) (total float64) {
	for _, m := range f.measured[first : first+count] {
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

// muster returns how many of the sorted examples, from first on, come nearest to a bulk, and the form of p that takes them all.
func (f *Frame) muster(p *Program, first int, bulk float64) (count int, form *Program) {
	var longest [maxLengths]int
	for ; first+count < len(f.measured) && count < mostInConvoy; count++ {
		for k, length := range f.lengths(first + count) {
			longest[k] = max(longest[k], length)
		}
		next, size := p.fitting(&longest), f.bulk(first+count, 1)
		memory := int64(count+1) * (int64(next.Scratch) + int64(next.PerExample))
		if count > 0 && (bulk < size/2 || memory > convoyMemory) {
			break
		}
		form, bulk = next, bulk-size
	}
	return count, form
}

// loadConvoy copies in some of the examples that a frame has sorted, as a member for each run of equal lengths.
func (f *Frame) loadConvoy(p *Program, b Records, sorter *Frame, first, count int) error {
	if err := f.makeRoom(p, count, sorter.lengths(first)); err != nil {
		return err
	}
	f.reserve(Scratch, count*p.Scratch)
	if f.convoy == nil {
		f.convoy = newConvoy(len(f.symbols))
	}
	c, scratch, perExample := f.convoy, f.regions[Scratch>>regionShift], f.regions[PerExample>>regionShift]
	c.members = c.members[:0]
	for i := 0; i < count; i += f.examples {
		c.members = c.members[:len(c.members)+1]
		m := c.members[len(c.members)-1]
		m.examples = sorter.alike(first+i, first+min(count, i+p.Batch))
		m.scratch, m.perExample = unsafe.Add(scratch, i*p.Scratch), unsafe.Add(perExample, i*p.PerExample)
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
	f.examples, f.capacity, f.symbols = m.examples, m.examples, m.symbols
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
	share(c, max(min(f.freeThreads(), c.panels, work.threads()), 1), &f.job.args)
	f.watch.lap()
}

func (c *convoy) do(share, shares int, spare *Args) {
	for panel := share * c.panels / shares; panel < (share+1)*c.panels/shares; panel++ {
		for _, m := range c.members {
			m.job.do(panel, c.panels, spare)
		}
	}
}
