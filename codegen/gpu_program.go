package codegen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// program returns an rt.GPUProgram.
func (w *gpuWriter) program(p program) jen.Code {
	code, host := w.module.Programs[p.Program], w.newHostSide(p)
	var prepare *jen.Statement
	if p.form == 0 {
		prepare = table("Prepare", w.rt("Task"), each(code.Stages[0], w.task))
	}
	kernels := each(code.Kernels, func(k gpu.Kernel) jen.Code {
		return jen.Values(scalar("Name", k.Name), scalar("Threads", k.Threads), scalar("SharedBytes", k.SharedBytes))
	})
	stages := each(code.Stages[1:], func(tasks []gpu.Task) jen.Code { return rows(each(tasks, w.task)...) })
	return w.rt("GPUProgram").Add(rows(
		field("Host", w.hostProgram(p, host)),
		table("In", w.rt("GPUTransfer"), host.in),
		table("Out", w.rt("GPUTransfer"), host.out),
		field("Shorter", w.programPointer(p.shorter().programID)),
		scalar("Prepared", code.Sizes[plan.Prepared]),
		scalar("Temporary", code.Sizes[plan.Temporary]),
		scalar("Caches", code.Sizes[plan.Caches]),
		scalar("Scratch", code.Sizes[plan.Scratch]),
		scalar("PerExample", code.Sizes[plan.PerExample]),
		scalar("MaxBatch", code.MaxBatch),
		field("PTX", jen.Op("&").Id(p.prefix()+"PTX")),
		table("Kernels", w.rt("GPUKernel"), kernels),
		prepare,
		table("Stages", jen.Index().Add(w.rt("Task")), stages),
	))
}

// hostSide is where a frame holds the examples and the results of a program that runs on a GPU, and nothing else.
type hostSide struct {
	places  map[*ir.Variable]plan.Variable
	sizes   [plan.Regions]int
	in, out []jen.Code // rt.Transfers
}

func (w *gpuWriter) newHostSide(p program) *hostSide {
	h := &hostSide{places: map[*ir.Variable]plan.Variable{}}
	for _, onCard := range p.Variables {
		if p.in == nil || onCard.Region != plan.Scratch && onCard.Region != plan.PerExample {
			continue
		}
		onHost := h.add(onCard, exampleBytes(onCard, p.Longest))
		if transfer := w.transfer(onHost, onCard); onCard.Role == ir.Output {
			h.out = append(h.out, transfer)
		} else {
			h.in = append(h.in, transfer)
		}
	}
	return h
}

// exampleAxes returns the axes of a variable that are not the batch, and their strides.
func exampleAxes(v plan.Variable) (ir.Shape, []int) {
	shape := v.Shape.Example()
	return shape, v.Strides[len(v.Shape)-len(shape):]
}

// exampleBytes returns how far one example of a variable reaches at some lengths.
func exampleBytes(v plan.Variable, lengths []int) int {
	shape, strides := exampleAxes(v)
	elements := 1
	for axis, dim := range plan.Limit(shape, lengths) {
		if !dim.IsUnit() {
			elements = max(elements, dim.Size*strides[axis])
		}
	}
	return elements * v.Type.Size()
}

// add places a variable as the card has it, but with nothing between its examples.
func (h *hostSide) add(v plan.Variable, bytes int) plan.Variable {
	v.Address = plan.Address{Buffer: &plan.Buffer{Region: v.Region, Start: h.sizes[v.Region], Size: bytes}}
	if v.Region == plan.PerExample {
		v.Strides = slices.Concat([]int{bytes / v.Type.Size()}, v.Strides[1:])
	}
	h.sizes[v.Region] += ints.RoundUp(bytes, plan.EachBytes)
	h.places[v.Variable] = v
	return v
}

func (w *gpuWriter) transfer(onHost, onCard plan.Variable) jen.Code {
	stride := func(v plan.Variable) int {
		if v.Region != plan.PerExample {
			return 0
		}
		return v.Strides[0] * v.Type.Size()
	}
	bytes := scalar("Bytes", onHost.Size)
	if shape, strides := exampleAxes(onCard); len(shape) > 0 && shape[0].Varies() {
		bytes = jen.List(scalar("Bytes", strides[0]*onCard.Type.Size()), field("Times", w.symbol(shape[0].Symbol)))
	}
	return jen.Values(
		field("Host", w.address(onHost.Address)),
		field("Card", w.address(onCard.Address)),
		scalar("HostStride", stride(onHost)),
		scalar("CardStride", stride(onCard)),
		bytes,
	)
}

// gpuChunk returns how many examples a prediction takes at once: enough to fill any card, in a small part of its memory.
func gpuChunk(code *gpu.Program) int {
	const mostExamples, mostBytes = 16 << 10, 1 << 30
	return max(min(mostExamples, code.MaxBatch, mostBytes/max(code.Sizes[plan.PerExample], 1)), 1)
}

func (w *gpuWriter) hostProgram(p program, h *hostSide) *jen.Statement {
	chunk := 1
	if h.sizes[plan.PerExample] > 0 {
		chunk = gpuChunk(w.module.Programs[p.Program])
	}
	var history *jen.Statement
	if w.keepsHistory(p) {
		history = jen.Op("&").Add(w.rt("History")).Values(scalar("Context", w.model.Lengths.Context()))
	}
	return w.rt("Program").Add(rows(
		scalar("Slot", p.slot),
		scalar("Batch", chunk),
		scalar("Chunk", chunk),
		scalar("Scratch", h.sizes[plan.Scratch]),
		scalar("PerExample", h.sizes[plan.PerExample]),
		w.boundary(p, h.places),
		field("History", history),
	))
}

func (w *gpuWriter) task(t gpu.Task) jen.Code {
	return jen.Values(
		integers("After", t.After),
		field("Time", w.rt("Size").Add(w.size(t.Time))),
		scalar("Reversed", t.Reversed),
		table("Launches", w.rt("Launch"), each(t.Launches, w.launch)),
	)
}

func (w *gpuWriter) size(dim ir.Dim) jen.Code { return jen.Values(w.extent(dim)) }

func (w *gpuWriter) launch(l gpu.Launch) jen.Code {
	blocks := each(l.Blocks, func(c gpu.Count) jen.Code {
		return jen.Values(slice("Of", w.rt("Size"), each(c.Of, w.size)), scalar("Per", c.Per))
	})
	var pointers []jen.Code
	var steps, perPast []int
	for _, a := range l.Pointers {
		pointers = append(pointers, w.address(plan.Address{Buffer: a.Buffer, Offset: a.Offset}))
		steps = append(steps, a.Steps[0])
		perPast = append(perPast, a.PerPast)
	}
	launch := jen.Null()
	for line := range strings.Lines(comment(l.Label)) {
		launch.Comment(strings.TrimSpace(line)).Line()
	}
	return launch.Values(
		scalar("Kernel", l.Kernel),
		slice("Blocks", w.rt("Count"), blocks),
		slice("Pointers", w.rt("Address"), pointers),
		integers("Steps", unlessZero(steps)),
		integers("PerPast", unlessZero(perPast)),
		slice("Sizes", w.rt("Size"), each(l.Sizes, w.size)),
	)
}

// unlessZero returns nil in place of zeros.
func unlessZero(values []int) []int {
	if !slices.ContainsFunc(values, func(value int) bool { return value != 0 }) {
		return nil
	}
	return values
}
