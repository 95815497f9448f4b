package runtime

// Product is a step that one of the tiles does: it multiplies rows of unsigned bytes by a panel of 64 columns
// of signed ones, and stores 64 sums of 32 bits for each row. Meanwhile it prefetches the next panel.
type Product struct {
	Tile   *Code
	Within int // the range of the enclosing loop whose block holds the rows; they count from 1
	Rows   int // for each element of that block
	Depth  int // in words of four bytes
	Pitch  int // the bytes from one row to the next
	Lead   int // the bytes from the address ahead to the first that is prefetched
	Pace   int // of prefetching; 0 for none
}

// Multiply does a Product on the present block of a loop.
func (f *Frame) Multiply(p *Product, input, panel, sums, ahead Address) {
	args := &f.job.args
	args.Count = [maxRanges]int{p.Rows * f.blocks[p.Within-1].count, p.Depth, p.Pitch, p.Lead, p.Pace}
	for i, at := range [...]Address{input, panel, sums, ahead} {
		args.Pointers[i] = f.pointer(at)
	}
	p.Tile.serving(CurrentTarget())(args)
	f.watch.lap()
}
