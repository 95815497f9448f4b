package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// The module through which a package that is built for a GPU calls the driver on Linux, and the release that netc is tested with.
const (
	Purego        = "github.com/ebitengine/purego"
	PuregoVersion = "v0.11.3"
)

// gpuWriter describes to the runtime how a net runs on a GPU.
type gpuWriter struct {
	*generator
	module   *gpu.Module
	programs []program
}

// compileForGPU plans the programs again. Their slots follow those of the CPU's.
func (g *generator) compileForGPU() error {
	module, err := gpu.Compile(g.offered(), *g.GPU, g.Trace)
	if err != nil {
		return fmt.Errorf("%s: %w", g.Source, err)
	}
	programs := g.predicting(&module.Plans)
	g.giveSlots(programs)
	programs = append(programs, g.learning(&module.Plans)...)
	for i := range programs {
		programs[i].isOnGPU = true
	}
	g.gpu = &gpuWriter{g, module, withShorterForms(programs)}
	return nil
}

// hollowOut drops the steps of the CPU's plans, but for the forward pass by which a trainer traces a loss that is not finite.
func hollowOut(plans *passes.Plans) {
	const forward = 1
	for _, longest := range plans.All() {
		for p := longest; p != nil; p = p.Shorter {
			for i := range p.Stages {
				if longest != plans.Gradient || i != forward {
					p.Stages[i].Body = nil
				}
			}
		}
	}
}

// files returns none for a nil writer.
func (w *gpuWriter) files() ([]File, error) {
	if w == nil {
		return nil, nil
	}
	file := w.newGoFile("netc_gpu.go", "")
	file.head.Anon("embed")
	var files []File
	for i, p := range w.programs {
		code := File{fmt.Sprintf("netc_gpu%d.ptx", i), []byte(w.header() + w.module.Programs[p.Program].Text)}
		files = append(files, code)
		file.declare(jen.Comment("//go:embed "+code.Name), jen.Var().Id(p.prefix()+"PTX").String())
		p.declare(file, w.program(p))
	}
	file.declare(jen.Var().Id("compiledGPU").Op("=").Add(w.prediction()))
	if w.module.Step != nil {
		file.declare(jen.Var().Id("compiledGPUTraining").Op("=").Add(w.training()))
	}
	described, err := file.finish()
	linking, linkingErr := w.linking()
	return append(files, described, linking), cmp.Or(err, linkingErr)
}

// linking returns the only file that imports purego.
func (w *gpuWriter) linking() (File, error) {
	file := w.newGoFile("netc_gpu_linux.go", "(amd64 || arm64) && !android")
	file.head.ImportName(Purego, "purego")
	functions := each([]string{"Dlopen", "Dlsym", "SyscallN"}, func(name string) jen.Code { return jen.Qual(Purego, name) })
	file.declare(jen.Func().Id("init").Params().Block(w.rt("LinkGPU").Call(functions...)))
	return file.finish()
}

// prediction returns the rt.GPU.
func (w *gpuWriter) prediction() jen.Code {
	places := placesOf(w.module.One)
	var starts []int
	for _, weight := range w.model.PredictionWeights() {
		starts = append(starts, places[weight].Start)
	}
	tables := newTableFile(w.module.One)
	return w.rt("GPU").Add(rows(
		scalar("Size", w.module.Programs[w.module.One].Sizes[plan.Weights]),
		integers("Weights", starts),
		field("Tables", w.rt("Buffer").Values(field("At", w.address(w.tables.join(tables))), scalar("Size", len(tables)))),
		table("Twins", w.rt("Twin"), each(w.predicting(&w.plans), w.twin)),
	))
}

// twin returns the rt.Twin of one of the CPU's programs.
func (w *gpuWriter) twin(p program) jen.Code {
	onGPU := func(r role) *jen.Statement {
		return w.programPointer(programID{role: r, entry: p.entry, isOnGPU: true})
	}
	if p.role == oneRole || p.role == batchRole {
		return jen.Values(field("One", onGPU(oneRole)), field("Many", onGPU(batchRole)))
	}
	return jen.Values(field("One", onGPU(p.role)))
}

// training returns the rt.GPUTraining.
func (w *gpuWriter) training() jen.Code {
	t := w.newTrainingWriter(&w.module.Plans)
	marks := each(w.module.Used, func(uses passes.Uses) jen.Code {
		return jen.Values(scalar("Weight", t.numbers[uses.Table]), scalar("Start", t.places[uses.Counts].Element()))
	})
	return w.rt("GPUTraining").Add(rows(
		field("GPU", jen.Op("&").Id("compiledGPU")),
		w.learningPrograms(programID{isOnGPU: true}),
		scalar("Size", w.module.Programs[w.module.Step].Sizes[plan.Weights]/ir.Float.Size()),
		t.weights(),
		t.states(),
		table("Marks", w.rt("Marks"), marks),
	))
}

// profiles names the launches, as Profile times them.
func (w *gpuWriter) profiles() Profiles {
	describe := func(p *plan.Program) (steps []StepInfo) {
		if p == nil {
			return nil
		}
		for _, task := range slices.Concat(w.module.Programs[p].Stages[1:]...) {
			for _, launch := range task.Launches {
				steps = append(steps, StepInfo{Label: launch.Label, Kind: launch.Kind, FLOPs: launch.FLOPs})
			}
		}
		return steps
	}
	return Profiles{Predict: describe(w.module.One), PredictBatch: describe(w.module.Batch), Step: describe(w.module.Step)}
}
