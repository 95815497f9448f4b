package vector

// ISA is what a kernel's author may know about an instruction set.
type ISA struct {
	Lanes     int // 1, or a multiple of 4
	Registers int
	Dot       Dot

	TakesPairs  bool // it has adders beside its multipliers; see ir.Graph.Paired
	MaxKeepsNaN bool // Max and Min keep a NaN in their first argument too
	Estimates   bool // RoughInverseSqrt exists, and refining it beats Sqrt
	Permutes    bool // Permute exists
	HasMarks    bool // it can visit just the elements that are not zero
	LoadsHalves bool // a Load can convert from Float16
	CanFlush    bool // the target honours Func.Flushes
}
